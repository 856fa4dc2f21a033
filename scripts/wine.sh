#!/bin/sh
# Runs the store and the MCP server on Windows Node under Wine: `scripts/wine.sh <path of node.exe>`, after a build.
# One source of node.exe is `micromamba create --platform win-64 -c conda-forge -p <folder> nodejs=20`.
set -eu
node_exe=$(realpath "$1")
cd "$(dirname "$0")/.."
WINEPREFIX=$(mktemp -d)
export WINEPREFIX WINEDEBUG=-all
trap 'wineserver -k || true; rm -rf "$WINEPREFIX"' EXIT

wine winecfg -v win10 2>/dev/null
# Windows Node cannot use a Unix pipe or terminal as a standard stream, so each is a file.
: >"$WINEPREFIX/in"
status=0
wine "$node_exe" test/stress/crowd.test.js <"$WINEPREFIX/in" >"$WINEPREFIX/out" 2>"$WINEPREFIX/err" || status=$?
cat "$WINEPREFIX/out" "$WINEPREFIX/err"
exit "$status"
