// What an agent can leave in its worktree. Each is kept, and the worktree is clean for the next task.
import { existsSync } from 'node:fs';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { findRepository } from '../../src/git/repository.ts';
import { saveUnfinished, takeUpUnfinished } from '../../src/git/unfinished-work.ts';
import { follow } from '../support/person.js';
import { ok, repository } from '../support/sandbox.js';

const TWO_COMMITS = 'for n in 1 2; do echo $n > a; git commit -qam $n; done';
const CLASHING = `git switch -qc other; ${TWO_COMMITS}; git switch -q task; echo mine > a; git commit -qam mine`;

/** Runs the script on the branch `task`, and saves what it leaves. */
async function savedAfter(script, { repo = repository({ files: { a: 'a\n' } }), ignored = [] } = {}) {
  const base = repo.out('rev-parse', 'main');
  ok(follow(repo, `git switch -qc task; ${script}`));
  const worktree = findRepository(repo.cwd, repo.env);
  const saved = await saveUnfinished(worktree, {
    name: 'w',
    branch: 'task',
    base,
    ignored: new Set(ignored),
    stashes: [],
  });
  assert.match(repo.out('status'), /^HEAD detached at \w+\nnothing to commit/);
  assert.equal([repo.out('rev-parse', 'HEAD'), repo.out('rev-parse', 'main')], [base, base]);
  return { repo, worktree, saved };
}

const ASIDE = /^w-unfinished-\w{8}$/;
for (const [name, script, branch] of [
  ['edits on the base', 'git switch -q main; echo left > a', ASIDE],
  ['commits on another branch', 'git switch -qc fix; echo left > a; git commit -qam left', /^fix$/],
  ['commits on no branch', 'git switch -q --detach; echo left > a; git commit -qam left', ASIDE],
  ['`git am`', `${CLASHING}; git format-patch --stdout main..other | git am; echo left > a`, ASIDE],
  ['a row of picks', `${CLASHING}; git cherry-pick main..other; echo left > a`, ASIDE],
  ['a bisect', `${TWO_COMMITS}; git bisect start HEAD main; echo left > a`, ASIDE],
  ['a staged file that was edited again', 'echo staged > a; git add a; echo left > a', /^task$/],
])
  test(name, async () => {
    const { repo, saved } = await savedAfter(script);
    assert.match(saved.join(), branch);
    assert.is(repo.out('show', `${saved[0]}:a`), 'left');
  });

test('a file of the setup that the agent has committed is its work', async () => {
  const script = 'echo made > lock; git add lock; git commit -qm lock; echo left > lock';
  const { repo } = await savedAfter(script, { ignored: ['lock'] });
  assert.is(repo.out('show', 'task:lock'), 'left');
});

test('a save that is killed halfway, and made again, leaves the branch with just the work', async () => {
  const repo = repository({ files: { a: 'a\n', b: 'b\n', '.gitattributes': 'b filter=stop\n' } });
  ok(
    follow(repo, 'git switch -qc task; echo left > a; echo left > b; git config filter.stop.smudge "kill -9 \\$PPID"'),
  );
  const worktree = findRepository(repo.cwd, repo.env);
  const saving = { name: 'w', branch: 'task', base: repo.out('rev-parse', 'main'), ignored: new Set(), stashes: [] };
  await saveUnfinished(worktree, saving).then(assert.unreachable, () =>
    repo.git('config', '--unset', 'filter.stop.smudge'),
  );
  assert.is(repo.read('a'), 'a\n');
  await saveUnfinished(worktree, saving);
  ok(repo.git('switch', '-q', 'task'));
  assert.ok(takeUpUnfinished(worktree));
  assert.equal([repo.read('a'), repo.read('b'), repo.out('rev-parse', 'HEAD')], ['left\n', 'left\n', saving.base]);
});

test('work that was saved twice is all taken up', async () => {
  const { repo, worktree } = await savedAfter('echo left > a');
  await savedAfter('git switch -q task; echo left > b', { repo });
  ok(repo.git('switch', '-q', 'task'));
  assert.ok(takeUpUnfinished(worktree));
  assert.equal([repo.out('status', '--short'), repo.out('diff', 'main', 'HEAD')], ['M a\n?? b', '']);
});

test('edits in a submodule leave with the task, and come back with it', async () => {
  const [repo, library] = [repository(), repository({ files: { a: 'a\n' } })];
  ok(follow(repo, `git submodule -q add ${library.cwd} lib && git commit -qm lib`));
  const { worktree, saved } = await savedAfter('echo left > lib/a; echo new > lib/b', { repo });
  assert.equal([saved, repo.read('lib/a'), existsSync(repo.path('lib/b'))], [['task'], 'a\n', false]);
  ok(repo.git('switch', '-q', '--recurse-submodules', 'task'));
  assert.ok(takeUpUnfinished(worktree));
  assert.equal([repo.in('lib').out('status', '--short'), repo.out('diff', 'main', 'HEAD')], ['M a\n?? b', '']);
});

test.run();
