// "Landed" is true: what is recorded of a task, against what the base has.
import { chmodSync } from 'node:fs';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { branches, handOff, mail } from '../support/land.js';
import { deskTeam, followRemedy, text } from '../support/own-work.js';
import { guarded, ok, PROGRAM, refused } from '../support/sandbox.js';

const REVERT = 'git revert --no-edit -m 1 HEAD';
const state = ({ status, stage }) => [status, stage];

test("a handoff is its task's, the history names the commit that landed it, and the branch goes once it is left", async () => {
  const { repo, devops, begin, land, tip, task } = deskTeam();
  const start = tip();
  const ann = await begin('ann', 'A', { 'src/a': 'a\n' });
  assert.is((await handOff(ann)).taskId, 'T1');
  assert.equal([repo.json('task', 'list', '--all').tasks.length, (await mail(devops)).length], [1, 1]);
  refused(repo.as('bob').cli('task', 'update', 'T1', '--status', 'cancelled'), 'task-taken');
  land();
  const { startedFrom, landedCommit, history } = task('T1');
  assert.equal(
    [startedFrom, landedCommit, history.map(({ event }) => event)],
    [start, tip(), ['started', 'handed-off', 'landed']],
  );
  assert.match(
    repo.cli('task', 'show', 'T1').stdout,
    new RegExp(`landed in ${tip()}\n.*started +ann .*handed-off .*landed`, 's'),
  );

  const kept = await begin('bob', 'B', { 'src/b': 'b\n' });
  await handOff(kept);
  ok(kept.commit({ 'src/later': 'not handed off\n' }));
  land();
  await begin('bob', 'C');
  assert.match(repo.out('branch'), ann.branch);
  await begin('ann', 'D');
  assert.equal(
    [ann.branch, kept.branch].map((name) => repo.out('branch').includes(name)),
    [false, true],
  );
});

for (const method of ['merge', 'squash']) {
  test(`work of which a part was merged by hand and reverted does not land without that part (${method})`, async () => {
    const { begin, asColleague, land, finish, inBase, task } = deskTeam({ method });
    const ann = await begin('ann', 'A', { 'src/a': 'a\n' });
    ok(ann.commit({ 'src/b': 'b\n' }));
    await handOff(ann);
    asColleague(`git fetch -q ../work ${ann.branch}; git merge -q --no-ff --no-edit FETCH_HEAD~; ${REVERT}`);
    assert.equal([land().returned.map(({ reason }) => reason), task('T1').stage], [['built-on-withdrawn'], 'returned']);
    ok(followRemedy(ann, refused(ann.cli('handoff', '--json'), 'built-on-withdrawn')));
    await finish(ann);
    assert.equal([inBase('src/a'), inBase('src/b'), task('T1').stage], ['a\n', 'b\n', 'landed']);
  });
}

test("a squash by hand does not make others' commits the agent's own", async () => {
  const { repo, begin, asColleague, finish, published } = deskTeam();
  asColleague('echo x > src/leak; git add -A; git commit -qm Leak');
  const ann = await begin('ann', 'A', { 'src/a': 'a\n' });
  asColleague('git reset -q --hard HEAD~');
  const squash = () => ann.run('sh', ['-c', 'git fetch -q && git reset -q --soft origin/main && git commit -qm Mine']);
  const follow = ({ all }) => ok(ann.run('sh', ['-c', /^ {4}(git .*)/m.exec(all)[1]]));
  follow(refused(squash(), 'foreign-commit', 'forced out'));
  ok(squash());

  ok(repo.commit({ 'src/private': 'mine\n' }));
  ok(ann.git('merge', '-q', '--squash', 'main'));
  follow(refused(ann.git('commit', '-qm', 'Take'), 'foreign-commit'));
  ok(ann.commit({ 'src/b': 'b\n' }));
  assert.equal(branches((await finish(ann)).landed), [ann.branch]);
  assert.equal(
    ['src/a', 'src/leak', 'src/private'].map((file) => published().includes(file)),
    [true, false, false],
  );
});

test('a squash by hand is noticed in a later commit too, and in a file that was edited since', async () => {
  const { begin, asColleague } = deskTeam();
  asColleague('echo x > src/leak; sed -i "1s/.*/leak/" src/text; git add -A; git commit -qm Leak');
  const ann = await begin('ann', 'A', { 'src/a': 'a\n' });
  const tip = ann.out('rev-parse', 'HEAD');
  asColleague('git reset -q --hard HEAD~');
  ok(ann.run('sh', ['-c', 'git fetch -q && git reset -q --soft origin/main && git reset -q']));
  ok(ann.commit({ 'src/a': 'a\n' }));
  const { all } = refused(ann.commit({ 'src/leak': 'x\n', 'src/b': 'b\n' }), 'foreign-commit', 'forced out');
  ok(ann.run('sh', ['-c', /^ {4}(git .*)/m.exec(all)[1]]));
  ok(ann.git('commit', '-qm', 'Rest'));
  assert.is(ann.out('diff', '--name-only', 'origin/main', 'HEAD'), 'src/a\nsrc/b');

  ok(ann.run('sh', ['-c', `git checkout -qfB ${ann.branch} ${tip} && git reset -q origin/main`]));
  refused(ann.commit({ 'src/text': text({ 1: 'leak', 50: 'mine' }) }), 'foreign-commit', 'forced out');
});

test('an agent may squash its own commits on the base of a project that has no remote', () => {
  const backend = guarded({ files: { 'src/api/a.js': '0\n' } }).as('backend');
  ok(backend.commit({ 'src/api/a.js': '1\n' }));
  ok(backend.commit({ 'src/api/b.js': '2\n' }, '--amend'));
  ok(backend.git('reset', '-q', '--soft', 'HEAD~'));
  assert.is(ok(backend.git('commit', '-qm', 'Both')).all, '');
});

test('a task whose branch was merged by hand and reverted cannot be called done, however many commits it has', async () => {
  const { begin, asColleague, land, inBase } = deskTeam();
  const ann = await begin('ann', 'A', { 'src/a': 'a\n' });
  for (let at = 0; at < 21; at++) ok(ann.commit({ [`src/more/${at}`]: '\n' }));
  asColleague(`git pull -q --ff-only ../work ${ann.branch}; git revert --no-edit HEAD~21`);
  ok(ann.git('fetch', '-q'));
  ok(followRemedy(ann, refused(ann.cli('task', 'done', 'T1', '--json'), 'unlanded-work')));
  land();
  assert.is(inBase('src/a'), 'a\n');
});

test("work on a branch of the agent's own naming keeps its task from being done", async () => {
  const ann = await deskTeam().begin('ann', 'A');
  ok(ann.git('switch', '-qc', 'feature'));
  ok(ann.commit({ 'src/a': 'a\n' }));
  refused(ann.cli('task', 'done', 'T1'), 'unlanded-work', 'feature');
});

test('a commit that failed the checks is not shipped, though it is handed off again', async () => {
  const { devops, begin, finish } = deskTeam();
  const ann = await begin('ann', 'A', { 'src/a': 'BAD\n' });
  await finish(ann);
  await handOff(ann);
  refused(devops.cli('ship', '--no-pr'), 'checks-failed');
});

test("a person's handoff makes a task that no agent can cancel or start", async () => {
  const { repo } = deskTeam();
  const person = repo.worktree('mine');
  ok(person.commit({ 'src/a': 'a\n' }));
  const { taskId } = await handOff(person);
  refused(repo.as('ann').cli('task', 'update', taskId, '--status', 'cancelled'), 'task-taken');
  refused(repo.as('ann').cli('start', taskId), 'task-taken');
});

test('a change that a colleague tried and reverted lands, and one that they kept has landed', async () => {
  const { begin, finish, asColleague, inBase, task } = deskTeam();
  const ann = await begin('ann', 'A', { 'src/text': text({ 2: 'new' }) });
  asColleague(
    `sed -i 's/^line 2$/new/' src/text; git commit -qam Try; git revert --no-edit HEAD; sed -i 's/^line 50$/else/' src/text; git commit -qam Else`,
  );
  assert.is(ann.json('sync').dropped, 0);
  assert.equal(
    [branches((await finish(ann)).landed), inBase('src/text')],
    [[ann.branch], text({ 2: 'new', 50: 'else' })],
  );

  const bob = await begin('bob', 'B', { 'src/b': 'b\n' });
  const theirs = asColleague('echo b > src/b; git add -A; git commit -qm Same');
  asColleague('echo c > c; git add -A; git commit -qm Later');
  assert.match((await finish(bob)).notices.join(), 'is in `origin/main` already');
  assert.equal([...state(task('T2')), task('T2').landedCommit], ['done', 'landed', theirs]);

  const cy = await begin('cy', 'C', { 'src/c': 'c\n' });
  asColleague('echo c > src/c; git add -A; git commit -qm Same; echo other > src/c; git commit -qam Replaced');
  assert.equal([(await finish(cy)).returned[0].reason, task('T3').stage], ['merge-conflict', 'returned']);
});

for (const method of ['merge', 'squash']) {
  test(`a fix on reverted work is refused, and the remedy lands both (${method})`, async () => {
    const { repo, begin, finish, land, asColleague, inBase, task } = deskTeam({ method });
    const ann = await begin('ann', 'A', { 'src/a': 'a\n', 'src/text': text({ 2: 'a' }) });
    await finish(ann);
    await mail(ann);
    asColleague(REVERT);
    ok(ann.commit({ 'src/fix': 'fix\n' }));
    const { landed, returned } = await finish(ann);
    assert.equal([landed, returned[0].reason, state(task('T1'))], [[], 'built-on-withdrawn', ['blocked', 'reverted']]);
    assert.match((await mail(ann))[0], 'was reverted in origin/main by');
    refused(ann.cli('task', 'done', 'T1'), 'unlanded-work');
    assert.equal(
      repo.json('status').needsYou.map(({ kind, taskId }) => [kind, taskId]),
      [['blocked-task', 'T1']],
    );
    ok(followRemedy(ann, refused(ann.cli('handoff', '--json'), 'built-on-withdrawn')));
    assert.is(ann.out('branch', '--show-current'), `${ann.branch}-2`);
    await handOff(ann);
    land();
    assert.equal([inBase('src/a'), inBase('src/fix'), state(task('T1'))], ['a\n', 'fix\n', ['done', 'landed']]);
    assert.equal(repo.json('status').tasks, []);
  });

  test(`a revert with no such message, its undoing and a forced push are each noticed (${method})`, async () => {
    const { repo, begin, finish, asColleague, task } = deskTeam({ method });
    await finish(await begin('ann', 'A', { 'src/text': text({ 2: 'a' }) }));
    const after = (script) => {
      asColleague(script);
      ok(repo.git('fetch', '-q'));
      return task('T1').stage;
    };
    const edit = (from, to) => `sed -i 's/^${from}$/${to}/' src/text; git commit -qam Edit`;
    assert.equal(
      [
        after(edit('line 50', 'else')),
        after(edit('a', 'line 2')),
        after(edit('line 2', 'a')),
        after(edit('a', 'better')),
      ],
      ['landed', 'reverted', 'landed', 'landed'],
    );
    await finish(await begin('bob', 'B', { 'src/b': 'b\n' }));
    after('git commit -q --amend -m Reworded');
    assert.equal([task('T2').stage, task('T2').landedCommit], ['landed', repo.out('rev-parse', 'origin/main')]);
    assert.equal([after('git reset -q --hard HEAD~'), task('T2').stage], ['landed', 'reverted']);
  });
}

test('a reopened task gets a fresh branch, which shows what the base has', async () => {
  const { repo, begin, finish, asColleague, inBase } = deskTeam();
  const ann = await begin('ann', 'A', { 'src/a': 'a\n' });
  await finish(ann);
  asColleague(REVERT);
  ok(repo.cli('task', 'update', 'T1', '--status', 'open'));
  const again = await begin('ann', 'T1');
  assert.equal(
    [again.branch === ann.branch, again.out('rev-parse', 'HEAD')],
    [false, repo.out('rev-parse', 'origin/main')],
  );
  ok(again.commit({ 'src/a': 'redone\n' }));
  await finish(again);
  assert.is(inBase('src/a'), 'redone\n');
});

test('a merge that takes the commits and leaves their change out is no landing', async () => {
  const { repo, begin, land, asColleague, task } = deskTeam();
  const ann = await begin('ann', 'A', { 'src/a': 'a\n' });
  await handOff(ann);
  asColleague(`git fetch -q '${repo.cwd}' ${ann.branch}; git merge -q -s ours --no-edit FETCH_HEAD`);
  land();
  assert.equal(state(task('T1')), ['blocked', 'reverted']);
});

test('while land pushes, it is too late to withdraw or cancel', async () => {
  const { repo, notes, lines, begin, finish, task } = deskTeam();
  const ann = await begin('ann', 'A', { 'src/a': 'a\n' });
  const call = `env -i PATH="$PATH" HOME="$HOME" COMUNICATE_TOKEN=${repo.tokens.ann} node '${PROGRAM}'`;
  const script = `#!/bin/sh\ncd '${ann.cwd}'\n{ ${call} handoff --withdraw; ${call} task update T1 --status cancelled; } > '${notes}/said' 2>&1\nexit 0\n`;
  chmodSync(repo.write({ '../origin.git/hooks/pre-receive': script }).path('../origin.git/hooks/pre-receive'), 0o755);
  await finish(ann);
  assert.equal(
    [lines('said').filter((line) => line.includes('too late')).length, state(task('T1'))],
    [2, ['done', 'landed']],
  );
  assert.match(ann.cli('handoff', '--withdraw').stderr, /too late.*has landed/);
});

test('an agent cannot call a task done while its commits have not landed', async () => {
  const { repo, begin, land, task } = deskTeam();
  ok((await begin('ann', 'Only a look')).cli('task', 'done', 'T1'));
  const ann = await begin('ann', 'A', { 'src/a': 'a\n' });
  ok(followRemedy(ann, refused(ann.cli('task', 'done', 'T2', '--json'), 'unlanded-work')));
  refused(ann.cli('task', 'done', 'T2'), 'unlanded-work');
  land();
  assert.equal(state(task('T2')), ['done', 'landed']);

  const bob = repo.worktree('loose').as('bob');
  ok(bob.cli('task', 'take', bob.json('task', 'create', 'Taken, not started').task.id));
  ok(bob.commit({ 'src/b': 'b\n' }));
  refused(bob.cli('task', 'done', 'T3'), 'unlanded-work');
  assert.match(ok(repo.cli('task', 'done', 'T3')).stderr, '[unlanded-work]');
});

test("a cancelled dependency blocks its dependants, which are on the person's list until that is settled", async () => {
  const { repo } = deskTeam();
  const bob = repo.worktree('desk').as('bob');
  ok(repo.cli('task', 'create', 'Schema'));
  ok(repo.cli('task', 'create', 'Form', '--assignee', 'bob', '--depends-on', 'T1'));
  ok(repo.cli('task', 'update', 'T1', '--status', 'cancelled'));
  assert.not.match((await mail(bob)).join(), 'can start');
  refused(bob.cli('start', 'T2'), 'task-blocked', 'T1, which was cancelled');
  const [{ kind, taskId, command }] = repo.json('status').needsYou;
  assert.equal([kind, taskId], ['blocked-task', 'T2']);
  ok(repo.run('sh', ['-c', command]));
  ok(bob.cli('start', 'T2'));
  assert.equal(repo.json('status').needsYou, []);
});

test('of three landed edits to a file, only the one that overlaps is named', async () => {
  const { begin, finish } = deskTeam();
  const cy = await begin('cy', 'Mine', { 'src/text': text({ 30: 'mine' }) });
  const edits = {};
  for (const [agentId, line] of [
    ['ann', 2],
    ['bob', 30],
    ['ann', 58],
  ]) {
    edits[line] = 'theirs';
    await finish(await begin(agentId, `Line ${line}`, { 'src/text': text(edits) }));
  }
  assert.equal((await finish(cy)).returned[0].with, ['agent/bob-t3-line-30']);
  assert.is(JSON.parse(cy.cli('sync', '--json').stdout).otherSide[0].by, 'bob');
});

test('handoff, conflicts and land agree on a branch that is stacked on squashed work', async () => {
  const { repo, begin, finish, land, inBase } = deskTeam({ method: 'squash', config: { conflicts: 'deny' } });
  const ann = await begin('ann', 'A', { 'src/text': text({ 2: 'a' }) });
  const bob = await begin('bob', 'B', { 'src/text': text({ 2: 'b' }) }, ann.branch);
  await finish(ann);
  assert.equal([repo.json('conflicts').conflicts, bob.json('handoff').review.notices], [[], []]);
  assert.equal([land().code, inBase('src/text')], [0, text({ 2: 'b' })]);
});

test.run();
