import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { branches, landingTeam, mail, through } from '../support/land.js';
import { closeSessions, connect, eventually } from '../support/mcp.js';
import { MARKER, PROGRAM } from '../support/sandbox.js';

const AT_GATE = 'until [ -e "$NOTES/gate" ]; do sleep 0.05; done';
const open = (notes) => writeFileSync(path.join(notes, 'gate'), '');

test.after.each(closeSessions);

test('the tool outlives its call, shows its check, and leaves out what was withdrawn meanwhile', async () => {
  const { repo, work, notes, runs, inBase } = landingTeam({ check: AT_GATE });
  await work('ann', 'one', { 'src/a': 'a\n' });
  await work('bob', 'two', { 'src/b': 'b\n' });
  const server = await connect(repo.with(MARKER), ['--timeout-seconds', '20']);
  const [token, bobs] = [repo.tokens.devops, repo.tokens.bob];
  await server.refused('land', { token: bobs }, 'push-not-allowed');
  assert.is((await server.call('land', { token })).state, 'running');
  await eventually(() => runs().length === 1);
  const [{ by, step, branches: checked }] = repo.json('status').landing.checking;
  assert.equal([by, step, checked], ['devops', 'running the check `tests`', ['one', 'two']]);

  await server.call('handoff', { token: bobs, withdraw: 'two' });
  open(notes);
  let result;
  await eventually(async () => {
    result = await server.call('land', { token });
    return result.state === 'done';
  });
  assert.equal([branches(result.landed), inBase('src/b'), repo.json('status').landing.checking], [['one'], '', []]);
});

test('a watch lands work as it arrives, and a second land waits for its turn', async () => {
  const { devops, work, notes, runs } = landingTeam({ check: AT_GATE });
  const watch = spawn(process.execPath, [PROGRAM, 'land', '--watch', '--json'], { cwd: devops.cwd, env: devops.env });
  let printed = '';
  watch.stdout.on('data', (chunk) => (printed += chunk));
  try {
    const ann = await work('ann', 'one', { 'src/a': 'a\n' });
    await eventually(() => runs().length === 1);
    const onProgress = (step) => step.startsWith('waiting for another') && open(notes);
    assert.equal((await through(devops, (workspace) => workspace.land({ onProgress }))).landed, []);
    await work('bob', 'two', { 'src/b': 'b\n' });
    await eventually(() => printed.split('\n').length === 3);
    const reports = printed
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
    assert.equal([reports.map(({ landed }) => branches(landed)), (await mail(ann)).length], [[['one'], ['two']], 1]);
  } finally {
    watch.kill('SIGTERM');
  }
  assert.equal(await once(watch, 'close'), [0, null]);
});

test.run();
