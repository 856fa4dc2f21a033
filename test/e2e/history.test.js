// Merges, rebases and picks: what they carry over is not the agent's change, and what they make can be pushed.
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { guarded, NO_HOOKS, ok, refused } from '../support/sandbox.js';

const LINES = 'one\ntwo\nthree\nfour\nfive\nsix\nseven\neight\n';
const repo = guarded({
  remote: true,
  files: { 'shared.txt': LINES, 'other.txt': 'x\n' },
  config: { protected: ['ci.yml'] },
});
const [backend, frontend, devops] = ['backend', 'frontend', 'devops'].map((id) => repo.as(id));
let serial = 0;

function branch(who, commits, from = 'main') {
  const name = `b${++serial}`;
  ok(repo.git('checkout', '-q', '-b', name, from));
  for (const files of commits) ok(who.commit(files));
  return name;
}

function unguardedBranch(files) {
  const name = branch(repo, []);
  ok(repo.stage(files).git(...NO_HOOKS, 'commit', '-qm', 'around the guard'));
  return name;
}

const push = () => devops.git('push', '-q', 'origin', `HEAD:refs/heads/p${++serial}`);
const theirs = branch(frontend, [{ 'src/web/a.js': '1' }, { 'src/web/b.js': '2' }]);
const mine = branch(backend, [{ 'src/api/a.js': '1' }, { 'src/api/b.js': '2' }]);
const left = branch(repo, [{ 'shared.txt': LINES.replace('one', 'left') }]);
const right = branch(repo, [{ 'shared.txt': LINES.replace('one', 'right') }]);
const at = (start) => branch(repo, [], start);

test.after.each(() => {
  for (const operation of ['rebase', 'merge', 'cherry-pick', 'am']) repo.git(operation, '--abort');
  ok(repo.git('reset', '-q', '--hard'));
});

const CARRYING = {
  merge: ['merge', '--no-edit', theirs],
  'merge --no-verify': ['merge', '--no-verify', '--no-edit', theirs],
  'an octopus merge': ['merge', '--no-edit', theirs, left],
  rebase: ['rebase', theirs],
  'rebase --apply': ['rebase', '--apply', theirs],
  'cherry-pick': ['cherry-pick', `main..${theirs}`],
};
for (const [name, command] of Object.entries(CARRYING)) {
  test(`${name} over a colleague's work passes, and can be pushed`, () => {
    at(mine);
    ok(backend.git(...command));
    assert.is(repo.read('src/web/b.js'), '2');
    ok(push());
  });
}

test("rebasing a colleague's commits passes, even while the colleague holds a claim", () => {
  ok(frontend.cli('claim', 'src/web'));
  for (const flags of [[], ['--apply']]) {
    at(theirs);
    ok(backend.git('rebase', ...flags, mine));
    ok(push());
  }
  ok(frontend.cli('release'));
});

test('squashing and rewording in a rebase carry trusted work over', () => {
  for (const command of ['fixup', 'squash', 'reword']) {
    at(theirs);
    const editor = `node -e "f=process.argv[1];fs.writeFileSync(f,fs.readFileSync(f,'utf8').replace('\\npick','\\n${command}'))"`;
    ok(backend.with({ GIT_SEQUENCE_EDITOR: editor }).git('rebase', '-i', mine));
    ok(push());
  }
});

test('an edit slipped into a merge is refused, and only it', () => {
  at(mine);
  ok(backend.git('merge', '--no-commit', theirs));
  const { all } = refused(backend.commit({ 'other.txt': 'slipped' }), 'unclaimed-file', 'other.txt', '1 file');
  assert.not.match(all, 'src/web');
  refused(backend.git('commit', '-qnm', 'x'), 'unclaimed-file', 'other.txt');
});

test("dropping the other side's work in a merge is the agent's change", () => {
  at(mine);
  refused(backend.git('merge', '--no-edit', '-s', 'ours', theirs), 'unclaimed-file', 'src/web/a.js');
});

const CONFLICTING = {
  merge: [
    ['merge', right],
    ['commit', '--no-edit'],
  ],
  rebase: [
    ['rebase', right],
    ['rebase', '--continue'],
  ],
  'rebase --apply': [
    ['rebase', '--apply', right],
    ['rebase', '--continue'],
  ],
  'cherry-pick': [
    ['cherry-pick', right],
    ['cherry-pick', '--continue'],
  ],
};
for (const [name, [begin, finish]] of Object.entries(CONFLICTING)) {
  test(`${name}: a conflict needs no claim, but an edit beside it does`, () => {
    at(left);
    assert.is(backend.git(...begin).code, 1);
    backend.stage({ 'shared.txt': 'resolved\n', 'other.txt': 'slipped' });
    assert.not.match(refused(backend.git(...finish), 'unclaimed-file', 'other.txt').all, /shared.txt.*unclaimed/);
    ok(repo.git('checkout', 'HEAD', '--', 'other.txt'));
    ok(backend.git(...finish));
    ok(push());
  });
}

test('resolving a protected file is refused', () => {
  const other = branch(repo, [{ 'ci.yml': 'a' }]);
  branch(repo, [{ 'ci.yml': 'b' }]);
  assert.is(backend.git('merge', other).code, 1);
  refused(backend.commit({ 'ci.yml': 'b' }), 'protected-path', 'ci.yml');
});

test('at an `edit` stop, a new change is the agent’s own', () => {
  at(left);
  const editor = `node -e "f=process.argv[1];fs.writeFileSync(f,fs.readFileSync(f,'utf8').replace('pick','edit'))"`;
  ok(backend.with({ GIT_SEQUENCE_EDITOR: editor }).git('rebase', '-i', mine));
  refused(backend.commit({ 'shared.txt': 'mine' }, '--amend'), 'unclaimed-file', 'shared.txt');
});

test("a revert, a squash and `git am` are the agent's own", () => {
  at(theirs);
  refused(backend.git('revert', '--no-edit', 'HEAD'), 'unclaimed-file', 'src/web/b.js');
  ok(repo.git('reset', '-q', '--hard'));
  at(mine);
  ok(backend.git('merge', '--squash', theirs));
  refused(backend.git('commit', '-qm', 'x'), 'unclaimed-file', 'src/web/a.js');
  ok(repo.git('reset', '-q', '--hard'));
  const patch = repo.git('format-patch', '--stdout', `main..${theirs}`).stdout;
  refused(backend.run('git', ['am'], { input: patch }), 'unclaimed-file', 'src/web/a.js');
  ok(repo.git('am', '--abort'));
  ok(frontend.run('git', ['am'], { input: patch }));
  ok(push());
});

test('a commit that never passed the guard is not carried over for free', () => {
  const rogue = unguardedBranch({ 'other.txt': 'rogue' });
  for (const command of ['merge', 'cherry-pick']) {
    at(mine);
    refused(backend.git(command, '--no-edit', rogue), 'unclaimed-file', 'other.txt');
    ok(repo.git('reset', '-q', '--hard'));
  }
  at(rogue);
  refused(backend.git('rebase', mine), 'unclaimed-file', 'other.txt');
});

test('the last net names an unguarded commit until a person approves it', () => {
  unguardedBranch({ 'other.txt': 'rogue again' });
  const rogue = repo.out('rev-parse', '--short=12', 'HEAD');
  ok(backend.commit({ 'src/api/c.js': 'on top' }));
  const { all } = refused(push(), 'unguarded-commit', rogue, 'other.txt');
  assert.is(all.match(/\[unguarded-commit\]/g).length, 1);
  ok(repo.git('tag', '-a', '-m', 'x', 'rogue-tag'));
  refused(devops.git('push', 'origin', 'rogue-tag'), 'unguarded-commit');
  refused(devops.cli('approve', rogue), 'admin-only');
  ok(repo.cli('install-hooks'));
  refused(push(), 'unguarded-commit');
  assert.is(repo.cli('approve', 'no-such-thing').code, 2);
  assert.equal(repo.json('approve', 'main..HEAD').approved, [repo.out('rev-parse', rogue)]);
  ok(push());
});

test("an agent's amend does not launder an unguarded commit, but a person's does", () => {
  unguardedBranch({ 'other.txt': 'amended' });
  ok(backend.commit({ 'src/api/d.js': 'x' }, '--amend'));
  ok(backend.commit({ 'src/api/e.js': 'x' }, '--amend'));
  refused(push(), 'unguarded-commit', 'other.txt');
  ok(repo.git('commit', '-q', '--amend', '-m', 'checked'));
  ok(push());
});

test("people's commits, amends, rebases and merges never trip the last net", () => {
  branch(repo, [{ 'p.txt': '1' }]);
  ok(repo.commit({ 'p.txt': '2' }, '--no-verify'));
  ok(repo.commit({ 'p.txt': '3' }, '--amend'));
  ok(repo.git('merge', '--no-edit', theirs));
  ok(repo.git('revert', '--no-edit', 'HEAD^'));
  ok(repo.git('rebase', '--rebase-merges', mine));
  ok(backend.commit({ 'src/api/f.js': 'x' }, '--amend'));
  ok(push());
});

test('commits from before the install and from a known remote are trusted; from a new remote only after `apply`', () => {
  const own = guarded({ remote: true, hooks: false });
  ok(own.commit({ 'early.txt': 'x' }));
  ok(own.cli('install-hooks'));
  ok(own.git('clone', '-q', '../origin.git', '../elsewhere'));
  const elsewhere = own.in('../elsewhere');
  ok(elsewhere.commit({ 'theirs.txt': 'x' }));
  ok(elsewhere.git('push', '-q'));
  ok(own.as('backend').git('pull', '-q', '--no-rebase', '--no-edit'));
  ok(own.as('devops').git('push', '-q'));

  ok(elsewhere.commit({ 'fork.txt': 'x' }));
  ok(own.git('remote', 'add', '-f', 'fork', elsewhere.cwd));
  refused(own.as('backend').git('merge', '--no-edit', 'fork/main'), 'unclaimed-file', 'fork.txt');
  ok(own.cli('apply'));
  ok(own.as('backend').git('commit', '--no-edit'));
});

test.run();
