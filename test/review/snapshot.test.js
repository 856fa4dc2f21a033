// The snapshot that is kept between reviews, and how fixes get from it to the working tree.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { until } from '../support/processes.js';
import { FIND_WORDS, FIX_WORDS, reviewed, tool } from '../support/reviewers.js';
import { ok, repository, scratchFolder } from '../support/sandbox.js';

const A = 'src/api/a.txt';
const onPosix = process.platform === 'win32' ? test.skip : test;
/** Notes every file and folder that it finds, and what git says is staged. */
const LOOKS = `
const names = fs.readdirSync('.', { recursive: true }).filter((name) => !/^\\.(git|comunicate)/.test(name)).sort();
const files = Object.fromEntries(names.map((name) => [name, fs.statSync(name).isFile() ? read(name) : null]));
const git = (...words) => require('node:child_process').execFileSync('git', words, { encoding: 'utf8' });
fs.writeFileSync(process.env.HOME + '/seen', JSON.stringify({ files, status: git('status', '--porcelain') }));`;
const seenBy = (shell) => JSON.parse(shell.read(path.join(shell.env.HOME, 'seen')));

onPosix('the next review moves the kept snapshot, and finds it exact whatever a tool wrote into it', () => {
  const vandal = `
    if (calls === 1) {
      const { atime, mtime } = fs.statSync('same-size');
      fs.writeFileSync('same-size', 'TWO');
      fs.utimesSync('same-size', atime, mtime);
      fs.rmSync('deleted');
      fs.rmSync('linked', { recursive: true });
      fs.symlinkSync(process.env.OUTSIDE, 'linked');
      fs.mkdirSync('build/empty', { recursive: true });
      for (const file of ['build/ignored', 'stray']) fs.writeFileSync(file, 'x');
      git('init', '-q', 'nested');
      git('add', 'stray');
      git('config', 'status.showUntrackedFiles', 'nonsense');
    }`;
  const files = { 'same-size': 'one', deleted: 'two', 'linked/a': 'three', untouched: 'four', 'src/api/old/b': 'five' };
  const { repo, backend, reviewer } = reviewed({
    reviewer: LOOKS + vandal,
    files: { ...files, '.gitignore': 'build\n' },
  });
  for (const setting of ['core.trustctime=false', 'core.checkStat=minimal'])
    ok(repo.git('config', ...setting.split('=')));
  const OUTSIDE = scratchFolder();
  writeFileSync(path.join(OUTSIDE, 'mine'), '');
  ok(backend.with({ OUTSIDE }).commit({ [A]: '1' }));
  const untouched = () => statSync(path.join(reviewer.calls()[0].cwd, 'untouched')).ctimeMs;
  const written = untouched();

  ok(backend.git('rm', '-rq', 'src/api/old'));
  ok(backend.commit({ [A]: '2' }));
  const { 'src/api/old/b': _, ...kept } = files;
  assert.equal(seenBy(repo), {
    files: { ...kept, [A]: '2', linked: null, src: null, 'src/api': null },
    status: `M  ${A}\nD  src/api/old/b\n`,
  });
  assert.equal(
    [reviewer.calls()[1].cwd, untouched(), readdirSync(OUTSIDE)],
    [reviewer.calls()[0].cwd, written, ['mine']],
  );
});

test('an attributes file that a tool left in the snapshot does not convert the files of the next review', () => {
  const leaves = `if (calls === 1) fs.writeFileSync('src/.gitattributes', '* eol=crlf');`;
  const { repo, backend } = reviewed({ reviewer: LOOKS + leaves });
  for (const text of ['1\n', '2\n']) ok(backend.commit({ [A]: text }));
  const { files, status } = seenBy(repo);
  assert.equal(
    [files[path.normalize(A)], files[path.normalize('src/.gitattributes')], status],
    ['2\n', undefined, `M  ${A}\n`],
  );
});

test('a kept snapshot follows a file that becomes a folder, and back', () => {
  const { repo, backend } = reviewed({ reviewer: LOOKS });
  for (const name of ['src/api/x', 'src/api/x/y', 'src/api/x']) {
    ok(backend.git('rm', '-rq', '--ignore-unmatch', 'src/api/x'));
    ok(backend.commit({ [name]: name }));
    const seen = Object.entries(seenBy(repo).files).filter(([file, text]) => file.startsWith('src') && text);
    assert.equal(seen, [[path.normalize(name), name]]);
  }
});

test('a kept snapshot follows new attributes, keeps nothing that was lent, and is replaced when it is damaged', () => {
  const files = { 'b.txt': 'b\n', '.gitignore': 'local.env\n' };
  const { repo, backend, reviewer } = reviewed({ reviewer: LOOKS, files });
  const snapshot = () => reviewer.calls().at(-1).cwd;
  ok(backend.write({ 'local.env': 'x' }).commit({ [A]: '1' }));
  assert.equal([seenBy(repo).files['local.env'], existsSync(path.join(snapshot(), 'local.env'))], ['x', false]);
  ok(repo.commit({ '.gitattributes': 'b.txt eol=crlf\n' }));
  assert.is(seenBy(repo).files['b.txt'], 'b\r\n');
  for (const [at, damage] of [
    (folder) => writeFileSync(path.join(folder, '../index'), 'rubbish'),
    (folder) => rmSync(folder, { recursive: true }),
  ].entries()) {
    damage(snapshot());
    ok(backend.commit({ [A]: `after ${at}` }));
    assert.is(seenBy(repo).files[A], `after ${at}`);
  }
});

test("two reviews at once have a snapshot each, and never see each other's files", async () => {
  const GATE = path.join(scratchFolder(), 'gate');
  const waits = `const wait = () => { if (process.env.GATE && !fs.existsSync(process.env.GATE)) return setTimeout(wait, 20); ${LOOKS} }; wait();`;
  const { repo, backend, reviewer } = reviewed({ reviewer: waits });
  ok(backend.commit({ [A]: 'leaves a snapshot to compete for' }));
  const side = backend.worktree('side');
  const { cwd, env } = backend.stage({ 'src/api/first': '1' }).with({ GATE });
  const first = once(spawn('git', ['commit', '-m', 'x'], { cwd, env, stdio: 'ignore' }), 'exit');
  await until(() => reviewer.calls().length === 2);
  ok(side.commit({ 'src/api/second': '2' }));
  const ownFiles = () => Object.keys(seenBy(repo).files).filter((name) => /first|second/.test(name));
  assert.equal(ownFiles(), [path.normalize('src/api/second')]);
  writeFileSync(GATE, '');
  assert.is((await first)[0], 0);
  assert.equal(ownFiles(), [path.normalize('src/api/first')]);
});

test("without a temporary folder, a review works in git's folder", () => {
  const { repo, backend, reviewer } = reviewed({ fixer: FIX_WORDS });
  const nowhere = repo.path('../none');
  ok(backend.with({ TMPDIR: nowhere, TEMP: nowhere }).commit({ [A]: 'BAD\n' }));
  assert.equal([repo.read(A), reviewer.calls()[0].cwd.startsWith(repo.path('.git'))], ['good\n', true]);
});

test('the snapshots of a clone that is gone are cleared by any review', () => {
  const TMPDIR = scratchFolder();
  const [gone, other] = [reviewed(), reviewed()];
  ok(gone.backend.with({ TMPDIR }).commit({ [A]: '1' }));
  rmSync(gone.repo.cwd, { recursive: true });
  ok(other.backend.with({ TMPDIR }).commit({ [A]: '1' }));
  assert.equal(readdirSync(TMPDIR), [path.basename(path.dirname(other.reviewer.calls()[0].cwd))]);
});

test("a fix outside a sparse checkout's cone is made, and leaves a clean status", () => {
  const files = { 'src/api/.lintrc': '', 'src/api/other.txt': 'x', 'src/web/b.txt': 'b' };
  const { repo, backend } = reviewed({ reviewer: LOOKS + FIND_WORDS, fixer: FIX_WORDS, on: ['handoff'], files });
  ok(backend.git('switch', '-qc', 'feature'));
  ok(backend.commit({ [A]: 'BAD\n' }));
  ok(backend.git('sparse-checkout', 'set', '--sparse-index', 'src/web'));
  assert.not.match(ok(backend.cli('handoff')).all, 'in the way');
  assert.equal([repo.out('show', `HEAD:${A}`), repo.out('status', '--porcelain')], ['good', '']);
  assert.not.ok(existsSync(repo.path(A)));
  const seen = Object.keys(seenBy(repo).files).map((name) => path.basename(name));
  assert.equal(seen, ['src', 'api', '.lintrc', 'a.txt', 'web', 'b.txt']);
});

test('a partial, sparse clone is reviewed and fixed offline', () => {
  const review = {
    reviewers: [{ preset: 'builtin' }, { command: tool(FIND_WORDS).command, format: 'rdjsonl' }],
    fixer: { command: tool(FIX_WORDS).command },
  };
  const files = {
    '.comunicaterc': JSON.stringify({ review }),
    [A]: 'BAD old\n',
    'far/b.txt': 'b\n',
    'far/gone.txt': 'gone\n',
  };
  const origin = repository({ files });
  ok(origin.git('switch', '-qc', 'feature'));
  ok(origin.git('rm', '-q', 'far/gone.txt'));
  for (const text of ['first\n', 'second\n']) ok(origin.commit({ 'src/api/c.txt': text }));
  ok(origin.git('switch', '-q', 'main'));
  ok(origin.git('config', 'uploadpack.allowFilter', 'true'));
  ok(
    origin.git(
      'clone',
      '-q',
      '--filter=blob:none',
      '--sparse',
      '-b',
      'feature',
      pathToFileURL(origin.cwd).href,
      '../clone',
    ),
  );
  const clone = origin.in('../clone');
  ok(clone.git('sparse-checkout', 'set', 'src'));
  for (const command of ['init', 'install-hooks']) ok(clone.cli(command));
  const backend = clone.with({ COMUNICATE_TOKEN: clone.json('create-agent', 'backend', '--domain', 'src').token });
  rmSync(origin.cwd, { recursive: true });
  assert.match(
    ok(backend.commit({ [A]: 'BAD old\nfine\n', 'src/api/new.txt': 'BAD\n' })).all,
    'fixed: src/api/new.txt',
  );
  assert.match(ok(backend.cli('handoff')).stdout, '3 files passed');
});

onPosix('a delivery that is interrupted at any step is finished by the retry', () => {
  const { repo, backend } = reviewed({ fixer: FIX_WORDS });
  const real = repo.run('sh', ['-c', 'command -v git']).stdout.trim();
  // Git puts GIT_EXEC_PATH first on its hooks' PATH. This git interrupts its caller, as Ctrl-C would.
  const GIT_EXEC_PATH = scratchFolder();
  const script = `#!/bin/sh\ncase "$*" in $STEP) kill -INT $PPID; exit 130 ;; esac\nexec "${real}" "$@"\n`;
  writeFileSync(path.join(GIT_EXEC_PATH, 'git'), script, { mode: 0o755 });
  const steps = { 'cat-file --filters --path=src/api/2*': 'BAD', 'update-index -z --index-info': 'good' };
  for (const [at, [STEP, onDisk]] of Object.entries(steps).entries()) {
    const paths = [1, 2, 3].map((n) => `src/api/${n}-${at}.txt`);
    const words = (read) => paths.map((file) => read(file).trim());
    backend.stage(Object.fromEntries(paths.map((file) => [file, 'BAD\n'])));
    assert.is.not(backend.with({ GIT_EXEC_PATH, STEP }).git('commit', '-m', 'x').code, 0);
    assert.equal(
      words((file) => repo.read(file)),
      [onDisk, onDisk, onDisk],
    );
    assert.not.match(ok(backend.git('commit', '-m', 'x')).all, 'in the way');
    assert.equal(
      [words((file) => repo.out('show', `HEAD:${file}`)), repo.out('status', '--porcelain')],
      [['good', 'good', 'good'], ''],
    );
  }
});

test.run();
