#!/bin/sh
# Installs what `npm run test:clients` runs, into test/real-clients/tools. It needs micromamba.
set -eu
cd "$(dirname "$0")/../test/real-clients/tools"

npm ci --ignore-scripts --no-audit --no-fund
# The one install script that is needed: it puts Claude Code's program in place.
node node_modules/@anthropic-ai/claude-code/install.cjs
if [ ! -x conda/bin/gh ] || [ ! -x conda/bin/pwsh ]; then
  micromamba create --yes --quiet --prefix "$PWD/conda" --channel conda-forge gh=2.102 powershell=7.6.6
fi
