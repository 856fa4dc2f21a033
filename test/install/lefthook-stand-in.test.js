// The local config that stands in for our step on a branch from before it.
import { existsSync } from 'node:fs';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { allowedCommit, assertGuards, logged } from '../support/hooks.js';
import { addStep, assertNoPush, CONFIG, job, LEFTHOOK, lefthookProject } from '../support/lefthook.js';
import { ok, refused } from '../support/sandbox.js';

const STAND_IN = '.lefthook-local.toml';
const EVERY_HOOK = ['pre-commit', 'prepare-commit-msg', 'post-commit', 'post-checkout', 'pre-push'];

function assertOutlastsInstall(worktree) {
  for (const flags of [[], ['--force']]) {
    ok(worktree.run(LEFTHOOK, ['install', ...flags]));
    assertNoPush(worktree);
  }
  assert.is(worktree.out('status', '--porcelain'), '');
}

for (const [kind, config] of [
  ['two hooks', CONFIG],
  ['every hook', EVERY_HOOK.map((event) => job(event)).join('')],
]) {
  test(`\`lefthook install\` on a branch without the step keeps the guard, where lefthook manages ${kind}`, () => {
    const repo = lefthookProject({ 'lefthook.yml': config });
    ok(repo.git('branch', 'old'));
    const earlier = repo.worktree('earlier');
    addStep(repo);
    assertOutlastsInstall(earlier);
    refused(earlier.as('backend').commit({ 'stray.txt': '' }), 'unclaimed-file');

    ok(repo.git('worktree', 'add', '--detach', '../later', 'old'));
    assertOutlastsInstall(repo.in('../later'));

    ok(repo.git('switch', 'old'));
    assertOutlastsInstall(repo);
    assertGuards(repo);
  });
}

test('it is there only while the step is missing, and a commit puts it back after `git clean -x`', () => {
  const repo = lefthookProject();
  const old = repo.worktree('old');
  ok(repo.cli('install-hooks'));
  assert.not.ok(existsSync(repo.path(STAND_IN)));
  ok(repo.git('commit', '-am', 'add the step'));
  ok(old.git('clean', '-fdxq'));
  ok(allowedCommit(old));
  assertOutlastsInstall(old);
  ok(old.git('merge', 'main', '-m', 'merge'));
  assert.not.ok(existsSync(old.path(STAND_IN)));
});

test("the project's own `rc` is still sourced once, and uninstalling leaves nothing", () => {
  const config = `rc: ./env.sh\n${job('pre-commit', '$WORD')}${job('pre-push')}`;
  const repo = lefthookProject({ 'lefthook.yml': config, 'env.sh': 'export WORD=$WORD-hi\n' });
  const old = repo.worktree('old');
  addStep(repo);
  ok(repo.cli('install-hooks'));
  assertOutlastsInstall(old);
  logged(repo);
  ok(allowedCommit(old));
  assert.equal(logged(repo), ['-hi']);
  ok(repo.cli('uninstall-hooks'));
  assert.is(old.out('status', '--porcelain', '--ignored').includes('lefthook'), false);
  assert.not.match(repo.read('.git/info/exclude'), 'lefthook');
});

for (const name of [STAND_IN, '.config/lefthook-local.toml', 'lefthook-local.toml']) {
  test(`a person's own ${name} is kept, and still read`, () => {
    const text = '[pre-commit.commands.job]\nskip = true\n';
    const repo = lefthookProject();
    const old = repo.worktree('old').write({ [name]: text });
    addStep(repo);
    logged(repo);
    ok(allowedCommit(old));
    assert.equal(logged(repo), []);
    ok(repo.cli('uninstall-hooks'));
    assert.is(old.read(name), text);
  });
}

test("a person's local config holds it while their branch lacks the step, and is then as it was", () => {
  const text = '\uFEFF---\r\ncolors: false # mine\r\n';
  const repo = lefthookProject({ 'lefthook.yml': CONFIG, '.gitignore': 'lefthook-local.yml\n' });
  ok(repo.git('branch', 'old'));
  addStep(repo.write({ 'lefthook-local.yml': text }));
  ok(repo.git('switch', 'old'));
  assertOutlastsInstall(repo);
  ok(repo.git('switch', 'main'));
  assert.equal([repo.read('lefthook-local.yml'), existsSync(repo.path(STAND_IN))], [text, false]);
});

test('a tracked local config is not changed', () => {
  const repo = lefthookProject({ 'lefthook.yml': CONFIG, 'lefthook-local.yml': 'colors: false\n' });
  const old = repo.worktree('old');
  addStep(repo);
  assert.is(old.out('status', '--porcelain'), '');
});

test('each branch keeps its own `rc`, also when that changes', () => {
  const config = job('pre-commit', '$WORD') + job('pre-push');
  const repo = lefthookProject({ 'lefthook.yml': config, 'a.sh': 'export WORD=a\n', 'b.sh': 'export WORD=b\n' });
  const old = repo.worktree('old');
  addStep(repo);
  for (const word of ['a', 'b']) {
    ok(old.commit({ 'lefthook.yml': `rc: ./${word}.sh\n${config}` }));
    assertOutlastsInstall(old);
    logged(repo);
    ok(allowedCommit(old));
    assert.equal(logged(repo), [word]);
  }
});

test.run();
