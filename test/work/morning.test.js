// docs/work.md: "Seeing, returning and reverting".
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { branches, CHECK, handOff, landingTeam, mail, through } from '../support/land.js';
import { NO_HOOKS, ok, refused } from '../support/sandbox.js';
import { lines } from '../support/work.js';

function team(options) {
  const made = landingTeam({ files: { 'src/long': lines(), 'src/gone': 'soon\n' }, ...options });
  const call = (method, ...args) => through(made.repo, (workspace) => workspace[method](...args));
  return {
    ...made,
    call,
    task: async (id) => (await call('listTasks', { id })).tasks[0],
    changed: async (id) => (await call('diffTask', id)).files.map(({ path }) => path),
    needs: async (kind) => (await call('needsYou')).filter((need) => need.kind === kind),
  };
}

test("a task's diff is its own change at each stage, without the work under it or the base's", async () => {
  const { repo, work, land, call, changed } = team();
  await work('bob', 'under', { 'src/under': '\n' });
  await work('cy', 'other', { 'src/other': '\n' });
  const ann = repo.worktree('ann').as('ann');
  ok(ann.cli('start', 'Mine', '--on', 'under'));
  assert.match(ok(repo.cli('task', 'diff', 'T3')).stderr, 'T3 has no committed change');
  ok(ann.git('mv', 'src/long', 'src/né w'));
  ok(ann.git('rm', '-q', 'src/gone'));
  ok(ann.commit({ 'src/list.txt': 'one\ntwo\n', 'src/blob': '\0\x01' }));
  const working = await call('diffTask', 'T3');
  assert.equal(working.files, [
    { path: 'src/blob', status: 'added', isBinary: true, added: 0, removed: 0 },
    { path: 'src/gone', status: 'deleted', isBinary: false, added: 0, removed: 1 },
    { path: 'src/list.txt', status: 'changed', isBinary: false, added: 1, removed: 0 },
    { path: 'src/né w', status: 'renamed', from: 'src/long', isBinary: false, added: 0, removed: 0 },
  ]);
  assert.match(working.notices[0], `leaves out: ${repo.out('rev-parse', '--short=12', 'under')}`);

  land('other');
  ok(ann.git('merge', '-q', '--no-edit', 'origin/main'));
  await handOff(ann);
  ok(ann.commit({ 'src/later': '\n' }));
  assert.is((await call('diffTask', 'T3')).patch, working.patch);
  assert.is(land().landed.length, 2);
  assert.is(repo.json('task', 'diff', 'T3').patch, working.patch);
  assert.equal(await changed('T1'), ['src/under']);
  ok(repo.git('config', 'color.diff', 'always'));
  assert.ok(ok(ann.cli('task', 'diff', 'T3')).stdout.includes('\x1b[32mtwo'));
  assert.match(ok(repo.cli('task', 'diff', 'T3', '--stat')).stdout, '4 files changed');
});

test("a person's commit between a task's own hides none of them, and cancelled work can still be seen", async () => {
  const { repo, changed } = team();
  const ann = repo.worktree('ann').as('ann');
  ok(ann.cli('start', 'Mine'));
  ok(ann.commit({ 'src/first': '\n' }));
  const aside = repo.worktree('aside', ann.out('rev-parse', 'HEAD'));
  ok(aside.commit({ 'src/persons': '\n' }));
  ok(ann.git('merge', '-q', '--ff-only', 'aside'));
  ok(ann.commit({ 'src/second': '\n' }));
  assert.equal(await changed('T1'), ['src/first', 'src/second']);
  ok(repo.cli('task', 'update', 'T1', '--status', 'cancelled'));
  assert.ok((await changed('T1')).includes('src/first'));
});

test('queued, held and shipped work goes back with the note, and an earlier approval ends', async () => {
  const { repo, devops, work, land, call, task, needs } = team({ land: { hold: ['db'] } });
  const ann = await work('ann', 'held', { 'db/1': '\n' });
  assert.equal(branches(land().held), ['held']);
  const bob = await work('bob', 'shipped', { 'src/b': '\n' });
  ok(devops.cli('ship', 'shipped', '--no-pr'));
  const cy = await work('cy', 'queued', { 'src/c': '\n' });
  refused(ann.cli('task', 'return', 'T3', '--note', 'no'), 'admin-only');
  assert.match(repo.cli('task', 'return', 'T3').stderr, '`--note` is missing');
  for (const [at, author] of [ann, bob, cy].entries()) {
    await mail(author);
    ok(repo.cli('task', 'return', `T${at + 1}`, '--note', `Rename ${at}.`));
    const { stage, history } = await task(`T${at + 1}`);
    assert.equal([stage, history.at(-1).reason, history.at(-1).by], ['returned', 'changes-requested', '(person)']);
    assert.match((await mail(author)).join(), `[changes-requested]: it was sent back by a person: Rename ${at}.\n`);
  }
  assert.equal([await needs('held'), land().landed, await mail(devops)], [[], [], []]);
  for (const note of ['And test it', 'And test it']) await call('returnTask', 'T3', { note });
  assert.is((await mail(cy)).length, 1);

  await handOff(ann);
  await call('approve', 'T1');
  await call('returnTask', 'T1', { note: 'No, after all' });
  await handOff(ann);
  await handOff(cy);
  const { landed, held } = land();
  assert.equal([landed, held].map(branches), [['queued'], ['held']]);
  assert.match(repo.cli('task', 'return', 'T3', '--note', 'late').stderr, 'task revert T3');
});

test('a return warns of the work that builds on it', async () => {
  const { work, call } = team();
  await work('ann', 'low', { 'src/low': '\n' });
  await work('bob', 'top', { 'src/top': '\n' }, 'low');
  const { warnings } = await call('returnTask', 'T1', { note: 'Not yet' });
  assert.equal(warnings, ['`top` (T2) builds on this work, so it cannot land without it']);
});

test('a return says no to an approval, with or without a handoff or a task', async () => {
  const { repo, land, call, task, needs, inBase } = team();
  const sneak = (shell, file) => ok(shell.stage({ [file]: '\n' }).git(...NO_HOOKS, 'commit', '-qm', 'around'));
  const ann = repo.worktree('ann').as('ann');
  sneak(ann, 'src/a');
  await handOff(ann);
  assert.is(land().returned[0].reason, 'unguarded-commit');
  await mail(ann);
  await call('returnTask', 'T1', { note: 'Use the hooks' });
  assert.equal(await needs('approval'), []);
  const [, step] = /^ {2}(git .* reset .*)$/m.exec((await mail(ann)).join());
  ok(ann.run('sh', ['-c', `${step}\ngit commit -qm again`]));
  await handOff(ann);
  assert.equal([branches(land().landed), inBase('src/a')], [['ann'], '\n']);

  const devops = repo.worktree('ops').as('devops');
  for (const name of ['ops', 'T2']) {
    sneak(devops, `src/${name}`);
    refused(devops.git('push', 'origin', 'HEAD'), 'unguarded-commit');
    await mail(devops);
    await call('returnTask', name, { note: `Not ${name}` });
    assert.equal([await needs('approval'), (await mail(devops)).join().includes(`Not ${name}`)], [[], true]);
    if (name === 'ops') ok(devops.cli('start', 'Deploy'));
  }
  assert.is((await task('T2')).stage, 'working');
  assert.match(repo.cli('task', 'return', 'T2', '--note', 'again').stderr, 'no work that waits');
});

test('a commit that went around the guard is shown, even if it changes only the config', async () => {
  const { repo, changed } = team();
  const ann = repo.worktree('ann').as('ann');
  ok(ann.cli('start', 'Mine'));
  ok(ann.stage({ '.comunicaterc': '{}' }).git(...NO_HOOKS, 'commit', '-qm', 'around'));
  assert.equal(await changed('T1'), ['.comunicaterc']);
});

test('such a commit stays with the task that handed it off, when another task builds on it', async () => {
  const { repo, work, land, call, task, changed, inBase } = team();
  const ann = repo.worktree('low').as('ann');
  ok(ann.stage({ 'src/low': '\n' }).git(...NO_HOOKS, 'commit', '-qm', 'around'));
  await handOff(ann);
  const bob = await work('bob', 'top', { 'src/top': '\n' }, 'low');
  assert.equal([await changed('T2'), (await task('T2')).title], [['src/top'], 'change']);

  await call('approve', 'low');
  ok(bob.commit({ 'src/more': '\n' }));
  await handOff(bob);
  assert.equal(await changed('T2'), ['src/more', 'src/top']);
  assert.equal([branches(land().landed), inBase('src/low')], [['low', 'top'], '\n']);
});

for (const method of ['merge', 'squash']) {
  test(`with ${method}, a revert takes back each landing of a task, and nothing else`, async () => {
    const { repo, work, land, call, task, changed, inBase, runs } = team({ land: { method } });
    ok(repo.commit({ '.comunicaterc': `${repo.read('.comunicaterc')}\n` }));
    const ann = repo.worktree('ann', '--no-track', 'origin/main').as('ann');
    ok(ann.cli('start', 'Twice'));
    ok(ann.commit({ 'src/long': lines({ 1: 'first' }) }));
    ok(ann.commit({ 'test/a.test.js': 'a();\n' }));
    await handOff(ann);
    assert.equal(await changed('T1'), ['src/long', 'test/a.test.js']);
    assert.match(repo.cli('task', 'revert', 'T1').stderr, 'task return T1');
    await work('bob', 'far', { 'src/long': lines({ 30: 'far' }) });
    land();
    await call('updateTask', 'T1', { status: 'open' });
    ok(ann.cli('start', 'T1'));
    ok(ann.commit({ 'src/long': lines({ 1: 'second', 30: 'far' }) }));
    await handOff(ann);
    assert.equal(await changed('T1'), ['src/long']);
    land();
    const { patch } = await call('diffTask', 'T1');
    assert.equal(patch.match(/^[+-]\w.*/gm), ['-line 1', '+second', '+a();']);

    refused(ann.cli('task', 'revert', 'T1'), 'admin-only');
    const checkout = () => [
      repo.write({ 'src/long': 'mine\n' }).out('status', '--porcelain'),
      repo.out('rev-parse', 'HEAD'),
    ];
    const [before, checked] = [checkout(), runs().length];
    await mail(ann);
    assert.is(repo.json('task', 'revert', 'T1', '--note', 'Too slow').task.reverts.taskId, 'T1');
    assert.equal([(await call('revertTask', 'T1')).task.id, (await task('T1')).stage], ['T3', 'landed']);
    assert.is(land().landed.length, 1);
    assert.equal([checkout(), runs().length], [before, checked + 1]);
    assert.equal(['src/long', 'test/a.test.js', '.comunicaterc'].map(inBase), [
      lines({ 30: 'far' }),
      '',
      repo.read('.comunicaterc'),
    ]);
    const stages = await Promise.all(['T1', 'T2', 'T3'].map(async (id) => (await task(id)).stage));
    assert.equal(stages, ['reverted', 'landed', 'landed']);
    assert.equal(
      (await mail(ann)).map((text) => text.split('\n')[0]),
      ['T1 is not done: its work was reverted by T3: Too slow'],
    );
    assert.is((await call('diffTask', 'T1')).patch, patch);
    assert.match(repo.cli('task', 'revert', 'T1').stderr, 'reverted already');
  });
}

test('a revert that conflicts or fails is on the list with what was built on it, and goes through once that is out', async () => {
  const { repo, work, land, call, task, needs, inBase } = team({
    check: `${CHECK} && { ! test -e src/user || test -e src/lib; }`,
  });
  const listed = async (id) => (await needs('blocked-task')).find(({ taskId }) => taskId === id);
  const ann = await work('ann', 'lib', { 'src/lib': 'one\n' });
  land();
  await work('bob', 'edit', { 'src/lib': 'two\n' });
  await work('cy', 'user', { 'src/user': '\n' });
  land();
  refused(repo.cli('task', 'revert', 'T1'), 'merge-conflict', 'built on T1: T2', 'conflicts in src/lib');
  assert.match((await listed('T4')).text, 'built on T1: T2');
  assert.match((await listed('T4')).command, /task revert T1 .*task update T4 --status cancelled/);
  refused(ann.cli('start', 'T4'), 'task-taken');

  const revert = async (id) => {
    assert.ok((await call('revertTask', id)).ok);
    return land();
  };
  await revert('T2');
  assert.is((await revert('T1')).returned[0].reason, 'checks-failed');
  assert.match((await listed('T4')).text, /may need it: T3 \(change\); the revert cannot go into/);
  assert.equal([(await task('T1')).stage, inBase('src/lib')], ['landed', 'one\n']);
  await revert('T3');
  await revert('T1');
  assert.equal([(await task('T1')).stage, inBase('src/lib'), await listed('T4')], ['reverted', '', undefined]);
  assert.is(repo.out('branch', '--list', 'revert-*'), '');
});

test('work that others merged is reverted whole, and a revert that they merge counts', async () => {
  const { repo, devops, work, call, task, changed, inBase, colleague } = team();
  const ann = await work('ann', 'two', { 'src/a': '\n' });
  ok(ann.commit({ 'src/b': 'b\n' }));
  await handOff(ann);
  const other = colleague();
  const merge = (branch, script) => {
    ok(devops.cli('ship', branch, '--no-pr'));
    ok(other.run('sh', ['-c', `git fetch -q && ${script} && git push -q`]));
    ok(repo.git('fetch', '-q'));
  };
  merge('two', 'git merge -q --ff-only origin/two');
  assert.equal(await changed('T1'), ['src/a', 'src/b']);
  const { branch } = (await call('revertTask', 'T1')).task;
  merge(branch, `git merge -q --squash origin/${branch} && git commit -qm "Other words"`);
  assert.equal([(await task('T1')).stage, inBase('src/a'), inBase('src/b')], ['reverted', '', '']);
});

test.run();
