// Version 0.1.0 hid its `rc` line in `lefthook-local.yml`, and behind the git filter in released/.
import { appendFileSync, copyFileSync, existsSync, readFileSync, rmSync, utimesSync } from 'node:fs';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { renderHook } from '../../src/hooks/hook-files.js';
import { OUR_RC, standInFor } from '../../src/hooks/lefthook-config.js';
import { lefthookConfigs } from '../../src/policy/protected-rules.js';
import { allowedCommit, assertGuards, logged } from '../support/hooks.js';
import { assertNoPush, assertOutlastsClean, job, LEFTHOOK, lefthookProject } from '../support/lefthook.js';
import { ok } from '../support/sandbox.js';

const CONFIG = `rc: ./env.sh\n${job('pre-commit', '$WORD')}${job('pre-push')}`;
const HOME = '.git/comunicate-hooks';
const LOCAL_LINE = `rc: '${OUR_RC}' # added by comunicate\n`;

/** Two worktrees as that version left them. */
function released() {
  const repo = lefthookProject({ 'lefthook.yml': CONFIG, 'env.sh': 'export WORD=$WORD-hi\n' });
  const linked = repo.worktree('linked');
  ok(repo.as('backend').cli('install-hooks'));
  const filtered = lefthookConfigs().filter((name) => !name.includes('json'));
  const attributes = filtered.map((name) => `/${name} filter=comunicate-lefthook\n`).join('');
  repo.write({
    '.git/info/attributes': `*.bin binary\n# added by comunicate\n${attributes}`,
    '.git/info/exclude': '# added by comunicate\n/lefthook-local.yml\n',
    'lefthook-local.yml': LOCAL_LINE,
    [`${HOME}/lefthook-local.yml`]: LOCAL_LINE,
    [`${HOME}/spare/post-checkout`]: renderHook('shim.sh', 'post-checkout'),
    '.git/hooks/post-checkout': renderHook('shim.sh', 'post-checkout'),
  });
  linked.write({ 'lefthook-local.yml': `${LOCAL_LINE}colors: false\n` });
  const script = repo.path(HOME, 'lefthook-filter.sh');
  copyFileSync(new URL('released/lefthook-filter.sh', import.meta.url), script);
  appendFileSync(repo.path(HOME, 'lefthook-rc.sh'), 'if [ -f ./env.sh ]; then . ./env.sh; fi\n');
  for (const mode of ['smudge', 'clean']) {
    const setting = [`filter.comunicate-lefthook.${mode}`, `sh '${script}' ${mode} %f`];
    ok(repo.git('config', '--file', `${HOME}/gitconfig`, ...setting));
  }
  for (const worktree of [repo, linked]) {
    ok(worktree.run('sh', [script, 'add', 'lefthook.yml']));
    assert.match(worktree.read('lefthook.yml'), '# Sourced by comunicate: rc: ./env.sh');
  }
  ok(repo.run(LEFTHOOK, ['install']));
  return { repo, linked };
}

function assertUnchanged(worktree) {
  assert.is(worktree.read('lefthook.yml'), CONFIG);
  assert.is(worktree.out('status', '--porcelain', '--untracked-files=no'), '');
  // Git compares the contents only of a file whose time it does not know.
  utimesSync(worktree.path('lefthook.yml'), 1e9, 1e9);
  assert.is(worktree.out('status', '--porcelain', '--untracked-files=no'), '');
}

/** `standIn` is the line that a worktree without the step has in its local config, while the hooks are installed. */
function assertNothingHidden({ repo, linked }, standIn = `rc: '${standInFor('./env.sh')}'\n`) {
  assertUnchanged(linked);
  assert.is(linked.read('lefthook-local.yml'), `${standIn}colors: false\n`);
  assert.is(repo.read('.git/info/attributes'), '*.bin binary\n');
  assert.not.match(repo.read('.git/info/exclude'), 'lefthook-local.yml');
  assert.not.match(repo.out('config', '--list'), 'lefthook');
  for (const file of ['lefthook-local.yml', `${HOME}/lefthook-filter.sh`])
    assert.not.ok(existsSync(repo.path(file)), file);
  ok(repo.git('archive', '-o', '../all.tar', 'HEAD'));
  assert.not.match(readFileSync(repo.path('../all.tar'), 'latin1'), 'lefthook-rc');
}

test('`install-hooks` replaces the hidden lines by the step, and names the worktree that lacks it', () => {
  const { repo, linked } = released();
  const told = ok(repo.cli('install-hooks')).all;
  assert.match(told, 'added a step');
  assert.match(told, `${linked.cwd} lacks comunicate's step`);
  assertNothingHidden({ repo, linked });
  ok(repo.git('commit', '-am', 'add the step'));
  assert.equal(logged(repo), ['-hi']);
  assertGuards(linked);

  ok(linked.git('merge', 'main', '-m', 'merge'));
  assert.is(linked.read('lefthook-local.yml'), 'colors: false\n');
  for (const worktree of [repo, linked]) assertOutlastsClean(worktree);
  assert.equal(repo.json('doctor').findings, []);
});

test("an agent's upgrade adds no step, says so, and keeps the guard and the project's `rc`", () => {
  const { repo, linked } = released();
  assert.match(ok(linked.as('backend').cli('install-hooks')).all, "and 1 more lacks comunicate's step");
  assertNothingHidden({ repo, linked });
  assertUnchanged(repo);
  ok(allowedCommit(linked));
  assert.equal(logged(repo), ['-hi']);
  for (const worktree of [repo, linked]) {
    ok(worktree.run(LEFTHOOK, ['install']));
    assertNoPush(linked);
  }
});

test('while an index is locked the filter stays and guards, and the next install finishes', () => {
  const { repo, linked } = released();
  repo.write({ '.git/worktrees/linked/index.lock': '' });
  assert.match(ok(repo.cli('install-hooks')).all, 'could not be brought up to date');
  assertNoPush(linked);
  rmSync(repo.path('.git/worktrees/linked/index.lock'));
  ok(repo.cli('install-hooks'));
  assertNothingHidden({ repo, linked });
  ok(allowedCommit(repo));
  assert.equal(logged(repo), ['-hi']);
  assertOutlastsClean(repo);
});

test('`uninstall-hooks` removes them too', () => {
  const { repo, linked } = released();
  ok(repo.cli('uninstall-hooks'));
  assertNothingHidden({ repo, linked }, '');
  assertUnchanged(repo);
  assert.not.ok(existsSync(repo.path('.git/hooks/post-checkout')));
  ok(repo.as('backend').commit({ 'stray.txt': '' }));
  assert.equal(logged(repo), ['-hi']);
});

test.run();
