import { spawn } from 'node:child_process';
import path from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { copilot } from './drivers.js';
import { hears, model, play, project, scenario, started, until } from './rig.js';

for (const connect of [['claude'], ['claude', 'vscode', 'copilot']]) {
  scenario(`with ${connect.join(', ')} connected, it and its subagent are briefed once, and guarded`, async () => {
    const repo = await project(copilot, { connect });
    const briefedOnce = (heard) => assert.is(heard.split('You are `backend`').length, 2, heard.slice(-3000));
    const subagent = model.script(briefedOnce, copilot.shell('git push'), hears('[push-not-allowed]'));
    const input = { description: 'work', name: 'work', prompt: subagent.prompt, agent_type: 'general-purpose' };
    await play(repo, copilot, model.script(briefedOnce, { name: 'task', input }));
    assert.is(subagent.steps.length, 0);
  });
}

scenario('headless, it is refused until the worktree is trusted, and then guarded', async () => {
  const repo = (await project(copilot)).with({ COPILOT_ALLOW_ALL: undefined });
  const run = ['comunicate', 'run', 'backend', '--worktree', '--', copilot.program];
  const { code, all } = await started(repo, [...run, '-p', 'x']);
  assert.is(code, 2, all);
  assert.match(all, '--trust-folder');
  const isGuarded = (...args) => play(repo, copilot, model.script(hears('You are `backend`')), { args });
  await isGuarded('--trust-folder');
  for (const folder of [`${repo.cwd}-backend`, path.dirname(repo.cwd)]) {
    repo.in(repo.env.HOME).write({ '.copilot/config.json': JSON.stringify({ trustedFolders: [folder] }) });
    await isGuarded();
  }
});

scenario('SIGTERM to the run ends the agent, and what it left in the background', async () => {
  const repo = await project(copilot);
  const processes = () => repo.run('ps', ['-Ao', 'args=']).stdout;
  const isWorking = () => [/^sleep 986$/m, /^sleep 987$/m].every((line) => line.test(processes()));
  // Copilot soon stops waiting for a command, and denies one whose hook was too slow. Silence keeps it from ending.
  const work = () =>
    isWorking() ? { silence: true } : copilot.shell('(nohup sleep 987 >/dev/null 2>&1 &); sleep 986');
  const script = model.script(work, work, work, { silence: true });
  const { prompt } = script;
  const run = ['run', 'backend', '--', copilot.program, '-p', prompt];
  const child = spawn('comunicate', run, { cwd: repo.cwd, env: repo.env, stdio: 'ignore' });
  await until(isWorking, () => `the command, after:\n${script.all.slice(-1500)}`);
  child.kill('SIGTERM');
  await until(() => child.exitCode !== null || child.signalCode !== null, 'the run to end');
  assert.not.match(processes(), new RegExp(`sleep 98|${prompt}`));
});

test.run();
