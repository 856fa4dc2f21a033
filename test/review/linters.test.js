// The real ESLint, Biome, tsc, Prettier and Vitest, installed as a project has them: in an ignored node_modules.
import { readFileSync, realpathSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { guarded, ok, PROJECT, refused } from '../support/sandbox.js';

const A = 'src/api/a.js';

const TOOLS = 'test/tools/node_modules';
const healedBy = (preset) => ({ reviewers: [{ preset, on: ['commit'] }], fixer: { preset } });

function project(review, modules, files) {
  const repo = guarded({ config: { review }, files: { '.gitignore': 'node_modules\n', ...files } });
  symlinkSync(realpathSync(path.join(PROJECT, modules)), repo.path('node_modules'), 'junction');
  return repo.as('backend');
}

const eslint = (files) =>
  project(healedBy('eslint'), TOOLS, {
    'eslint.config.mjs': `export default [{ ignores: ['**/made.js'] }, { rules: { 'no-undef': 'error', 'prefer-const': 'error', 'no-eval': 'error', 'no-console': 'warn' }, languageOptions: { globals: { console: true } } }];\n`,
    ...files,
  });

const biome = () =>
  project(healedBy('biome'), 'node_modules', {
    'biome.json': JSON.stringify({
      vcs: { enabled: true, clientKind: 'git', useIgnoreFile: true },
      files: { includes: ['**', '!**/made.js'] },
      linter: { rules: { style: { useConst: 'error' } } },
    }),
  });

test('ESLint finds a fault, and its --fix heals the commit', () => {
  const backend = eslint({ 'src/api/gone.js': 'export {};\n' });
  ok(backend.git('rm', '-q', 'src/api/gone.js'));
  const { all } = ok(backend.commit({ [A]: 'let a = 1;\nconsole.log(a);\n', 'src/api/notes.md': 'let\n' }));
  assert.match(all, `fixed: ${A}:1 CRITICAL eslint/prefer-const`);
  assert.match(all, `noted: ${A}:2 HIGH eslint/no-console`);
  assert.is(backend.out('show', `HEAD:${A}`), 'const a = 1;\nconsole.log(a);');
  assert.is(backend.out('status', '--porcelain'), '');
});

test('what ESLint cannot fix goes back to the agent, and its own fixing uses up no attempt', () => {
  const backend = eslint();
  const said = ['fixed: ', 'no-eval', '2 attempts left'];
  const { all } = refused(backend.commit({ [A]: 'let a = 1;\neval(a);\n' }), 'review-failed', ...said);
  assert.not.match(all, /could not work|changed nothing/);
  assert.is(backend.out('show', `:${A}`), 'const a = 1;\neval(a);');
});

test('ESLint: a deleted import counts though no flagged line is touched, and a fault that was there does not', () => {
  const rest = 'eval("1");\nexport const b = join();\n';
  const backend = eslint({ [A]: `import { join } from 'path';\n${rest}` });
  assert.not.match(refused(backend.commit({ [A]: rest }), 'review-failed', "'join' is not defined").all, 'no-eval');
});

test('a broken ESLint config is inconclusive, and `doctor` says so beforehand', () => {
  const backend = eslint({ 'eslint.config.mjs': 'throw new Error("bad config");\n' });
  const { code, stdout } = backend.cli('doctor');
  assert.is(code, 1);
  assert.match(stdout, /`eslint` failed when tried.*bad config/);
  refused(backend.commit({ [A]: 'export {};\n' }), 'review-inconclusive', 'bad config');
});

test('Biome finds a fault, and its --write heals the commit', () => {
  const backend = biome();
  const file = 'src/api/[id]/é 1.js';
  assert.match(
    ok(backend.commit({ [file]: 'let a = 1;\nexport default a;\n' })).all,
    `fixed: ${file}:1 CRITICAL biome/lint/style/useConst`,
  );
  assert.is(backend.out('show', `HEAD:${file}`), 'const a = 1;\nexport default a;');
  refused(backend.commit({ [A]: 'debugger;\n' }), 'review-failed', 'noDebugger');
  refused(backend.commit({ [A]: 'export function f() {\n' }), 'review-failed', 'biome/parse');
  refused(backend.commit({ [A]: Buffer.from('a = "\xff";\n', 'latin1') }), 'review-failed', 'valid UTF-8');
});

test('Biome 2.1, which writes no SARIF, reviews and fixes', () => {
  const settings = JSON.stringify({ linter: { rules: { style: { useConst: 'error' } } } });
  const backend = project(healedBy('biome'), TOOLS, { 'biome.json': settings });
  assert.match(backend.run('node_modules/.bin/biome', ['--version']).stdout, '2.1.');
  assert.not.match(ok(backend.cli('doctor')).all, 'biome');
  assert.match(ok(backend.commit({ [A]: 'let a = 1;\nexport default a;\n' })).all, `fixed: ${A}:1 CRITICAL`);
  refused(backend.commit({ [A]: 'debugger;\n' }), 'review-failed', 'noDebugger');
});

for (const [name, make] of Object.entries({ eslint, biome })) {
  test(`a file that ${name} ignores has not passed`, () => {
    const backend = make().stage({ [A]: 'export const a = 1;\n', 'src/api/made.js': 'debugger;\n' });
    assert.is(
      ok(backend.cli('review', '--staged')).stdout,
      `1 file passed review by ${name}.\nNot searched by any reviewer: src/api/made.js\n`,
    );
  });
}

test('tsc reports what a change breaks in another file, and not what was broken before', () => {
  const backend = project({ reviewers: [{ preset: 'tsc', on: ['commit'] }] }, TOOLS, {
    'tsconfig.json': JSON.stringify({ compilerOptions: { strict: true, types: [], lib: ['es5'] }, include: ['src'] }),
    'src/api/a.ts': 'export const a = 1;\n',
    'src/web/b.ts': "import { a } from '../api/a';\nexport const b: number = a;\nexport const old: boolean = 1;\n",
  });
  assert.not.match(ok(backend.cli('doctor')).all, 'tsc');
  backend.stage({ 'src/api/a.ts': 'export const a = 2;\n' });
  assert.is(ok(backend.cli('review', '--staged')).stdout, '1 file passed review by tsc.\n');
  const { all } = refused(
    backend.commit({ 'src/api/a.ts': "export const a = '';\n" }),
    'review-failed',
    'src/web/b.ts',
  );
  assert.equal(all.match(/line \d: CRITICAL tsc\/TS\d+/g), ['line 2: CRITICAL tsc/TS2322']);
  ok(backend.git('rm', '-qf', 'src/api/a.ts'));
  refused(backend.git('commit', '-m', 'x'), 'review-failed', 'TS2307');
});

test('Prettier formats what the change left unformatted, and reports a syntax error', () => {
  const backend = project(healedBy('prettier'), TOOLS, {
    '.prettierignore': 'made.js\n',
    'src/api/old.js': 'a  = 1\n',
  });
  backend.stage({ [A]: 'a  = 1\n', 'src/api/made.js': 'a  = 1\n', 'src/api/old.js': 'a  = 2\n' });
  const { edited, files, unread } = backend.json('review', '--staged').review;
  assert.equal([edited, files, unread, backend.read(A)], [[A], 2, [{ path: 'src/api/made.js' }], 'a = 1;\n']);
  refused(backend.commit({ [A]: 'a = (\n' }), 'review-failed', 'prettier/syntax', '2 attempts left');
});

test('Vitest runs on what is staged, and its failure shows the end of its output and the whole log', () => {
  const reviewers = [{ name: 'tests', command: ['vitest', 'run', '--no-cache'], passFiles: false, on: ['commit'] }];
  const backend = project({ reviewers }, TOOLS, {
    [A]: 'export const a = 1;\n',
    'a.test.mjs': `import { expect, test } from 'vitest';\nimport { a } from './${A}';\ntest('a', () => expect(a % 2).toBe(1));\n`,
  });
  backend.stage({ [A]: 'export const a = 2;\n' }).write({ [A]: 'export const a = 3;\n' });
  const { all } = refused(backend.git('commit', '-m', 'x'), 'review-failed');
  assert.match(all, /^ {4}\| +Tests +1 failed/m);
  assert.match(readFileSync(/the whole log: (.+)/.exec(all)[1], 'utf8'), 'expected +0 to be 1');
  assert.is(ok(backend.git('commit', '-qam', 'x')).all, '');
});

test.run();
