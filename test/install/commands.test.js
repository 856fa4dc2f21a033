import { execFile } from 'node:child_process';
import { existsSync, mkdirSync, rmSync } from 'node:fs';
import { promisify } from 'node:util';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { allowedCommit, assertGuards, hookState, log, logged, prepared, script } from '../support/hooks.js';
import { emptyFolder, MARKER, ok, PROGRAM, refused, repository } from '../support/sandbox.js';

const PREPARE = { npm_lifecycle_event: 'prepare' };

test('an agent may install, which leaves the policy in force, and may not uninstall', () => {
  const repo = prepared();
  const agent = repo.as('backend');
  repo.write({ '.comunicaterc': '{ "open": ["**"] }' });
  ok(agent.cli('install-hooks'));
  refused(agent.cli('uninstall-hooks'), 'admin-only');
  refused(repo.with(MARKER).cli('uninstall-hooks'), 'admin-only');
  assertGuards(repo);
  ok(agent.with({ COMUNICATE_ADMIN_TOKEN: repo.adminToken }).cli('uninstall-hooks'));
  ok(agent.commit({ 'free.txt': 'unguarded\n' }));
  assert.is(repo.json('uninstall-hooks').removed, false);
  ok(repo.cli('install-hooks'));
  assertGuards(repo);
});

test('a person can uninstall when the store and the policy are gone', () => {
  const repo = prepared();
  const before = hookState(repo);
  ok(repo.cli('install-hooks'));
  rmSync(repo.path('.git/comunicate'), { recursive: true });
  ok(repo.cli('uninstall-hooks'));
  assert.equal(hookState(repo), before);
});

test('what fails by hand only complains in an install script', () => {
  const misconfigured = repository({ files: { '.comunicaterc': 'rolez: {}\n' } });
  for (const [place, cause] of [
    [emptyFolder(), 'no git repository'],
    [misconfigured, 'rolez'],
  ]) {
    assert.is(place.cli('install-hooks').code, 2);
    assert.is(place.with({ npm_lifecycle_event: 'npx' }).cli('install-hooks').code, 2);
    const { stderr } = ok(place.with(PREPARE).cli('install-hooks'));
    assert.match(stderr, cause);
    assert.match(stderr, 'not installed');
  }
  const withoutGit = misconfigured.with({ ...PREPARE, PATH: '' });
  assert.match(ok(withoutGit.cli('install-hooks')).stderr, 'could not run git');
});

test("a dependency's install script leaves its user's repository alone", () => {
  const repo = repository();
  mkdirSync(repo.path('node_modules/library'), { recursive: true });
  ok(repo.in('node_modules/library').with({ npm_lifecycle_event: 'postinstall' }).cli('install-hooks'));
  assert.not(existsSync(repo.path('.git/comunicate-hooks')));
});

test('installs that run at once keep the earlier hook', async () => {
  const repo = repository();
  script(repo, '.git/hooks/pre-commit', log('mine'));
  const { cwd, env } = repo;
  const install = () => promisify(execFile)(process.execPath, [PROGRAM, 'install-hooks'], { cwd, env });
  for (const { stderr } of await Promise.all([1, 2, 3, 4].map(install))) assert.is(stderr, '');
  ok(repo.commit({ 'a.txt': 'a' }));
  assert.equal(logged(repo), ['mine']);
});

test('a commit is decided once, whichever git runs the hooks', () => {
  const repo = prepared();
  ok(repo.cli('install-hooks'));
  repo.write({ '../count.cjs': `require('node:fs').appendFileSync(process.env.HOME + '/log', 'node\\n');` });
  const counted = repo.with({ NODE_OPTIONS: `--require ${JSON.stringify(repo.path('../count.cjs'))}` });
  ok(allowedCommit(counted));
  assert.equal(logged(repo), ['node']);
  refused(counted.as('backend').git('push', 'origin', 'main'), 'push-not-allowed');
  assert.equal(logged(repo), ['node']);
});

test.run();
