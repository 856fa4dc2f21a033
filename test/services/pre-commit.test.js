import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { allowedCommit, assertGuards, hookState, log, logged, prepared, script } from '../support/hooks.js';
import { ok } from '../support/sandbox.js';

const hook = { id: 'note', name: 'note', language: 'system', entry: `sh -c '${log('framework')}'`, always_run: true };
const FILES = {
  '.pre-commit-config.yaml': JSON.stringify({
    default_install_hook_types: ['pre-commit', 'pre-push'],
    repos: [{ repo: 'local', hooks: [hook] }],
  }),
};
const install = (repo, ...flags) => ok(repo.run('pre-commit', ['install', ...flags]));

function assertAllRun(repo) {
  logged(repo);
  ok(allowedCommit(repo));
  assert.equal(logged(repo), ['mine', 'framework']);
}

test('after pre-commit: it, its legacy hook and the guard run, and all is left as it was', () => {
  const repo = prepared(FILES);
  script(repo, '.git/hooks/pre-commit', log('mine'));
  install(repo);
  const before = hookState(repo);
  assert.equal(repo.json('install-hooks').beside, ['pre-commit']);
  install(repo);
  assertGuards(repo);
  assertAllRun(repo);
  assertGuards(repo.worktree('linked'));
  assert.equal(repo.json('doctor').findings, []);
  ok(repo.cli('uninstall-hooks'));
  assert.equal(hookState(repo), before);
});

test('before pre-commit: its install and uninstall both leave the guard running', () => {
  const repo = prepared(FILES);
  script(repo, '.git/hooks/pre-commit', log('mine'));
  ok(repo.cli('install-hooks'));
  install(repo);
  assertGuards(repo);
  assertAllRun(repo);
  ok(repo.run('pre-commit', ['uninstall']));
  assertGuards(repo);
});

test('`install --overwrite` is found by doctor', () => {
  const repo = prepared(FILES);
  ok(repo.cli('install-hooks'));
  install(repo, '--overwrite');
  assert.is(repo.cli('doctor').code, 1);
  ok(repo.cli('doctor', '--fix'));
  assertGuards(repo);
});

test.run();
