import { rmSync } from 'node:fs';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { ok, refused } from '../support/sandbox.js';
import { FILE, lines, mail, squash, team } from '../support/work.js';

const edit = (agent, changes, file = FILE) => ok(agent.commit({ [file]: lines(changes) }));
const ahead = (agent, base = 'main') => Number(agent.out('rev-list', '--count', `${base}..HEAD`));
const stateOf = (agent) => [
  agent.out('rev-parse', 'HEAD'),
  agent.out('diff'),
  agent.out('diff', '--cached'),
  agent.out('status', '--short'),
];

function stopped(agent) {
  const { code, stdout } = agent.cli('sync', '--json');
  assert.is(code, 1, stdout);
  return JSON.parse(stdout);
}

const LANDINGS = {
  merge: (repo, commit) => ok(repo.git('merge', '-q', '--no-ff', '--no-edit', commit)),
  rebase: (repo, commit) => ok(repo.git('cherry-pick', `..${commit}`)),
  squash,
};

for (const [method, land] of Object.entries(LANDINGS)) {
  test(`sync fetches, drops what landed by ${method}, and keeps the rest trusted and its author's`, () => {
    const { repo, a } = team({ remote: true });
    ok(repo.git('clone', '-q', '../origin.git', '../server'));
    const server = repo.in('../server');
    edit(a, { 2: 'first' });
    edit(a, { 2: 'second' });
    ok(server.git('fetch', '-q', repo.cwd, 'agent/backend:topic'));
    edit(server, { 9: 'meanwhile' }, 'shared/other.txt');
    land(server, 'topic');
    edit(server, { 2: 'changed again since' });
    ok(server.git('push', '-q'));
    ok(
      a
        .stage({ [FILE]: lines({ 2: 'second', 28: 'next' }) })
        .git('commit', '-q', '--author', 'Zoë <z@example.com>', '-m', 'Next\n\nWhy.'),
    );
    const { branch, base, conflicts } = a.json('sync');
    assert.equal([branch, base, conflicts, ahead(a, 'origin/main')], ['agent/backend', 'origin/main', [], 1]);
    assert.is(a.read(FILE), lines({ 2: 'changed again since', 28: 'next' }));
    assert.is(a.out('log', '-1', '--format=%an %B'), 'Zoë Next\n\nWhy.');
    assert.is(a.out('status', '--short'), '');
    ok(repo.as('devops').git('push', '-q', 'origin', 'agent/backend'));
  });
}

test('staged, unstaged and new files are kept as they were, also in a file that the base changed, with no stash', () => {
  const { repo, a } = team();
  edit(a, { 2: 'a' }, 'shared/other.txt');
  edit(repo, { 2: 'base' });
  a.stage({ [FILE]: lines({ 15: 'staged' }) }).write({
    [FILE]: lines({ 15: 'staged', 28: 'unstaged' }),
    'notes.txt': 'new\n',
  });
  assert.is(a.json('sync').moved, true);
  assert.is(a.read(FILE), lines({ 2: 'base', 15: 'staged', 28: 'unstaged' }));
  assert.is(`${a.out('show', `:${FILE}`)}\n`, lines({ 2: 'base', 15: 'staged' }));
  assert.equal([a.out('status', '--short'), a.out('stash', 'list'), ahead(a)], [`MM ${FILE}\n?? notes.txt`, '', 1]);
});

test('uncommitted edits that conflict, or an ignored file in the way, stop it before anything changes', () => {
  const { repo, a } = team();
  edit(repo, { 2: 'base' });
  a.write({ [FILE]: lines({ 2: 'a' }) });
  const before = stateOf(a);
  const { conflicts, next, back } = stopped(a);
  assert.equal([conflicts, back, stateOf(a)], [[FILE], undefined, before]);
  assert.match(next, 'commit your edits');
  ok(a.git('restore', FILE));
  ok(repo.commit({ '.env': 'theirs\n' }));
  repo.write({ '.git/info/exclude': '.env\n' });
  assert.match(a.write({ '.env': 'mine\n' }).cli('sync').stderr, 'the ignored file `.env` would be overwritten');
  assert.is(a.read('.env'), 'mine\n');
});

test('an ignored folder where a file arrives, or a branch that cannot be moved, leaves all as it was', () => {
  const { repo, a } = team();
  ok(repo.commit({ out: 'a file now\n', [FILE]: lines({ 2: 'base' }) }));
  repo.write({ '.git/info/exclude': '*.log\n', '.git/refs/heads/agent/backend.lock': '' });
  a.stage({ [FILE]: lines({ 28: 'staged' }) }).write({ 'out/only.log': 'mine\n' });
  const before = stateOf(a);
  assert.match(a.cli('sync').stderr, 'the ignored file `out/only.log` would be overwritten');
  rmSync(a.path('out'), { recursive: true });
  assert.match(a.cli('sync').stderr, 'backend.lock');
  assert.equal(stateOf(a), before);
});

test("a conflict leaves git's usual state, names the other side, shows in status, and the printed ways work", () => {
  const { repo, a, b } = team();
  edit(a, { 2: 'a' });
  edit(b, { 2: 'b' });
  ok(repo.git('merge', '-q', 'agent/frontend'));
  const before = stateOf(a);
  ok(a.run('sh', ['-c', stopped(a).back]));
  assert.equal(stateOf(a), before);
  refused(a.cli('sync'), 'merge-conflict', `${FILE}  changed by frontend in `);
  const row = repo.json('status').worktrees.find(({ agentId }) => agentId === 'backend');
  assert.equal(
    [row.branch, row.operation, row.conflicts[0]],
    ['agent/backend', 'rebase', { with: 'main', paths: [FILE] }],
  );
  assert.match(ok(repo.cli('status')).stdout, /backend +dev +in a rebase/);
  const { next } = stopped(a);
  ok(a.write({ [FILE]: lines({ 2: 'both' }) }).run('sh', ['-c', next]));
  assert.equal([ahead(a), a.json('sync').moved, repo.json('conflicts').conflicts], [1, false, []]);
});

test('a commit that went around the guard is no more trusted after a sync', () => {
  const { repo, a } = team({ remote: true });
  a.stage({ 'outside.txt': 'x\n' });
  ok(a.git('reset', '-q', '--soft', a.out('commit-tree', '-p', 'HEAD', '-m', 'Around', a.out('write-tree'))));
  edit(repo, { 2: 'base' });
  ok(repo.git('push', '-q'));
  ok(a.cli('sync'));
  refused(repo.as('devops').git('push', 'origin', 'agent/backend'), 'unguarded-commit', 'outside.txt');
});

test("a branch that holds another's unlanded commits is merged, so that they are not copied", () => {
  const { repo, a, b } = team();
  edit(a, { 2: 'a' });
  ok(b.cli('sync', '--on', 'agent/backend'));
  edit(b, { 2: 'b' });
  edit(repo, { 2: 'base' }, 'shared/other.txt');
  ok(b.cli('sync'));
  for (const branch of ['agent/backend', 'main']) ok(b.git('merge-base', '--is-ancestor', branch, 'HEAD'));
});

test('start gives each task a fresh branch, and the task follows its handoff into the base', () => {
  const { repo, a } = team({ remote: true });
  const { task, branch } = a.json('start', 'Page the Café list');
  assert.equal([task.id, task.status, branch], ['T1', 'in_progress', 'agent/backend-t1-page-the-cafe-list']);
  edit(a, { 2: 'a' });
  const stage = () => ['status', 'stage'].map((key) => repo.json('task', 'show', 'T1').task[key]);
  assert.equal(stage(), ['in_progress', 'working']);
  assert.match(a.write({ [FILE]: 'more\n' }).cli('start', 'Next').stderr, 'commit them first');
  ok(a.git('restore', FILE));
  assert.is(a.json('handoff').handoff.taskId, 'T1');
  assert.equal(stage(), ['in_progress', 'handed-off']);
  assert.equal([a.json('start', 'Next').from, ahead(a)], ['origin/main', 0]);
  ok(repo.as('devops').cli('ship', '--no-pr'));
  assert.equal(stage(), ['in_progress', 'shipped']);
  mail(a);
  squash(repo, branch);
  assert.equal(stage(), ['done', 'landed']);
  assert.equal(
    mail(a).map((text) => /has landed in origin\/main, and T1 is done/.test(text)),
    [true],
  );
});

test('a task starts from the unlanded work that it depends on, and the message names that branch', () => {
  const { repo, a, b } = team();
  ok(repo.cli('task', 'create', 'Schema', '--assignee', 'backend'));
  ok(repo.cli('task', 'create', 'Form', '--assignee', 'frontend', '--depends-on', 'T1'));
  const { branch } = a.json('start', 'T1');
  edit(a, { 2: 'a' });
  refused(b.cli('start', 'T2'), 'task-blocked');
  refused(b.cli('start', 'T1'), 'task-taken');
  assert.is(b.out('branch', '--show-current'), 'agent/frontend');
  ok(a.cli('handoff'));
  assert.match(mail(b).at(-1), `T2 (Form) can start, from the branch \`${branch}\``);
  assert.is(b.json('start', 'T2').from, branch);
  assert.is(b.out('rev-parse', 'HEAD'), a.out('rev-parse', 'HEAD'));
  assert.is(b.json('start', 'Form').task.id, 'T2');
  assert.match(b.cli('start', 'T99').stderr, 'there is no task `T99`');
  assert.match(b.cli('start', 'Else', '--on', 'nowhere').stderr, '`--on`: there is no branch');
});

test("in a shared checkout, start does not take a teammate's edits to a new branch", () => {
  const { repo } = team();
  repo.write({ 'src/api/user.txt': 'edited\n' });
  assert.match(repo.as('frontend').cli('start', 'Mine').stderr, "may be another's");
  ok(repo.as('backend').cli('start', 'Mine'));
  assert.is(repo.read('src/api/user.txt'), 'edited\n');
});

test.run();
