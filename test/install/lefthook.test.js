import { existsSync } from 'node:fs';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { shippedScript } from '../../src/hooks/hook-files.js';
import { HOOK_EVENTS } from '../../src/hooks/scripts.js';
import { allowedCommit, assertGuards, hookState, logged, prepared, script } from '../support/hooks.js';
import { addStep, CONFIG, job, LEFTHOOK } from '../support/lefthook.js';
import { ok, refused } from '../support/sandbox.js';

const lefthook = (repo, ...args) => ok(repo.run(LEFTHOOK, args));

function withLefthook(files = {}) {
  const repo = prepared({ 'lefthook.yml': CONFIG, ...files });
  return repo.with({ LEFTHOOK_BIN: LEFTHOOK });
}

function assertRunsOnce(repo, ...expected) {
  logged(repo);
  ok(allowedCommit(repo));
  assert.equal(logged(repo), expected);
}

test('both run, lefthook can install again and again, and it is left as it was', () => {
  const repo = withLefthook();
  script(repo, '.git/hooks/pre-commit', 'true');
  lefthook(repo, 'install');
  assert.ok(existsSync(repo.path('.git/hooks/pre-commit.old')));
  const before = hookState(repo);
  assert.equal(repo.json('install-hooks').beside, ['lefthook']);
  assertGuards(repo.with({ LEFTHOOK: '0' }));
  ok(repo.cli('uninstall-hooks'));
  assert.equal(hookState(repo), before);

  assert.is(repo.out('status', '--porcelain'), '');

  addStep(repo);
  for (const _ of [1, 2]) {
    assert.equal(repo.json('install-hooks').notices, []);
    lefthook(repo, 'install');
    assertGuards(repo);
    assertRunsOnce(repo, 'pre-commit');
    assert.equal(repo.json('doctor').findings, []);
  }
  ok(repo.git('push', 'origin', 'main', 'main:side'));
  assert.equal(logged(repo), ['pre-push']);
  refused(repo.as('backend').git('push', 'origin', ':side'), 'push-not-allowed');
  assert.is(repo.out('status', '--porcelain'), '');
});

test('the guard outlasts a change of config, a new worktree and `git clean`', () => {
  const repo = withLefthook();
  addStep(repo);
  lefthook(repo, 'install');
  ok(repo.commit({ 'lefthook.yml': repo.read('lefthook.yml') + job('prepare-commit-msg') + job('post-checkout') }));
  assertGuards(repo);
  const linked = repo.worktree('linked');
  lefthook(linked, 'install');
  assertGuards(linked);
  ok(repo.git('clean', '-xfdq'));
  assertRunsOnce(repo, 'pre-commit', 'prepare-commit-msg');
  assertGuards(repo);
});

test('a hook that leaves the config gets its shim back', () => {
  const repo = withLefthook();
  lefthook(repo, 'install');
  addStep(repo);
  ok(repo.commit({ 'lefthook.yml': repo.read('lefthook.yml').replace(job('pre-push'), '') }));
  assertGuards(repo);
  assert.equal(repo.json('doctor').findings, []);
});

test("the project's own `rc` is still sourced", () => {
  const repo = withLefthook({
    'lefthook.yml': `rc: ./env.sh\n${job('pre-commit', '$WORD')}`,
    'env.sh': 'export WORD=hi\n',
  });
  ok(repo.cli('install-hooks'));
  lefthook(repo, 'install');
  assertRunsOnce(repo, 'hi');
});

for (const [name, text] of [
  ['lefthook-local.yml', '---\r\ncolors: false\r\n'],
  ['lefthook-local.yml', '\uFEFFcolors: false'],
  ['lefthook-local.toml', '[pre-commit]\nparallel = true\n'],
]) {
  test(`a local config with no rc is left alone: ${JSON.stringify(text)}`, () => {
    const repo = withLefthook().write({ [name]: text });
    addStep(repo);
    assert.equal(repo.json('install-hooks').notices, []);
    lefthook(repo, 'install');
    assert.match(repo.read('.git/hooks/pre-push'), 'lefthook-rc.sh');
    ok(repo.cli('uninstall-hooks'));
    assert.is(repo.read(name), text);
  });
}

test('a local `rc` is left alone, and the line that is printed for it works', () => {
  const repo = withLefthook().write({ 'lefthook-local.yml': 'rc: ./mine.sh\n', 'mine.sh': '' });
  const [, notice] = repo.json('install-hooks').notices;
  repo.write({ 'mine.sh': `${/`(if .*fi)`/.exec(notice)[1]}\n` });
  lefthook(repo, 'install');
  assertGuards(repo);
  assert.equal(repo.json('doctor').findings, []);
});

test('a shell or script that sources an `rc` which leads to the guard goes on, and is still guarded', () => {
  const repo = withLefthook().write({ 'lefthook-local.yml': 'rc: ./mine.sh\n', 'mine.sh': '' });
  const [, notice] = repo.json('install-hooks').notices;
  repo.write({ 'mine.sh': `${/`(if .*fi)`/.exec(notice)[1]}\n`, 'post-deploy.sh': '. ./mine.sh; echo deployed\n' });
  lefthook(repo, 'install');
  assert.is(ok(repo.run('sh', ['post-deploy.sh'])).all, 'deployed\n');
  const exporting = 'set -a; . ./mine.sh; set +a; git push origin HEAD:refs/heads/topic';
  refused(repo.as('backend').run('sh', ['-c', exporting]), 'push-not-allowed');
});

test("lefthook's scripts name every hook that we guard, since they pass over any other", () => {
  for (const name of ['lefthook-rc.sh', 'lefthook-upkeep.sh']) {
    const code = shippedScript(name).replace(/^ *#.*/gm, '');
    const words = code.split(/[^\w-]+/);
    for (const event of HOOK_EVENTS) assert.ok(words.includes(event), `${name} lacks ${event}`);
  }
});

test.run();
