import { readFileSync } from 'node:fs';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { branches, handOff, landAs, landingTeam, mail, through } from '../support/land.js';
import { MARKER, ok, refused } from '../support/sandbox.js';

test('good handoffs land in order after one run of the checks, and each event is one message', async () => {
  const { repo, devops, work, land, runs, tip, inBase } = landingTeam();
  const ann = repo.worktree('desk').as('ann');
  const { task, branch } = await through(ann, (workspace) => workspace.start('Add paging'));
  ok(ann.commit({ 'src/a': 'handed off\n' }));
  await handOff(ann);
  ok(ann.commit({ 'src/a': 'later\n' }, '--amend'));
  await work('bob', 'two', { 'src/b': 'b\n' });
  assert.is((await mail(devops)).length, 2);
  refused(ann.cli('land'), 'push-not-allowed');
  refused(repo.with(MARKER).cli('land'), 'unidentified-agent');

  const before = tip();
  assert.equal([branches(land('--dry-run').landed), tip(), await mail(ann)], [[branch, 'two'], before, []]);
  const report = land();
  assert.equal([report.code, branches(report.landed), runs().slice(1)], [0, [branch, 'two'], [tip()]]);
  assert.match(report.notices.join(), `\`${branch}\` was amended or rebased`);
  assert.equal(
    [inBase('src/a'), repo.out('rev-parse', 'HEAD'), repo.out('status', '-s')],
    ['handed off\n', before, ''],
  );
  const messages = await mail(ann);
  assert.equal([messages.length, await mail(devops)], [1, []]);
  assert.match(messages[0], `has landed in origin/main, and ${task.id} is done`);
  const status = repo.json('status');
  assert.equal(
    [status.tasks, status.landing.queue, status.landing.results.length, status.worktrees.length],
    [[], [], 2, 3],
  );
  assert.equal([land().landed, runs().length], [[], 2]);
  ok(repo.cli('doctor'));
});

test('a conflict and a pair that fails together go back, and land after the steps of their messages', async () => {
  const { repo, work, land, inBase } = landingTeam();
  await work('ann', 'first', { 'src/list.txt': 'ann\n', 'src/ports/ann': '80\n' });
  const bob = await work('bob', 'clash', { 'src/list.txt': 'bob\n' });
  const cy = await work('cy', 'pair', { 'src/ports/cy': '80\n' });
  await work('ann', 'on-pair', { 'src/more': 'more\n' }, 'pair');
  await work('ann', 'last', { 'src/last': 'last\n' });

  const report = land();
  assert.equal([report.code, branches(report.landed), branches(report.waiting)], [1, ['first', 'last'], ['on-pair']]);
  assert.equal(
    report.returned.map((one) => [one.branch, one.reason, one.paths, one.with]),
    [
      ['pair', 'checks-failed', undefined, ['first']],
      ['clash', 'merge-conflict', ['src/list.txt'], ['first']],
    ],
  );
  assert.match(readFileSync(report.returned[0].log, 'utf8'), 'taken twice: 80');
  const [[toBob, ...moreToBob], [toCy, ...moreToCy]] = [await mail(bob), await mail(cy)];
  assert.equal([moreToBob, moreToCy], [[], []]);
  assert.match(toBob, '[merge-conflict]: it conflicts with `first` of ann in src/list.txt');
  assert.match(toCy, /collides with `first` of ann\.\n\| taken twice: 80\nThe whole log: /);
  assert.is(repo.json('status').worktrees.find(({ branch }) => branch === 'pair').stage, 'returned');

  const steps = (shell, message) =>
    message
      .split('To go on:\n')[1]
      .split('\n')
      .map((line) => () => shell.run('sh', ['-c', line]));
  const [[toClash, syncClash, handClash], [toPair, syncPair, checkPair, handPair]] = [
    steps(bob, toBob),
    steps(cy, toCy),
  ];
  assert.equal([toClash().code, syncClash().code, toPair().code, syncPair().code, checkPair().code], [0, 1, 0, 0, 1]);
  ok(bob.commit({ 'src/list.txt': 'ann\nbob\n' }));
  assert.match(handClash().stderr, 'rebase');
  ok(bob.git('rebase', '--continue'));
  ok(cy.commit({ 'src/ports/cy': '81\n' }));
  for (const step of [handClash, handPair]) ok(step());
  assert.equal(branches(land().landed).sort(), ['clash', 'on-pair', 'pair']);
  assert.equal([inBase('src/list.txt'), inBase('src/ports/cy'), inBase('src/more')], ['ann\nbob\n', '81\n', 'more\n']);
});

test('the third return calls a person, and a withdrawal or a cancelled task takes a handoff out', async () => {
  const { repo, work, land, inBase } = landingTeam();
  const ann = await work('ann', 'bad', { 'src/a': 'BAD\n' });
  for (const needs of [0, 0, 1]) {
    await handOff(ann);
    assert.equal([land().returned[0].with, repo.json('status').needsYou.length], [undefined, needs]);
  }
  assert.match((await mail(ann)).at(-1), 'a person has been told');
  refused(repo.as('bob').cli('handoff', '--withdraw', 'bad'), 'operation-not-allowed');
  ok(ann.cli('handoff', '--withdraw'));

  const low = await work('bob', 'low', { 'src/low': 'low\n' });
  const top = await work('cy', 'top', { 'src/top': 'top\n' }, 'low');
  ok(repo.cli('task', 'update', (await handOff(low)).taskId, '--status', 'cancelled'));
  assert.equal(branches(repo.json('status').handoffs), ['top']);
  assert.is(land().returned[0].reason, 'built-on-withdrawn');
  ok(top.run('sh', ['-c', /.* sync .*/.exec((await mail(top))[0])[0]]));
  await handOff(top);
  assert.equal([land().code, inBase('src/top'), inBase('src/low')], [0, 'top\n', '']);
});

test('a red base blames nobody and keeps the queue, until a handoff mends it', async () => {
  const { repo, work, land, colleague } = landingTeam();
  const ann = await work('ann', 'good', { 'src/a': 'a\n' });
  await work('bob', 'bad', { 'src/b': 'BAD\n' });
  const other = colleague();
  ok(other.commit({ 'src/hotfix': 'BAD\n' }));
  ok(other.git('push', '-q'));
  for (const report of [land(), land()]) {
    assert.equal([report.code, report.stopped.kind, report.returned], [3, 'red-base', []]);
    assert.equal(branches(report.waiting), ['good', 'bad']);
  }
  assert.equal([await mail(ann), repo.json('status').needsYou.map(({ kind }) => kind)], [[], ['red-base']]);
  assert.match(repo.cli('status').stdout, 'nothing can land in `origin/main`');

  await work('cy', 'repair', { 'src/hotfix': 'good\n' });
  const report = land();
  assert.equal([branches(report.landed), branches(report.returned)], [['repair', 'good'], ['bad']]);
  assert.equal(repo.json('status').needsYou, []);
});

test('a check that cannot run or hangs is a verdict only where the base passes', async () => {
  const missing = landingTeam({ land: { checks: [{ command: ['no-such-program'] }] } });
  await missing.work('ann', 'one', { 'src/a': 'a\n' });
  const { code, stopped, returned } = missing.land();
  assert.equal([code, stopped.kind, returned], [3, 'no-verdict', []]);

  const slow = landingTeam({ check: 'echo begun; [ ! -e src/hang ] || sleep 600', land: { timeoutMinutes: 0.25 } });
  await slow.work('ann', 'hangs', { 'src/hang': '\n' });
  const [{ summary, output }] = slow.land().returned;
  assert.equal([summary.endsWith('the check `tests` timed out'), output], [true, ['begun']]);
});

test('a base that moves during the checks is built on and checked again', async () => {
  const check = `[ -e "$NOTES/pushed" ] || { touch "$NOTES/pushed"; git -C ../colleague push -q; }`;
  const { work, land, runs, tip, inBase, colleague } = landingTeam({ check });
  await work('ann', 'one', { 'src/a': 'a\n' });
  ok(colleague().commit({ 'src/c': 'c\n' }));
  assert.equal([land().code, runs().length, runs()[1], inBase('src/a'), inBase('src/c')], [0, 2, tip(), 'a\n', 'c\n']);
});

test('with no checks it says that none ran', async () => {
  const { repo, work } = landingTeam({ land: { checks: [] } });
  await work('ann', 'one', { 'src/a': 'a\n' });
  const { landed, notices } = landAs(repo);
  assert.equal([branches(landed), notices], [['one'], ['no checks ran, since `land.checks` names none']]);
});

test.run();
