// What stays trusted, and what stays refused, when refs move, objects go and operations are left half done.
import { rmSync, symlinkSync } from 'node:fs';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { guarded, ok, refused } from '../support/sandbox.js';

const remedies = ({ stderr }) =>
  stderr
    .split('\n')
    .filter((line) => line.startsWith('    '))
    .join('\n');
const push = (repo, target = 'main') => repo.as('devops').git('push', '-q', 'origin', `HEAD:refs/heads/${target}`);

function collect(repo) {
  rmSync(repo.path('.git/ORIG_HEAD'), { force: true });
  ok(repo.git('reflog', 'expire', '--expire=now', '--all'));
  ok(repo.git('gc', '-q', '--prune=now'));
}

/** A commit from another clone, on a branch of the remote. */
function publish(repo, branch, files) {
  const folder = `../clone-${branch}-${Object.keys(files)[0]}`;
  ok(repo.git('clone', '-q', '../origin.git', folder));
  ok(repo.in(folder).commit(files));
  ok(repo.in(folder).git('push', '-q', 'origin', `HEAD:${branch}`));
}

/** `main` and the checked-out `topic` both change the files. */
function diverged(onMain, onTopic) {
  const repo = guarded({ config: { protected: ['ci.yml'] } });
  ok(repo.git('branch', 'topic'));
  ok(repo.commit(onMain));
  ok(repo.git('checkout', '-q', 'topic'));
  ok(repo.commit(onTopic));
  return repo;
}

test('a stopped rebase frees its conflicted file only until that step is made, or the rebase is left', () => {
  const backend = diverged({ w: 'main' }, { w: 'topic' }).as('backend');
  assert.is(backend.git('rebase', 'main').code, 1);
  ok(backend.git('reset', '-q'));
  ok(backend.commit({ w: 'resolved' }));
  refused(backend.commit({ w: 'more' }), 'unclaimed-file');
  ok(backend.git('rebase', '--abort'));
  assert.is(backend.git('rebase', 'main').code, 1);
  ok(backend.git('checkout', '-qf', 'main'));
  refused(backend.commit({ w: 'left it' }), 'unclaimed-file');
});

test('after `git gc` an amended unguarded commit is still refused, and honest amends still pass', () => {
  const repo = guarded({ remote: true, hooks: false });
  for (const text of ['1', '2']) ok(repo.commit({ early: text }));
  ok(repo.cli('install-hooks'));
  const amend = (text) => ok(repo.as('backend').commit({ 'src/api/a': text }, '--amend'));
  amend('1');
  ok(repo.as('backend').commit({ 'src/api/a': '2' }));
  amend('3');
  amend('4');
  collect(repo);
  ok(push(repo));

  const tree = repo.stage({ rogue: 'x' }).out('write-tree');
  ok(repo.git('update-ref', 'HEAD', repo.out('commit-tree', '-p', 'HEAD', '-m', 'x', tree)));
  amend('5');
  collect(repo);
  refused(push(repo), 'unguarded-commit', 'rogue');
});

test("a commit is decided while another git holds the index's lock", () => {
  const repo = guarded().stage({ 'src/api/a': 'x' }).write({ '.git/index.lock': '' });
  refused(repo.as('frontend').git('hook', 'run', 'pre-commit'), 'unclaimed-file');
  assert.is(ok(repo.as('backend').git('hook', 'run', 'pre-commit')).all, '');
});

test("a remote's commits stay trusted when its branch is deleted, rewritten or never tracked", () => {
  const repo = guarded({ remote: true });
  const backend = repo.as('backend');
  for (const branch of ['forward', 'merged', 'rewritten']) publish(repo, branch, { [branch]: 'x' });
  ok(repo.git('fetch', '-q'));
  ok(backend.git('merge', 'origin/forward'));
  ok(repo.as('devops').git('push', '-q', 'origin', ':forward'));
  ok(backend.git('merge', '--no-edit', 'origin/merged'));
  const dropped = repo.out('rev-parse', 'origin/rewritten');
  ok(repo.git('-C', '../origin.git', 'branch', '-D', 'merged'));
  ok(repo.git('-C', '../origin.git', 'branch', '-f', 'rewritten', 'main'));
  ok(repo.git('fetch', '-q', '--prune'));
  ok(backend.git('cherry-pick', dropped));

  publish(repo, 'untracked', { untracked: 'x' });
  ok(repo.git('config', '--unset', 'remote.origin.fetch'));
  assert.match(repo.cli('doctor').all, 'no tracking branches');
  ok(backend.git('pull', '-q', '--no-rebase', '--no-edit', 'origin', 'untracked'));
  rmSync(repo.path('.git/FETCH_HEAD'));
  ok(push(repo));
});

test('a refusal names the unguarded commit that a merge brings', () => {
  const repo = guarded();
  const rogue = repo.out('commit-tree', '-p', 'HEAD', '-m', 'x', repo.stage({ rogue: 'x' }).out('write-tree'));
  ok(repo.git('reset', '-q', '--hard'));
  refused(
    repo.as('backend').git('merge', '--no-ff', '--no-edit', rogue),
    'unclaimed-file',
    rogue.slice(0, 12),
    'approve',
  );
});

test("in a merge, leaving a file out keeps the other side's change, and a protected conflict ends the merge", () => {
  const backend = diverged({ 'ci.yml': 'main' }, { 'src/api/a': 'x' }).as('backend');
  ok(backend.git('merge', '--no-commit', 'main'));
  ok(backend.run('sh', ['-ec', remedies(refused(backend.commit({ 'ci.yml': 'slipped' }), 'protected-path'))]));
  ok(backend.git('commit', '--no-edit'));
  assert.is(backend.out('show', 'HEAD:ci.yml'), 'main');

  const stuck = diverged({ 'ci.yml': 'main' }, { 'ci.yml': 'topic' }).as('backend');
  assert.is(stuck.git('merge', 'main').code, 1);
  ok(stuck.run('sh', ['-ec', remedies(refused(stuck.commit({ 'ci.yml': 'mine' }), 'protected-path'))]));
  assert.is(stuck.out('status', '--porcelain'), '');
});

test('a claim remedy names the right path under `git -C`, and for a file that a link has replaced', () => {
  const backend = guarded({ files: { 'lib/f': 'x', 'web/w': 'x' } }).as('backend');
  rmSync(backend.path('lib'), { recursive: true });
  symlinkSync(
    backend.write({ 'src/api/lib/f': 'x', 'web/w': 'y' }).path('src/api/lib'),
    backend.path('lib'),
    'junction',
  );
  ok(backend.git('rm', '-q', '--cached', 'lib/f'));
  ok(backend.git('add', 'web'));
  ok(backend.run('sh', ['-ec', remedies(refused(backend.git('-C', 'web', 'commit', '-m', 'x'), 'unclaimed-file'))]));
  ok(backend.git('-C', 'web', 'commit', '-m', 'x'));
});

test('a merge can be picked against either parent, and notes can be pushed', () => {
  const repo = guarded({ remote: true });
  for (const branch of ['a', 'b']) {
    ok(repo.git('checkout', '-qb', branch, 'main'));
    ok(repo.commit({ [branch]: 'x' }));
  }
  ok(repo.git('merge', '--no-edit', 'a'));
  ok(repo.git('checkout', '-q', 'main'));
  for (const parent of ['2', '1']) ok(repo.as('backend').git('cherry-pick', '-m', parent, 'refs/heads/b'));
  ok(repo.git('notes', 'add', '-m', 'checked'));
  ok(repo.as('devops').git('push', '-q', 'origin', 'refs/notes/commits'));
});

test.run();
