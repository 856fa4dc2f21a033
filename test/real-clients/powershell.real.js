// Clients on Windows give a hook's command to PowerShell.
import path from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { ok } from '../support/sandbox.js';
import { claude, TOOLS } from './drivers.js';
import { project, scenario } from './rig.js';

scenario('under PowerShell the guard is found, and a refusal and a failure are both denials', async () => {
  const repo = await project(claude);
  const { command } = JSON.parse(repo.read('.claude/settings.json')).hooks.PreToolUse[0].hooks[0];
  const quiet = { POWERSHELL_TELEMETRY_OPTOUT: '1', POWERSHELL_UPDATECHECK: 'Off' };
  const dotnet = { DOTNET_SYSTEM_GLOBALIZATION_INVARIANT: '1' };
  const shell = repo
    .as('backend')
    .in('..')
    .with({ ...quiet, ...dotnet, CLAUDE_PROJECT_DIR: repo.cwd });
  const denial = (input) => {
    const { stdout } = ok(
      shell.run(path.join(TOOLS, 'conda/bin/pwsh'), ['-NoProfile', '-Command', command], { input }),
    );
    return JSON.parse(stdout).hookSpecificOutput.permissionDecisionReason;
  };
  assert.match(
    denial(JSON.stringify({ tool_name: 'PowerShell', tool_input: { command: 'git push' } })),
    'push-not-allowed',
  );
  assert.match(denial('{'), 'not valid JSON');
});

test.run();
