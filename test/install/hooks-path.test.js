import { renameSync, rmSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import {
  allowedCommit,
  assertGuards,
  hasConfigHooks,
  hookState,
  log,
  logged,
  prepared,
  script,
  snapshot,
} from '../support/hooks.js';
import { ok, refused } from '../support/sandbox.js';

test('a global hooks folder keeps running and is never written to', () => {
  const repo = prepared();
  const folder = path.join(repo.env.HOME, 'hooks');
  for (const name of ['pre-commit', 'commit-msg']) script(repo, path.join(folder, name), log(name));
  script(repo, path.join(folder, 'post-rewrite'), `read -r old new; ${log('"$1" "$new"')}`);
  script(repo, '.git/hooks/pre-commit', log('shadowed'));
  ok(repo.git('config', '--global', 'core.hooksPath', '~/hooks'));
  const [home, before] = [snapshot(repo.env.HOME), hookState(repo)];
  assert.is(repo.json('install-hooks').route, 'dispatcher');
  assert.equal(snapshot(repo.env.HOME), home);
  ok(repo.git('commit', '--amend', '-m', 'reworded'));
  assert.equal(logged(repo), ['pre-commit', 'commit-msg', `amend ${repo.out('rev-parse', 'HEAD')}`]);
  assertGuards(repo);
  assertGuards(repo.worktree('linked'));
  ok(repo.cli('uninstall-hooks'));
  assert.equal(hookState(repo), before);
});

test('the route follows `core.hooksPath` as it comes and goes', () => {
  const repo = prepared();
  script(repo, '.git/hooks/pre-commit', log('plain'));
  script(repo, '.githooks/pre-commit', log('tracked'));
  ok(repo.cli('install-hooks'));
  ok(repo.git('config', 'core.hooksPath', '.githooks'));
  const { code, stdout } = repo.cli('doctor');
  assert.is(code, 1);
  assert.match(stdout, hasConfigHooks(repo) ? 'git before 2.54 would not run the guard' : 'git does not run the guard');
  if (hasConfigHooks(repo)) assertGuards(repo);
  ok(repo.cli('doctor', '--fix'));
  assertGuards(repo);
  assert.equal([...new Set(logged(repo))], ['tracked']);
  ok(repo.git('config', '--unset', 'core.hooksPath'));
  ok(allowedCommit(repo));
  assert.equal(logged(repo), ['plain']);
  assert.is(repo.json('install-hooks').route, 'hooks-folder');
  assertGuards(repo);
  assert.equal([...new Set(logged(repo))], ['plain']);
});

test("a worktree's own `core.hooksPath` is outranked and followed", () => {
  const repo = prepared();
  const linked = repo.worktree('linked');
  ok(repo.git('config', 'extensions.worktreeConfig', 'true'));
  ok(linked.git('config', '--worktree', 'core.hooksPath', 'mine'));
  script(linked, 'mine/pre-commit', log('mine'));
  const before = repo.read('.git/worktrees/linked/config.worktree');
  ok(repo.cli('install-hooks'));
  assertGuards(linked);
  assert.equal([...new Set(logged(repo))], ['mine']);
  ok(repo.cli('uninstall-hooks'));
  assert.is(repo.read('.git/worktrees/linked/config.worktree'), before);
});

for (const value of ['/dev/null', '']) {
  test(`hooks that \`core.hooksPath=${value}\` switches off stay off, and the guard runs`, () => {
    const repo = prepared();
    script(repo, '.git/hooks/pre-commit', log('off'));
    ok(repo.cli('install-hooks'));
    ok(repo.git('config', 'core.hooksPath', value));
    assert.match(repo.cli('doctor').stdout, 'our hook is missing');
    ok(repo.cli('doctor', '--fix'));
    assertGuards(repo);
    assert.equal(logged(repo), []);
  });
}

test('a `.git/hooks` that is a link into the project is not written through', () => {
  const repo = prepared();
  script(repo, '.git/hooks/pre-commit', log('shared'));
  renameSync(repo.path('.git/hooks'), repo.path('team-hooks'));
  symlinkSync(repo.path('team-hooks'), repo.path('.git/hooks'), 'junction');
  const before = snapshot(repo.path('team-hooks'));
  assert.is(repo.json('install-hooks').route, 'dispatcher');
  assertGuards(repo);
  assert.equal([...new Set(logged(repo))], ['shared']);
  assert.equal(snapshot(repo.path('team-hooks')), before);
});

test('a hook that git calls often is forwarded once somebody uses it', () => {
  const repo = prepared();
  ok(repo.git('config', 'core.hooksPath', '.githooks'));
  ok(repo.cli('install-hooks'));
  script(repo, '.githooks/reference-transaction', log('"$1"'));
  assert.match(ok(repo.cli('doctor')).stdout, 'reference-transaction');
  ok(repo.cli('doctor', '--fix'));
  ok(repo.git('branch', 'side'));
  assert.ok(logged(repo).includes('committed'));
});

test('a `core.hooksPath` in the environment does not choose the route, and doctor names it', () => {
  const repo = prepared();
  const bent = repo.with({ GIT_CONFIG_COUNT: '1', GIT_CONFIG_KEY_0: 'core.hooksPath', GIT_CONFIG_VALUE_0: 'nowhere' });
  assert.is(bent.json('install-hooks').route, 'hooks-folder');
  if (hasConfigHooks(repo)) assertGuards(bent);
  else assert.match(bent.cli('doctor').stdout, "this shell's environment");
});

test('where it cannot get in it fails, and the line that it prints lets the guard in', () => {
  const repo = prepared();
  ok(repo.git('config', 'core.hooksPath', '.githooks'));
  repo.write({ '.git/config.lock': '' });
  const { code, stderr } = repo.cli('install-hooks');
  assert.is(code, 3);
  assert.match(stderr, 'could not lock config file');
  ok(repo.with({ npm_lifecycle_event: 'prepare' }).cli('install-hooks'));
  const [line] = /g=.*exit/.exec(stderr);
  for (const event of /is not in (.*?):/.exec(stderr)[1].split(', ')) {
    script(repo, `.githooks/${event}`, line.replace('<hook>', event));
  }
  ok(repo.cli('install-hooks'));
  assertGuards(repo);
  rmSync(repo.path('.git/config.lock'));
  ok(repo.cli('install-hooks'));
  refused(repo.as('backend').git('push', 'origin', 'main'), 'push-not-allowed');
  ok(repo.cli('uninstall-hooks'));
  ok(repo.as('backend').git('push', 'origin', 'main'));
});

test.run();
