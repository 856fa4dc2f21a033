// Before git 2.54, a filter keeps the guard's `rc` line in each checkout's copy of lefthook's tracked config.
import { chmodSync, readFileSync, rmSync, utimesSync } from 'node:fs';
import path from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { parse } from 'yaml';
import { allowedCommit, hasConfigHooks, log, logged, prepared, TOOLS } from '../support/hooks.js';
import { CONFIG, job, LEFTHOOK } from '../support/lefthook.js';
import { ok, PROJECT, refused } from '../support/sandbox.js';

const TOML = `[pre-push.commands.job]\nrun = '''\nrc=0\n'''\n[pre-commit.commands.job]\nrun = '${log('pre-commit')}'\n`;

function installed(files = { 'lefthook.yml': CONFIG }) {
  const repo = prepared(files).with({ LEFTHOOK_BIN: LEFTHOOK });
  ok(repo.run(LEFTHOOK, ['install']));
  ok(repo.cli('install-hooks'));
  return repo;
}

/** Git is made to compare the contents, which it would not do for a file whose time it knows. */
function assertUnchanged(repo, name = 'lefthook.yml') {
  utimesSync(repo.path(name), 1e9, 1e9);
  assert.is(ok(repo.git('status', '--porcelain')).all, '');
}

function assertOutlastsClean(repo) {
  ok(repo.git('clean', '-ffdxq'));
  for (const flags of [[], ['--force']]) {
    ok(repo.run(LEFTHOOK, ['install', ...flags]));
    refused(repo.as('backend').git('push', 'origin', 'HEAD:refs/heads/topic'), 'push-not-allowed');
  }
}

for (const [kind, name, text] of [
  ['plain', 'lefthook.yml', CONFIG],
  ['with a comment and `---`', '.lefthook.yaml', `# hooks\n\n---\n${CONFIG}`],
  ['with a BOM and CRLF', 'lefthook.yml', `\uFEFF${CONFIG.replaceAll('\n', '\r\n')}`],
  ['with no last line break', '.config/lefthook.yml', CONFIG.trimEnd()],
  ['in TOML', 'lefthook.toml', TOML],
]) {
  test(`a push is refused right after \`git clean -x\` and \`lefthook install\`: a config ${kind}`, () => {
    const repo = installed({ [name]: text });
    assertUnchanged(repo, name);
    assertOutlastsClean(repo);
    assert.not.match(repo.read(name), ': rc=0');
    ok(allowedCommit(repo));
    assert.equal(logged(repo), ['pre-commit']);
    assert.equal(repo.json('doctor').findings, []);
    ok(repo.cli('uninstall-hooks'));
    assert.is(repo.read(name), text);
    assertUnchanged(repo, name);
  });
}

test("the project's own `rc` is still sourced, once", () => {
  const text = `${job('pre-commit', '$WORD')}rc: ./env.sh\n${job('pre-push')}`;
  const repo = installed({ 'lefthook.yml': text, 'env.sh': 'export WORD=$WORD-hi\n' });
  ok(repo.cli('install-hooks'));
  assertUnchanged(repo);
  assertOutlastsClean(repo);
  ok(allowedCommit(repo));
  assert.equal(logged(repo), ['-hi']);
  ok(repo.cli('uninstall-hooks'));
  assert.is(repo.read('lefthook.yml'), text);
});

test('an edit is committed without the line, which outlasts a reset, a new worktree and a rewrite', () => {
  const repo = installed();
  ok(repo.commit({ 'lefthook.yml': repo.read('lefthook.yml') + job('commit-msg') }));
  assert.is(ok(repo.git('show', 'HEAD:lefthook.yml')).stdout, CONFIG + job('commit-msg'));
  ok(repo.git('reset', '--hard', 'HEAD~'));
  assertOutlastsClean(repo);
  assertOutlastsClean(repo.worktree('linked'));
  ok(repo.commit({ 'lefthook.yml': job('pre-push') }));
  assertUnchanged(repo);
  assertOutlastsClean(repo);
});

test('a line that was deleted is back after the next commit, with one comment', () => {
  const repo = installed();
  const whole = repo.read('lefthook.yml');
  repo.write({ 'lefthook.yml': whole.replace(/^rc.*\n/m, '') });
  ok(allowedCommit(repo));
  assert.is(repo.read('lefthook.yml'), whole);
  assertUnchanged(repo);
});

test('an `rc` that is added beside ours works after `install-hooks`', () => {
  const repo = installed({ 'lefthook.yml': job('pre-commit', '$WORD'), 'env.sh': 'export WORD=hi\n' });
  repo.write({ 'lefthook.yml': `${repo.read('lefthook.yml')}rc: ./env.sh\n` });
  ok(repo.cli('install-hooks'));
  // lefthook writes a new `rc` into its hooks only when it installs them.
  ok(repo.run(LEFTHOOK, ['install']));
  ok(repo.git('commit', '-am', 'source env.sh'));
  assert.equal(logged(repo), ['hi']);
  assert.is(ok(repo.git('show', 'HEAD:lefthook.yml')).stdout, `${job('pre-commit', '$WORD')}rc: ./env.sh\n`);
});

test("with the manual's line committed, the filter adds nothing and the guard never goes", () => {
  const [line] = /^rc: .*\n/m.exec(readFileSync(path.join(PROJECT, 'docs', 'hooks.md'), 'utf8'));
  const repo = installed();
  repo.write({ 'lefthook.yml': line + repo.read('lefthook.yml') });
  assert.not.match(ok(repo.cli('install-hooks')).stdout, '`rc');
  ok(repo.git('commit', '-am', 'lead lefthook to the guard'));
  assert.is(repo.read('lefthook.yml'), line + CONFIG);
  assertUnchanged(repo);
  assertOutlastsClean(repo);
});

test('the step that is printed for a config which is left alone closes the gap', () => {
  const stepFor = (files) => {
    const repo = installed(files);
    return [repo, ok(repo.cli('install-hooks')).stdout];
  };
  const [filtered, put] = stepFor({ 'lefthook.yml': CONFIG, '.gitattributes': '*.yml filter=crypt\n' });
  ok(filtered.commit({ 'lefthook.yml': `${/put the line `(.*?)` first/.exec(put)[1]}\n${CONFIG}` }));
  assertOutlastsClean(filtered);

  // A line at the top would break these.
  const indented = (text) => text.replace(/^(?=.)/gm, '  ');
  const inBraces = (text) => JSON.stringify(parse(text), null, 2);
  for (const style of [indented, inBraces]) {
    const [repo, set] = stepFor({ 'lefthook.yml': style(CONFIG) });
    assert.match(set, 'set `rc` to');
    ok(repo.commit({ 'lefthook.yml': style(`rc: '${/set `rc` to `(.*?)`/.exec(set)[1]}'\n${CONFIG}`) }));
    assertOutlastsClean(repo);
  }
});

test('a change of mode is not staged', () => {
  const repo = prepared({ 'lefthook.yml': CONFIG });
  chmodSync(repo.path('lefthook.yml'), 0o755);
  ok(repo.cli('install-hooks'));
  assert.is(repo.out('diff', '--cached'), '');
});

test('an unsaved edit is kept, and is all that git shows', () => {
  const repo = prepared({ 'lefthook.yml': CONFIG }).write({ 'lefthook.yml': `${CONFIG}colors: false\n` });
  const diff = repo.out('diff');
  ok(repo.cli('install-hooks'));
  assert.is(repo.out('diff'), diff);
  ok(repo.cli('uninstall-hooks'));
  assert.is(repo.read('lefthook.yml'), `${CONFIG}colors: false\n`);
});

test('the installer says what it added, and Prettier finds nothing to change', () => {
  const repo = installed();
  const told = ok(repo.cli('install-hooks')).stdout;
  assert.is(told.includes('line that git does not see'), !hasConfigHooks(repo));
  assert.is(repo.read('lefthook.yml') === CONFIG, hasConfigHooks(repo));
  ok(repo.run(path.join(TOOLS, '.bin', 'prettier'), ['--check', 'lefthook.yml']));
});

test('lines that a program without filters has committed are left in', () => {
  const repo = installed();
  const blob = repo.out('hash-object', '-w', '--no-filters', 'lefthook.yml');
  ok(repo.git('update-index', '--cacheinfo', `100644,${blob},lefthook.yml`));
  ok(repo.git('commit', '--allow-empty', '-m', 'from another program'));
  assertUnchanged(repo);
});

test('while the index is locked the config stays as it is, and the installer prints the line', () => {
  const repo = prepared({ 'lefthook.yml': CONFIG }).write({ '.git/index.lock': '' });
  assert.match(ok(repo.cli('install-hooks')).stdout, 'and commit it');
  rmSync(repo.path('.git/index.lock'));
  assert.is(repo.read('lefthook.yml'), CONFIG);
  assertUnchanged(repo);
});

for (const [kind, files] of [
  ['in UTF-16', { 'lefthook.yml': Buffer.from(`\uFEFF${CONFIG}`, 'utf16le') }],
  ['in braces', { 'lefthook.yml': '{\ncolors: false\n}\n' }],
  ['that is indented as a whole', { 'lefthook.yml': '  colors: false\n' }],
  ['whose `rc` takes two lines', { 'lefthook.yml': `rc: >-\n  ./env.sh\n${CONFIG}` }],
  ['whose plain `rc` goes on in the next line', { 'lefthook.yml': `rc: ./my\n  env.sh\n${CONFIG}` }],
  ['that has another filter', { 'lefthook.yml': CONFIG, '.gitattributes': '*.yml filter=crypt\n' }],
]) {
  test(`a config ${kind} is left alone, and the installer prints a step`, () => {
    const repo = prepared(files);
    assert.match(ok(repo.cli('install-hooks')).stdout, 'and commit it');
    assertUnchanged(repo);
    rmSync(repo.path('lefthook.yml'));
    ok(repo.git('checkout', 'lefthook.yml'));
    assert.equal(readFileSync(repo.path('lefthook.yml')), Buffer.from(files['lefthook.yml']));
  });
}

test.run();
