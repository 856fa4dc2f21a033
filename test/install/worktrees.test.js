import { cpSync, renameSync, rmSync } from 'node:fs';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { assertGuards, prepared } from '../support/hooks.js';
import { MARKER, ok, refused } from '../support/sandbox.js';

test('an install from any worktree guards present and future ones', () => {
  const repo = prepared();
  const [present, gone] = [repo.worktree('present'), repo.worktree('gone')];
  rmSync(gone.cwd, { recursive: true });
  rmSync(repo.path('.git/hooks'), { recursive: true });
  assert.equal(present.json('install-hooks'), {
    route: 'hooks-folder',
    beside: [],
    kept: [],
    notices: [],
    worktrees: [present.cwd, repo.cwd],
  });
  for (const worktree of [repo, present, repo.worktree('future')]) assertGuards(worktree);
});

for (const [route, files] of Object.entries({ 'hooks-folder': {}, dispatcher: { '.husky/pre-commit': '' } })) {
  test(`a repository on the ${route} route stays guarded when it is moved or copied`, () => {
    const repo = prepared(files);
    assert.is(repo.json('install-hooks').route, route);
    const moved = `../it's "moved" [é] $x`.replaceAll('"', process.platform === 'win32' ? '' : '"');
    cpSync(repo.cwd, repo.path('../copy'), { recursive: true, verbatimSymlinks: true });
    renameSync(repo.cwd, repo.path(moved));
    assertGuards(repo.in('../copy'));
    assertGuards(repo.in(moved));
    ok(repo.in(moved).cli('install-hooks'));
    assertGuards(repo.in(moved).worktree('linked'));
  });
}

test("a copy's install and uninstall leave the original's worktrees alone", () => {
  const repo = prepared({ 'lefthook.yml': '' });
  const linked = repo.worktree('linked');
  ok(linked.cli('install-hooks'));
  cpSync(repo.cwd, repo.path('../copy'), { recursive: true, verbatimSymlinks: true });
  const copy = repo.in('../copy');
  assert.equal(copy.json('install-hooks').worktrees, [copy.cwd]);
  ok(copy.cli('uninstall'));
  assert.match(linked.read('lefthook.yml'), 'lefthook-rc.sh');
});

test('the worktrees of a bare repository and a submodule are guarded by installs of their own', () => {
  const repo = prepared();
  ok(repo.git('clone', '-q', '--bare', '.', '../bare.git'));
  const bare = repo.in('../bare.git');
  ok(bare.git('config', 'core.hooksPath', '.githooks'));
  ok(repo.git('submodule', 'add', '-q', repo.path('../origin.git'), 'inner'));
  for (const place of [bare.worktree('linked'), repo.in('inner')]) {
    assert.equal(place.json('install-hooks').worktrees, [place.cwd]);
    refused(place.with(MARKER).git('push', 'origin', 'HEAD:refs/heads/topic'), 'unidentified-agent');
  }
});

test.run();
