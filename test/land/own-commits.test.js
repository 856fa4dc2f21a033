// A handoff carries only its own commits.
import { existsSync } from 'node:fs';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { branches, handOff, landAs, mail } from '../support/land.js';
import { deskTeam, followRemedy, followSteps, TOKEN, text } from '../support/own-work.js';
import { ok, refused } from '../support/sandbox.js';

const LEAK = 'echo x > leak; git add leak; git commit -qm Leak';
const PURGE = 'git reset -q --hard HEAD~';

test("a new worktree starts from the base, and not from the person's branch", () => {
  const { repo, land, published } = deskTeam();
  ok(repo.git('switch', '-qc', 'mine'));
  ok(repo.commit({ private: 'mine\n' }));
  const script = 'test ! -e private && echo a > src/a && git add -A && git commit -qm A && comunicate handoff';
  ok(repo.cli('run', 'ann', '--worktree', '--', 'sh', '-c', script));
  assert.equal([land().landed.length, published().includes('private')], [1, false]);
});

test("a person's commit is foreign however it got in, until sync drops it or the person approves", async () => {
  const { repo, begin, finish, published, task } = deskTeam();
  ok(repo.commit({ private: 'mine\n' }));
  for (const [n, way] of [
    'git merge -q --no-edit main',
    'git rebase -q main',
    'git rebase -q main && git rebase -qf origin/main',
  ].entries()) {
    const ann = await begin('ann', `Way ${n}`, { [`src/${n}`]: 'a\n' });
    ok(ann.run('sh', ['-c', way]));
    const synced = ok(followRemedy(ann, refused(ann.cli('handoff', '--json'), 'foreign-commit')));
    assert.match(synced.stderr, 'dropped the commit');
    assert.equal(
      [(await finish(ann)).code, published().includes(`src/${n}`), published().includes('private')],
      [0, true, false],
    );
  }
  const advice = ok((await begin('bob', 'Near')).cli('can-edit', 'private')).all;
  assert.ok(advice.includes('Once it is in the base') && !advice.includes('--on'), advice);
  const ann = await begin('ann', 'Approved', { 'src/b': 'b\n' }, 'main');
  refused(ann.cli('approve', ann.taskId), 'admin-only');
  assert.equal(repo.json('approve', ann.taskId).approved, [repo.out('rev-parse', 'main')]);
  ok(ann.cli('sync'));
  assert.equal([(await finish(ann)).code, published().includes('private')], [0, true]);
  assert.equal(
    task(ann.taskId).history.map(({ event }) => event),
    ['started', 'approved', 'handed-off', 'landed'],
  );
});

for (const method of ['merge', 'squash']) {
  test(`a commit that was forced out of the base stays out, whenever that happens (${method})`, async () => {
    const { repo, devops, begin, finish, land, asColleague, published } = deskTeam({ method });
    asColleague(LEAK);
    const [ann, bob, cy] = [
      await begin('ann', 'A', { 'src/a': 'a\n' }),
      await begin('bob', 'B', { 'src/b': 'b\n' }),
      await begin('cy', 'C', { 'src/c': 'c\n' }),
    ];
    await handOff(bob);
    asColleague(PURGE);
    refused(devops.cli('ship', '--no-pr'), 'foreign-commit', 'was forced out of the base');
    assert.equal(
      landAs(repo).returned.map(({ reason }) => reason),
      ['foreign-commit'],
    );
    followSteps(bob, (await mail(bob)).at(-1));
    assert.match(ok(ann.cli('sync')).stderr, /dropped the commit \w+ \(Leak\): it was forced out/);
    await finish(ann);
    ok(cy.git('rebase', '-q', 'origin/main'));
    ok(followRemedy(cy, refused(cy.cli('handoff', '--json'), 'foreign-commit')));
    await finish(cy);
    assert.equal(
      [land().landed, ...['src/a', 'src/b', 'src/c', 'leak'].map((file) => published().includes(file))],
      [[], true, true, true, false],
    );
    assert.is(repo.out('branch', '--list', 'dropped/*'), '');
  });

  test(`stacked work waits for its parent, and never brings a form of it that was amended away (${method})`, async () => {
    const { begin, finish, land, published, inBase } = deskTeam({ method });
    const ann = await begin('ann', 'A', { 'src/a': 'a\n', 'src/mistake': 'x\n' });
    const [bob, cy] = [
      await begin('bob', 'B', { 'src/b': 'b\n' }, ann.branch),
      await begin('cy', 'C', { 'src/c': 'c\n' }, ann.branch),
    ];
    assert.match(ok(cy.cli('handoff')).stderr, `waits: it builds on \`${ann.branch}\`, which has to be handed off`);
    assert.equal([branches(land().waiting), inBase('src/a')], [[cy.branch], '']);
    ok(ann.git('rm', '-q', 'src/mistake'));
    ok(ann.git('commit', '-q', '--amend', '--no-edit'));
    refused(bob.cli('handoff'), 'built-on-withdrawn');
    ok(bob.cli('sync'));
    assert.equal(
      [bob.out('rev-parse', 'HEAD~'), existsSync(bob.path('src/mistake'))],
      [ann.out('rev-parse', 'HEAD'), false],
    );
    await handOff(bob);
    const { landed, returned } = await finish(ann);
    assert.equal(
      [branches(landed), returned.map(({ reason }) => reason)],
      [[ann.branch, bob.branch], ['built-on-withdrawn']],
    );
    followSteps(cy, (await mail(cy)).at(-1));
    assert.equal([land().code, inBase('src/c'), published().includes('src/mistake')], [0, 'c\n', false]);
  });

  test(`agents that share a checkout and its branch each land their task (${method})`, async () => {
    const { repo, land, inBase } = deskTeam({ method });
    const [ann, bob] = [repo.as('ann'), repo.as('bob')];
    for (const round of [1, 2]) {
      ok(ann.commit({ [`src/a${round}`]: round === 1 ? 'a\n' : 'BAD\n' }));
      await handOff(ann);
      ok(bob.commit({ [`src/b${round}`]: 'b\n', [`src/a${round}`]: 'a\n' }));
      await handOff(bob);
      land();
      assert.equal([inBase(`src/a${round}`), inBase(`src/b${round}`), repo.json('status').tasks], ['a\n', 'b\n', []]);
    }
    ok(ann.cli('sync'));
    assert.is(repo.out('rev-parse', 'HEAD'), repo.out('rev-parse', 'origin/main'));
  });
}

test("in a shared checkout, sync keeps the person's commit on a branch when it drops it", () => {
  const { repo } = deskTeam();
  ok(repo.commit({ private: 'mine\n' }));
  const ann = repo.as('ann');
  ok(ann.commit({ 'src/a': 'a\n' }));
  ok(repo.cli('sync'));
  refused(ann.cli('handoff'), 'foreign-commit');
  const [, kept] = /is kept as `(.*)`/.exec(ok(ann.cli('sync')).stderr);
  assert.equal(
    [repo.out('show', `${kept}:private`), repo.out('diff', '--name-only', 'origin/main')],
    ['mine', 'src/a'],
  );
});

test("commits stay the task's own through a new assignee, a renamed branch and a person's help", async () => {
  const { repo, begin, finish, asColleague, task, inBase } = deskTeam();
  const ann = await begin('ann', 'A', { 'src/a': 'a\n' });
  ok(ann.git('switch', '-q', '--detach'));
  ok(repo.git('switch', '-q', ann.branch));
  ok(repo.commit({ 'src/help': 'person\n' }));
  ok(repo.git('switch', '-q', 'main'));
  ok(repo.cli('task', 'update', ann.taskId, '--assignee', 'bob'));
  asColleague('echo c > c; git add c; git commit -qm C');
  const bob = await begin('bob', ann.taskId, { 'src/b': 'b\n' });
  assert.is(bob.json('sync').dropped, 0);
  ok(bob.git('branch', '-m', 'renamed'));
  await finish(bob);
  assert.equal(
    [task(ann.taskId).stage, inBase('src/a'), inBase('src/help'), repo.json('task', 'list', '--all').tasks.length],
    ['landed', 'a\n', 'person\n', 1],
  );
});

test("a cancelled task's commit is not offered to build on, and does not land", async () => {
  const { repo, begin, finish, inBase } = deskTeam();
  const ann = await begin('ann', 'A', { 'src/text': text({ 2: 'cancelled' }) });
  ok(repo.cli('task', 'update', ann.taskId, '--status', 'cancelled'));
  refused(ann.cli('handoff'), 'foreign-commit', `${ann.taskId}, which was cancelled`);
  const bob = await begin('bob', 'B');
  assert.is(ok(bob.cli('can-edit', 'src/text')).stderr + ok(bob.commit({ 'src/text': text({ 2: 'bob' }) })).stderr, '');
  assert.equal(repo.json('conflicts').conflicts, []);
  const cy = await begin('cy', 'C', { 'src/c': 'c\n' }, ann.branch);
  ok(followRemedy(cy, refused(cy.cli('handoff', '--json'), 'foreign-commit')));
  await finish(cy);
  assert.equal([inBase('src/c'), inBase('src/text')], ['c\n', text()]);
});

test('a secret in any commit or message blocks, and the remedy rewrites the commits', async () => {
  const { repo, begin, land, inBase } = deskTeam();
  const ann = await begin('ann', 'A', { 'src/key': `token = ${TOKEN}\n` });
  assert.match(refused(ann.cli('handoff'), 'review-failed').stderr, 'sync --squash');
  ok(ann.commit({ 'src/key': 'token = from the environment\n' }));
  ok(ann.git('commit', '-q', '--allow-empty', '-m', `It was ${TOKEN}`));
  const many = 'for n in $(seq 150); do git update-ref HEAD $(git commit-tree -p HEAD -m "Step $n" HEAD^{tree}); done';
  ok(ann.run('sh', ['-c', many]));
  ok(repo.cli('approve', ann.taskId));
  const refusal = refused(
    ann.cli('handoff', '--json'),
    'review-failed',
    'a secret in `src/key`',
    'a secret in its message',
  );
  assert.not.match(refusal.all, TOKEN);
  ok(followRemedy(ann, refusal));
  assert.equal([land().code, inBase('src/key')], [0, 'token = from the environment\n']);
  assert.not.match(repo.out('-C', '../origin.git', 'log', '-p', '--all'), TOKEN);
});

test('a file that run copied cannot be committed, though the branch does not ignore it', () => {
  const { repo, land, published } = deskTeam({
    config: { worktrees: { copy: ['.env'] } },
    files: { '.gitignore': 'out\n' },
  });
  ok(repo.commit({ '.gitignore': 'out\n.env\n' }));
  repo.write({ '.env': 'PASSWORD=mine\n' });
  const script =
    'comunicate start A && test -f .env && echo a > src/a && git add -A && git commit -qm A && comunicate handoff';
  ok(repo.cli('run', 'ann', '--worktree', '--', 'sh', '-c', script));
  const ann = repo.in('../work-ann');
  ok(ann.git('add', '-f', '.env'));
  refused(ann.git('commit', '-qm', 'Forced'), 'protected-path', 'was copied');
  assert.equal([land().landed.length, published().includes('.env')], [1, false]);
});

test('ship refuses what failed the checks, and what is stacked on unpublished work; a person is warned', async () => {
  const { repo, devops, begin, finish } = deskTeam();
  const ann = await begin('ann', 'A', { 'src/a': 'BAD\n' });
  await handOff(await begin('bob', 'B', { 'src/b': 'b\n' }, ann.branch));
  await finish(ann);
  refused(devops.cli('ship', ann.branch, '--no-pr'), 'checks-failed');
  refused(devops.cli('ship', 'agent/bob-t2-b', '--no-pr'), 'task-blocked');
  assert.is(repo.out('ls-remote', 'origin', 'agent/*'), '');
  assert.equal(
    repo.json('ship', ann.branch, '--no-pr').warnings.map(({ rule }) => rule),
    ['checks-failed'],
  );
  ok(devops.cli('ship', 'agent/bob-t2-b', '--no-pr'));
});

test.run();
