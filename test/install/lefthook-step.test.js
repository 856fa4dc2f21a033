// The step that `install-hooks` adds to the project's lefthook config.
import { chmodSync, readFileSync, statSync } from 'node:fs';
import path from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { OUR_RC, rcIn, stepFor, withoutStep, withStep } from '../../src/hooks/lefthook-config.js';
import { allowedCommit, log, logged, prepared, TOOLS } from '../support/hooks.js';
import {
  addStep,
  assertNoPush,
  assertOutlastsClean,
  CONFIG,
  job,
  LEFTHOOK,
  lefthookProject,
} from '../support/lefthook.js';
import { ok, PROJECT, repository } from '../support/sandbox.js';

const TOML = `[pre-push.commands.job]\nrun = '''\nrc=0\n'''\n[pre-commit.commands.job]\nrun = '${log('pre-commit')}'\n`;
const jobs = (...events) => Object.fromEntries(events.map((one) => [one, { commands: { job: { run: log(one) } } }]));
const JSON_TEXT = `${JSON.stringify(jobs('pre-commit', 'pre-push'), null, 2)}\n`;
const LACKS = "lacks comunicate's step";

for (const [kind, name, text] of [
  ['plain', 'lefthook.yml', CONFIG],
  ['with a comment and `---`', '.lefthook.yaml', `# hooks\n\n---\n${CONFIG}`],
  ['with a BOM and CRLF', 'lefthook.yml', `\uFEFF${CONFIG.replaceAll('\n', '\r\n')}`],
  ['with no last line break', '.config/lefthook.yml', CONFIG.trimEnd()],
  ['that is indented as a whole', 'lefthook.yml', CONFIG.replace(/^(?=.)/gm, '  ')],
  ['in braces', 'lefthook.yml', JSON_TEXT],
  ['in JSON with a comment', 'lefthook.jsonc', `// hooks\n${JSON_TEXT}`],
  ['in TOML', 'lefthook.toml', TOML],
]) {
  test(`a push is refused right after \`git clean -x\` and \`lefthook install\`: a config ${kind}`, () => {
    const repo = lefthookProject({ [name]: text });
    assert.match(ok(repo.cli('install-hooks')).all, `added a step (\`rc\`) to \`${name}\``);
    assert.is(repo.out('status', '--porcelain'), `M ${name}`);
    assertOutlastsClean(repo);
    ok(allowedCommit(repo));
    assert.equal(logged(repo), ['pre-commit']);
    assert.equal(repo.json('doctor').findings, []);
    assert.match(ok(repo.cli('uninstall-hooks')).all, "took comunicate's step out");
    assert.is(repo.read(name), text);
  });
}

test('only the value of `rc` changes, and the old value comes back', () => {
  for (const [file, text, own, restored = text] of [
    ['a.yml', 'a:   [1,2]   # odd\nrc: ./env.sh # ours\nb: 1\n', './env.sh'],
    ['a.yml', 'rc: ${XDG_CONFIG_HOME:-$HOME/.config}/rc\n', '${XDG_CONFIG_HOME:-$HOME/.config}/rc'],
    ['a.yml', `rc: '"$HOME/my rc"'\n`, '"$HOME/my rc"'],
    ['a.yml', 'rc: >-\n  ./env.sh\nb: 1\n', './env.sh', 'rc: ./env.sh\nb: 1\n'],
    ['a.yml', '{ a: 1, rc: ./env.sh }\n', './env.sh'],
    ['a.yml', '{ a: 1 }\n'],
    ['a.yml', 'rc:\nb: 1\n', undefined, 'b: 1\n'],
    ['a.yml', '# nothing yet\n'],
    ['a.yml', 'a: &one { b: 1 }\nc: *one\n'],
    ['a.toml', 'colors = false\nrc = "./env.sh" # ours\n[a]\nrc = "x"\n', './env.sh'],
    ['a.json', '{ "rc": "./env.sh", "a": 1 }', './env.sh'],
  ]) {
    const edited = withStep(file, text);
    assert.is(rcIn(file, edited), stepFor(own), text);
    assert.is(withStep(file, edited), edited);
    assert.is(withoutStep(file, edited), restored);
  }
});

test("the project's own `rc` is sourced once, here and for a colleague without comunicate", () => {
  const text = `${job('pre-commit', '$WORD')}rc: ./env.sh\n${job('pre-push')}${job('commit-msg', 'msg$WORD')}`;
  const repo = addStep(lefthookProject({ 'lefthook.yml': text, 'env.sh': 'export WORD=$WORD-hi\n' }));
  assert.equal(logged(repo), ['-hi', 'msg-hi']);
  assertOutlastsClean(repo);
  ok(allowedCommit(repo));
  assert.equal(logged(repo), ['-hi', 'msg-hi']);

  ok(repo.git('clone', '-q', '.', '../a colleague'));
  const colleague = repo.in('../a colleague');
  ok(colleague.run(LEFTHOOK, ['install']));
  assert.not.match(ok(colleague.commit({ 'a.txt': '' })).all, 'comunicate');
  assert.equal(logged(repo), ['-hi', 'msg-hi']);

  ok(repo.cli('uninstall-hooks'));
  assert.is(repo.read('lefthook.yml'), text);
});

test('the manual shows both forms of the step, and Prettier finds nothing to change', () => {
  const manual = readFileSync(path.join(PROJECT, 'docs', 'hooks.md'), 'utf8');
  const [plain, own] = ['', 'rc: ./env.sh\n'].map((text) => withStep('a.yml', text));
  for (const line of [plain, own]) assert.ok(manual.includes(line), line);
  const repo = repository({ files: { 'a.yml': withStep('a.yml', CONFIG), 'b.yml': own + CONFIG } });
  ok(repo.run(path.join(TOOLS, '.bin', 'prettier'), ['--check', 'a.yml', 'b.yml']));
});

test('an unsaved edit and the mode are kept, and nothing is staged', () => {
  const text = `${CONFIG}colors: false\n`;
  const repo = prepared({ 'lefthook.yml': CONFIG }).write({ 'lefthook.yml': text });
  chmodSync(repo.path('lefthook.yml'), 0o755);
  ok(repo.cli('install-hooks'));
  assert.is(repo.read('lefthook.yml'), `rc: '${OUR_RC}'\n${text}`);
  assert.is(statSync(repo.path('lefthook.yml')).mode & 0o777, 0o755);
  assert.is(repo.out('diff', '--cached'), '');
  ok(repo.cli('uninstall-hooks'));
  assert.is(repo.read('lefthook.yml'), text);
});

test('an agent and CI change no config, and are told that the step is missing', () => {
  const repo = lefthookProject();
  for (const caller of [repo.as('backend'), repo.with({ CI: 'true' })]) {
    assert.match(ok(caller.cli('install-hooks')).all, LACKS);
    assert.is(repo.out('status', '--porcelain'), '');
  }
  assertNoPush(repo);
});

test('a worktree on a branch without the step is named, and stays guarded when lefthook rewrites its hooks there', () => {
  const repo = lefthookProject({ 'lefthook.yml': job('pre-commit', 'x; false') + job('pre-push') });
  const old = repo.worktree('old');
  assert.match(ok(repo.cli('install-hooks')).all, `${old.cwd} ${LACKS}`);
  assert.match(repo.cli('doctor').all, `${old.cwd} ${LACKS}`);
  assert.is(old.out('status', '--porcelain'), '');
  ok(repo.run(LEFTHOOK, ['install']));
  assert.is(allowedCommit(old.write({ 'lefthook.yml': `${old.read('lefthook.yml')}colors: false\n` })).code, 1);
  assertNoPush(old);
});

test("`setup` commits the step without the person's own edit, and `uninstall` takes it out of every worktree", () => {
  const files = { 'lefthook.yml': CONFIG, 'src/api/a.js': '' };
  const repo = repository({ files, remote: true }).with({ LEFTHOOK_BIN: LEFTHOOK });
  ok(repo.run(LEFTHOOK, ['install']));
  repo.write({ 'lefthook.yml': `${CONFIG}colors: false\n` });
  assert.match(ok(repo.cli('setup')).all, '`lefthook.yml` gets a step');
  const { written, committed } = repo.json('setup', '--yes', '--client', 'claude');
  assert.ok(written.includes('lefthook.yml') && committed.includes('lefthook.yml'));
  assert.is(ok(repo.git('show', 'HEAD:lefthook.yml')).stdout, `rc: '${OUR_RC}'\n${CONFIG}`);
  assert.equal(repo.out('diff', 'HEAD').match(/^[+-]\w.*/gm), ['+colors: false']);
  assert.equal(repo.json('setup', '--yes').committed, []);

  ok(repo.cli('run', 'api', '--worktree', '--', 'grep', 'lefthook-rc', 'lefthook.yml'));
  ok(repo.cli('uninstall'));
  assert.equal(
    [repo.read('lefthook.yml'), repo.read('../work-api/lefthook.yml')],
    [`${CONFIG}colors: false\n`, CONFIG],
  );
});

for (const [kind, name, text] of [
  ['in UTF-16', 'lefthook.yml', Buffer.from(`\uFEFF${CONFIG}`, 'utf16le')],
  ['that does not parse', 'lefthook.yml', 'a: [\n'],
  ['whose `rc` takes several lines of TOML', 'lefthook.toml', 'rc = """\n./env.sh"""\n'],
]) {
  test(`a config ${kind} is left alone, and the installer prints the step`, () => {
    const repo = prepared({ [name]: text });
    assert.match(ok(repo.cli('install-hooks')).all, /set `rc` to `.*lefthook-rc.sh.*and commit it/);
    assert.equal(readFileSync(repo.path(name)), Buffer.from(text));
  });
}

test.run();
