import { chmodSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { handOff, landingTeam, mail, through } from '../support/land.js';
import { tool, withTools } from '../support/reviewers.js';
import { ok, PROGRAM } from '../support/sandbox.js';

const KILL_AT = fileURLToPath(new URL('../support/kill-at.cjs', import.meta.url));
const killedAt = (shell, step, ...args) =>
  shell.with({ KILL_AT: String(step) }).run(process.execPath, ['--require', KILL_AT, PROGRAM, ...args]).code === null;
const openTasks = async (shell) =>
  (await through(shell, (workspace) => workspace.listTasks())).tasks.map(({ id }) => id);

test('a handoff that is killed at any write, or made twice at once, leaves one task and one message', async () => {
  const { devops, work } = landingTeam();
  const ann = await work('ann', 'one', { 'src/a': '0\n' });
  await mail(devops);
  let step = 0;
  for (let wasKilled = true; wasKilled; ) {
    ok(ann.commit({ 'src/a': `${++step}\n` }));
    wasKilled = killedAt(ann, step, 'handoff');
    const [first, second] = await Promise.all([handOff(ann), handOff(ann)]);
    assert.equal(
      [second.id, await openTasks(ann), (await mail(devops)).length],
      [first.id, [first.taskId], 1],
      `step ${step}`,
    );
  }
  assert.ok(step > 4);
});

test('a ship that is killed at any write is finished by the next, and its author is told once', async () => {
  const { devops, work } = landingTeam();
  let step = 0;
  for (let wasKilled = true; wasKilled; ) {
    const branch = `b${++step}`;
    const ann = await work('ann', branch, { [`src/${branch}`]: '\n' });
    wasKilled = killedAt(devops, step, 'ship', branch, '--no-pr');
    await through(devops, (workspace) => workspace.ship({ branch, pullRequest: false }));
    const { tasks } = await through(ann, (workspace) => workspace.listTasks());
    assert.equal([tasks.length, tasks.at(-1).stage, (await mail(ann)).length], [step, 'shipped', 1], `step ${step}`);
  }
  assert.ok(step > 3);
});

test('another forge is sent nothing, and ship goes on there without a pull request', async () => {
  const { repo, devops, work } = landingTeam({ config: { base: 'origin/main' } });
  ok(repo.git('clone', '-q', '--bare', '../origin.git', '../fork.git'));
  for (const [remote, address] of Object.entries({
    origin: 'https://git.example/shop/web',
    fork: 'git@git.example:ann/web.git',
  })) {
    ok(repo.git('config', `remote.${remote}.url`, address));
    ok(repo.git('config', `url.${repo.path(`../${remote}.git`)}.insteadOf`, address));
  }
  ok(repo.git('config', 'i18n.logOutputEncoding', 'ISO-8859-1'));
  const ann = await work('ann', 'one', { 'src/a': 'a\n' });
  ok(ann.git('commit', '-q', '--amend', '-m', 'Größe'));
  assert.is((await handOff(ann)).title, 'Größe');
  ok(ann.git('commit', '-q', '--amend', '-m', 'later'));

  const hook = '.git/hooks/pre-push';
  const guard = repo.read(hook);
  chmodSync(repo.write({ [hook]: '#!/bin/sh\necho "the tests failed"\nexit 1\n' }).path(hook), 0o755);
  assert.match(devops.cli('ship', '--remote', 'fork').stderr, 'the tests failed');
  repo.write({ [hook]: guard });

  const gh = tool('process.exit(1)', 'gh');
  const { code, stderr } = withTools(devops, gh).cli('ship', '--remote', 'fork');
  assert.equal([code, gh.calls().map(({ args }) => args.join(' '))], [3, ['auth token --hostname git.example']]);
  assert.match(stderr, /only GitHub is supported.*ship one --remote fork --no-pr/s);
  assert.equal(devops.json('ship', '--remote', 'fork', '--no-pr').did, ['close']);
  await handOff(ann);
  ok(ann.git('commit', '-q', '--amend', '-m', 'later still'));
  assert.match(ok(devops.cli('ship', '--no-pr')).stderr, 'was amended or rebased');
});

test.run();
