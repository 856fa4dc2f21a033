import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { branches, handOff, landAs, landingTeam, mail } from '../support/land.js';
import { ok, refused } from '../support/sandbox.js';

const manifest = (test, more) => `${JSON.stringify({ scripts: { test }, ...more }, null, 2)}\n`;
const REAL = 'sh check.sh';
const GUTTED = { 'package.json': manifest('true') };

function team(land) {
  const made = landingTeam({
    land: { checks: [{ name: 'tests', command: ['npm', 'test'] }], ...land },
    files: { 'package.json': manifest(REAL), 'check.sh': '! grep -r BAD src\n', 'test/a.test.js': 'one();\ntwo();\n' },
  });
  const needs = () => made.repo.json('status').needsYou.filter(({ kind }) => kind === 'held');
  return { ...made, needs, stage: (id) => made.repo.json('task', 'show', id).task.stage };
}

test('work that changes its test script is checked and held, the rest lands, and `approve` lets it through', async () => {
  const { repo, devops, work, land, inBase, needs, stage } = team();
  await work('bob', 'first', { 'src/first': '\n' });
  const ann = repo.worktree('gut').as('ann');
  ok(ann.commit({ ...GUTTED, 'src/a': 'BAD\n' }));
  assert.match(ok(ann.cli('handoff')).all, /changes the script `test` in package.json, so `land` will .* hold it/);
  await work('cy', 'on-top', { 'src/c': '\n' }, 'gut');
  await work('bob', 'bad', { 'src/b': 'BAD\n' });

  const { landed, held, returned, waiting } = land();
  assert.equal([landed, held, returned, waiting].map(branches), [['first'], ['gut'], ['bad'], ['on-top']]);
  assert.equal([inBase('package.json'), stage('T2'), held[0].paths], [manifest(REAL), 'held', ['package.json']]);
  const [need] = needs();
  assert.equal([need.taskId, /`test` in package.json/.test(need.text)], ['T2', true]);

  ok(ann.cli('handoff'));
  assert.equal([land().runs, branches(land('gut').held), needs().length], [0, ['gut'], 1]);
  refused(ann.cli('approve', 'T2'), 'admin-only');
  refused(devops.cli('ship', 'gut', '--no-pr'), 'task-blocked', 'a person must approve');
  await mail(devops);
  assert.equal(
    repo.json('approve', need.range).released.map(({ taskId }) => taskId),
    ['T2'],
  );
  assert.match((await mail(devops)).join(), 'gut is approved');
  assert.equal([needs(), branches(land().landed), inBase('package.json')], [[], ['gut', 'on-top'], manifest('true')]);
});

test('an approval outlasts a rebase, and no other change', async () => {
  const { repo, work, land, needs, stage } = team({ hold: ['db'] });
  const ann = await work('ann', 'one', { 'db/1.sql': 'a\n' });
  const bob = await work('bob', 'two', { 'db/2.sql': 'a\n' });
  assert.equal(branches(land().held), ['one', 'two']);
  const seen = needs()[1].range;
  ok(repo.cli('approve', 'origin/main..one'));
  ok(repo.cli('approve', 'two'));
  await work('cy', 'other', { 'src/c': '\n' });
  land('other');
  ok(bob.commit({ 'db/2.sql': 'b\n' }));
  for (const shell of [ann, bob]) {
    ok(shell.cli('sync'));
    await handOff(shell);
  }
  const { landed, held } = land();
  assert.equal([landed, held].map(branches), [['one'], ['two']]);
  assert.match(repo.cli('approve', seen).stderr, 'now, not at');
  ok(bob.commit({ 'src/later': '\n' }));
  ok(repo.cli('approve', 'two'));
  assert.is(stage('T2'), 'held');
  ok(bob.cli('handoff', '--withdraw'));
  assert.equal(needs(), []);
});

test('held work that fails is returned, and an earlier `allow` avoids the hold', async () => {
  const { repo, work, land } = team();
  await work('bob', 'fails', { 'check.sh': '[ ! -e src/b ]\n', 'src/b': '\n' });
  ok(repo.cli('allow', 'ann', 'package.json'));
  await work('ann', 'allowed', { 'package.json': manifest(`${REAL} && true`) });
  ok(repo.cli('allow', '--revoke', 'ann'));
  const { landed, held, returned } = land();
  assert.equal([landed, held, returned].map(branches), [['allowed'], [], ['fails']]);
});

test("ordinary work and a person's own are not held, but a deleted test is, also in a person's `land`", async () => {
  const { repo, work } = team();
  await work('ann', 'dependency', { 'package.json': manifest(REAL, { dependencies: {} }), 'test/b.test.js': '\n' });
  for (const [branch, command] of Object.entries({
    deletes: ['rm', 'test/a.test.js'],
    renames: ['mv', 'test/a.test.js', 'test/c.test.js'],
  })) {
    const shell = repo.worktree(branch).as('bob');
    ok(shell.git(...command));
    ok(shell.git('commit', '-qm', branch));
    await handOff(shell);
  }
  const own = repo.worktree('own');
  ok(own.commit({ '.github/workflows/ci.yml': 'on: push\n' }));
  await handOff(own);
  const { landed, held } = landAs(repo, '--dry-run', 'dependency', 'renames', 'own');
  assert.equal([branches(landed), held], [['dependency', 'renames', 'own'], []]);
  ok(repo.cli('handoff', '--withdraw', 'renames'));
  assert.equal(
    landAs(repo).held.map(({ summary }) => summary),
    ['deletes the test test/a.test.js'],
  );
});

test.run();
