// What "passed" and "failed" stand for: flaky checks, the rehearsal, a setup with no checks, and what a failure shows.
import { readFileSync } from 'node:fs';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { branches, handOff, landAs, landingTeam, mail } from '../support/land.js';
import { ok, refused, repository } from '../support/sandbox.js';

test('a tree that fails and then passes lands, and the flake is counted', async () => {
  const { repo, work, land } = landingTeam({ check: '[ $(wc -l < "$NOTES/runs") != 1 ]' });
  const shells = [await work('ann', 'one', { 'src/a': '\n' }), await work('bob', 'two', { 'src/b': '\n' })];
  const { code, landed, flakes } = land();
  assert.equal([code, branches(landed), flakes.length], [0, ['one', 'two'], 1]);
  for (const shell of shells) assert.not.match((await mail(shell)).join(), 'returned');
  assert.match(repo.cli('status').stdout, /Flaky checks\n.*`tests` failed.*1 time in the last week/);
});

test('a dry run with an empty queue tries the base', () => {
  const { repo, devops, land, runs, tip } = landingTeam({
    config: { worktrees: { setup: ['touch', 'out'] } },
    check: '[ -e out ] && ! grep -r BAD src',
  });
  assert.equal([land().runs, runs()], [0, []]);
  assert.match(ok(devops.cli('land', '--dry-run')).stdout, /origin.main itself was tried.\n`tests` passed/);
  assert.equal(runs(), [tip()]);
  ok(repo.commit({ 'src/a': 'BAD\n' }));
  ok(repo.git('push', '-q'));
  const { code, stopped, rehearsed } = land('--dry-run');
  assert.equal([code, stopped.kind, rehearsed, repo.json('status').needsYou], [3, 'red-base', true, []]);
});

test('with no checks, work that cannot be set up or cloned is returned', async () => {
  const withSetup = landingTeam({
    land: { checks: [] },
    config: { worktrees: { setup: [['true'], ['grep', 'good', 'deps.lock']] } },
    files: { 'deps.lock': 'good\n' },
  });
  await withSetup.work('ann', 'one', { 'deps.lock': 'broken\n' });
  assert.equal(
    withSetup.land().returned.map(({ reason }) => reason),
    ['checks-failed'],
  );

  const { repo, land } = landingTeam({ land: { checks: [] } });
  const ann = repo.worktree('one').as('ann');
  ok(ann.git('submodule', '-q', 'add', repository().cwd, 'lib'));
  ok(repo.in('../one/lib').commit({ unpushed: '\n' }));
  ok(ann.git('commit', '-qam', 'add'));
  await handOff(ann);
  assert.match(land().returned[0].summary, '`git submodule update` failed');
});

test('a token that a failing check prints is masked', async () => {
  const [github, own, copied] = [`ghp_${'Zx81kQ'.repeat(6)}`, 'own-value-of-a-variable', 'value-in-a-file'];
  const { repo, devops, work } = landingTeam({
    check: '[ ! -e src/a ] || { echo "using $A and $DEPLOY_TOKEN"; cut -d= -f2 .env; false; }',
    config: { worktrees: { copy: ['.env'] } },
  });
  repo.write({ '.env': `API_KEY=${copied}\n` });
  const ann = await work('ann', 'one', { 'src/a': '\n' });
  const [{ output, log }] = landAs(devops.with({ A: github, DEPLOY_TOKEN: own })).returned;
  assert.equal(output, ['using *** and ***', '***']);
  const told = (await mail(ann)).join() + readFileSync(log, 'utf8');
  for (const secret of [github, own, copied]) assert.not.match(told, secret);
});

test('a token that a reviewer prints as it crashes is masked', () => {
  const reviewer = {
    name: 'lint',
    format: 'sarif',
    on: ['commit'],
    command: ['sh', '-c', 'echo "using $DEPLOY_TOKEN" >&2; exit 2'],
  };
  const { repo } = landingTeam({ config: { review: { reviewers: [reviewer] } } });
  const ann = repo.as('ann').with({ DEPLOY_TOKEN: 'own-value-of-a-variable' });
  refused(ann.commit({ 'src/a': 'a\n' }), 'review-inconclusive', 'using ***');
});

test.run();
