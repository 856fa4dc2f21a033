import { readdirSync, readFileSync, rmSync, statSync, utimesSync } from 'node:fs';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { closeSessions, connect } from '../support/mcp.js';
import { ok, PROGRAM, refused } from '../support/sandbox.js';
import { FILE, lines, mail, squash, team } from '../support/work.js';

const pairs = (shell) => shell.json('conflicts').conflicts.map(({ branches, paths }) => [...branches, ...paths]);
const edit = (agent, changes, file = FILE) => agent.commit({ [file]: lines(changes) });

test('edits far apart are no conflict; uncommitted, untracked and handed-off ones are, and `--diff` shows both sides', () => {
  const { repo, a, b } = team();
  ok(edit(a, { 2: 'from backend' }));
  b.write({ [FILE]: lines({ 28: 'far away' }) });
  assert.equal(pairs(repo), []);
  b.write({ [FILE]: lines({ 2: 'from frontend' }), 'shared/new.txt': 'b\n' });
  a.write({ 'shared/new.txt': 'a\n' });
  assert.equal(pairs(repo), [['agent/backend', 'agent/frontend', FILE, 'shared/new.txt']]);
  assert.match(
    ok(b.cli('conflicts', '--diff')).stdout,
    /\(backend\) conflicts with .*\+from backend.*\+from frontend/s,
  );
  ok(a.cli('handoff'));
  ok(repo.git('worktree', 'remove', '--force', a.cwd));
  assert.equal(pairs(repo), [['agent/frontend', 'agent/backend', FILE]]);
});

test('looking changes no index and takes no lock, and a worktree that cannot be read is unknown', () => {
  const { repo, a, b } = team();
  a.stage({ [FILE]: lines({ 2: 'a' }) }).write({ 'shared/new.txt': 'a\n' });
  b.write({ [FILE]: lines({ 2: 'b' }) });
  utimesSync(a.path('shared/other.txt'), 1, 1);
  const gitDir = repo.path('.git/worktrees/backend');
  repo.write({ [`${gitDir}/index.lock`]: 'held' });
  const state = () => [
    readdirSync(gitDir),
    readFileSync(`${gitDir}/index`),
    statSync(`${gitDir}/index`).mtimeMs,
    repo.out('for-each-ref'),
  ];
  const before = state();
  assert.is(pairs(repo).length, 1);
  assert.equal(state(), before);
  repo.write({ [`${gitDir}/index`]: 'damaged' });
  rmSync(b.cwd, { recursive: true });
  assert.equal(
    repo.json('conflicts').unknown.map(({ branch }) => branch),
    ['agent/backend', 'agent/frontend'],
  );
  assert.match(ok(repo.cli('conflicts')).stdout, /^No conflicts in the work that could be read/);
  assert.equal(
    repo.json('status').worktrees.map(({ stage }) => stage),
    ['working', null, null],
  );
});

test('claim and can-edit name an unlanded change once for each state, and their command builds on it', () => {
  const { a, b } = team();
  ok(edit(a, { 3: 'a', 4: 'a' }));
  const said = /has an unlanded change by `backend` on `agent\/backend` \(lines 3-4\).*sync --on agent\/backend`/;
  assert.match(ok(b.cli('claim', FILE)).stderr, said);
  assert.is(ok(b.cli('can-edit', FILE)).all, '');
  a.write({ [FILE]: lines({ 3: 'a', 4: 'a', 20: 'a' }) });
  assert.match(b.json('can-edit', FILE).warnings[0], '(lines 3-4, 20)');
  a.write({ [FILE]: lines({ 3: 'a', 4: 'a' }) });
  ok(b.cli('sync', '--on', 'agent/backend'));
  assert.is(ok(edit(b, { 3: 'b', 4: 'a' })).all, '');
  assert.equal(pairs(b), []);
});

test('an edit tool is told before it writes, and goes ahead', () => {
  const { a, b } = team();
  a.write({ [FILE]: lines({ 3: 'a' }) });
  const payload = {
    hook_event_name: 'PreToolUse',
    cwd: b.cwd,
    tool_name: 'Edit',
    tool_input: { file_path: b.path(FILE) },
  };
  const ask = () =>
    ok(b.run(process.execPath, [PROGRAM, 'guard', 'claude'], { input: JSON.stringify(payload) })).stdout;
  const { permissionDecision, additionalContext } = JSON.parse(ask()).hookSpecificOutput;
  assert.is.not(permissionDecision, 'deny');
  assert.match(additionalContext, 'an uncommitted change by `backend` on `agent/backend` (line 3)');
  assert.is(ask(), '');
});

test('a commit that makes a new conflict warns, and the other side gets one message', () => {
  const { a, b } = team();
  assert.is(ok(edit(b, { 28: 'b' })).all, '');
  assert.is(ok(edit(a, { 2: 'a' })).all, '');
  const warned = ok(edit(b, { 2: 'b', 28: 'b' })).stderr;
  assert.match(
    warned,
    /`shared\/list.txt` conflicts with .*`backend` on `agent\/backend` \(line 2\) \[conflicts-with-unlanded\]/,
  );
  assert.is(ok(edit(b, { 2: 'b again', 28: 'b' })).all, '');
  const [message, ...more] = mail(a);
  assert.match(message, '`shared/list.txt`: an unlanded change by `frontend` on `agent/frontend` (lines 2, 28)');
  assert.equal([...more, ...mail(b)], []);
});

test('a file written after the last look is seen, and `conflicts: off` looks at nothing', async () => {
  const { repo, a, b } = team();
  await new Promise((resolve) => setTimeout(resolve, 2100));
  assert.equal(pairs(repo), []);
  a.write({ [FILE]: lines({ 2: 'a' }), 'shared/other.txt': lines({ 2: 'a' }) });
  assert.match(ok(edit(b, { 2: 'b' })).stderr, 'an uncommitted change by `backend`');
  repo.write({ '.comunicaterc': 'open: [shared]\nconflicts: off\n' });
  ok(repo.cli('apply'));
  assert.not.match(ok(edit(b, { 2: 'b' }, 'shared/other.txt')).all, 'conflicts');
});

test('under `deny` the remedy leads to a commit, and two agents never wait for each other', () => {
  const { a, b } = team({ config: { conflicts: 'deny' } });
  ok(edit(a, { 2: 'a' }));
  ok(edit(b, { 2: 'b' }, 'shared/other.txt'));
  refused(edit(b, { 2: 'b' }), 'conflicts-with-unlanded', 'sync --on agent/backend');
  refused(edit(b, { 2: 'b' }), 'conflicts-with-unlanded');
  assert.is(mail(a).length, 1);
  assert.match(ok(edit(a, { 2: 'a' }, 'shared/other.txt')).stderr, 'warning');
  ok(a.git('reset', '-q', '--hard', 'HEAD~'));
  const stopped = b.cli('sync', '--on', 'agent/backend', '--json');
  assert.equal([stopped.code, JSON.parse(stopped.stdout).conflicts], [1, [FILE]]);
  assert.match(b.read(FILE), /<<<<<<< .*\nb\n=======\na\n>>>>>>>/);
  assert.is(ok(edit(b, { 2: 'a and b' })).all, '');
});

test('under `deny`, work that is uncommitted, a day old or of a removed agent only warns, and so it does for a person', () => {
  const { repo, a, b } = team({ config: { conflicts: 'deny' } });
  // Within a second the same edit makes the same commit, and the person's reset forces theirs out of the base.
  let edits = 0;
  const onlyWarns = (committer) => {
    assert.match(ok(edit(committer, { 2: `other ${edits++}` })).stderr, /warning.*conflicts-with-unlanded/);
    ok(committer.git('reset', '-q', '--hard', 'HEAD~'));
  };
  a.write({ [FILE]: lines({ 2: 'a' }) });
  onlyWarns(b);
  ok(edit(a.with({ GIT_COMMITTER_DATE: new Date(Date.now() - 25 * 3600_000).toISOString() }), { 2: 'a' }));
  onlyWarns(b);
  ok(edit(a, { 2: 'a', 9: 'a' }));
  onlyWarns(repo);
  ok(repo.cli('remove-agent', 'backend'));
  onlyWarns(b);
});

for (const remote of [false, true]) {
  test(`a person's hotfix is one message to the agent under whom the base moved (${remote ? 'a' : 'no'} remote)`, () => {
    const { repo, a, b } = team({ remote });
    ok(edit(a, { 2: 'a' }));
    ok(edit(b, { 28: 'b' }));
    ok(edit(repo, { 2: 'hotfix' }));
    if (remote) ok(repo.git('push', '-q'));
    assert.equal([mail(a).length, mail(b).length, mail(a).length], [1, 0, 0]);
    assert.equal(pairs(repo), [['agent/backend', remote ? 'origin/main' : 'main', FILE]]);
    assert.match(
      ok(a.cli('handoff')).stderr,
      /conflicts with `.*main` in shared\/list.txt.*\[merge-conflict\].* sync`/,
    );
    assert.match(
      b.json('can-edit', FILE).warnings.at(-1),
      /a change by `Tester` in `.*main` that this branch lacks \(line 2\).* sync`/,
    );
  });
}

test('a fetch that moves the base is told, and under `deny` the handoff is refused until it is synced', () => {
  const { repo, a } = team({ remote: true, config: { conflicts: 'deny' } });
  ok(edit(a, { 2: 'a' }));
  ok(repo.git('clone', '-q', '../origin.git', '../colleague'));
  ok(edit(repo.in('../colleague'), { 2: 'colleague' }));
  ok(repo.in('../colleague').git('push', '-q'));
  assert.equal(mail(a), []);
  ok(repo.git('fetch', '-q'));
  assert.match(mail(a).join(), /the base, which has moved:\n`shared\/list.txt`.*line 2.*\n.*comunicate sync/);
  refused(a.cli('handoff'), 'merge-conflict', ' sync ');
});

test('work that was squashed into the base conflicts with nothing that comes after it', () => {
  const { repo, a, b } = team();
  ok(edit(a, { 2: 'first' }));
  ok(edit(a, { 2: 'second' }));
  squash(repo, 'agent/backend');
  ok(b.cli('sync'));
  assert.is(ok(edit(b, { 2: 'third' })).all, '');
  squash(repo, 'agent/frontend');
  assert.equal([pairs(repo), mail(a)], [[], []]);
  assert.equal(
    repo.json('status').worktrees.map(({ stage }) => stage),
    ['working', 'landed', 'landed'],
  );
});

for (const shared of [false, true]) {
  test(`a claim over its owner's uncommitted edits warns, and the owner commits those alone (${shared ? 'one checkout' : 'worktrees'})`, () => {
    const { repo, ...own } = team();
    const [a, b] = shared ? [repo.as('backend'), repo.as('frontend')] : [own.a, own.b];
    const file = 'src/api/user.txt';
    a.write({ [file]: lines({ 2: 'before' }) });
    assert.match(
      ok(b.cli('claim', 'src/api')).stderr,
      /`src\/api\/user.txt` has uncommitted edits .*`backend`.* can still commit/,
    );
    refused(edit(a, { 2: 'before', 9: 'after' }, file), 'claimed-by-other');
    ok(edit(a, { 2: 'before' }, file));
    refused(edit(a, { 2: 'later' }, file), 'claimed-by-other');
  });
}

test('under `deny` a base in doubt refuses an agent, and by default it stops nobody', () => {
  const { repo, a } = team({ remote: true });
  ok(repo.git('push', '-q', 'origin', 'main:develop'));
  assert.match(repo.cli('conflicts').stderr, 'the base may be');
  assert.is(repo.json('status').worktrees[1].stage, null);
  ok(repo.git('config', 'some.setting', 'changed'));
  ok(edit(a, { 2: 'a' }));
  ok(repo.write({ '.comunicaterc': 'open: [shared]\nconflicts: deny\n' }).cli('apply'));
  const { code, stderr } = edit(a, { 3: 'a' });
  assert.is.not(code, 0);
  assert.match(stderr, 'the base may be `origin/main` or `origin/develop`');
});

test('the MCP tools give the same answers', async () => {
  const { a, b } = team();
  ok(edit(a, { 2: 'a' }));
  const server = await connect(b);
  assert.match((await server.call('start_task', { task: 'Form' })).branch, 'agent/frontend-t1-form');
  assert.match((await server.call('claim_file', { filePath: FILE })).warnings[0], '`backend` on `agent/backend`');
  b.write({ [FILE]: lines({ 2: 'b' }) });
  assert.equal((await server.call('get_conflicts', {})).conflicts[0].paths, [FILE]);
  assert.is((await server.call('get_briefing', {})).worktrees[0].conflicts[0].with, 'agent/backend');
  assert.equal((await server.call('sync_branch', { on: 'agent/backend' })).conflicts, [FILE]);
});

test.after(closeSessions);
test.run();
