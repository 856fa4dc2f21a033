// The real ESLint and Biome, installed as a project has them: in an ignored node_modules.
import { realpathSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { guarded, ok, PROJECT, refused } from '../support/sandbox.js';

const A = 'src/api/a.js';

function project(preset, modules, files) {
  const review = { reviewers: [{ preset, on: ['commit'] }], fixer: { preset } };
  const repo = guarded({ config: { review }, files: { '.gitignore': 'node_modules\n', ...files } });
  symlinkSync(realpathSync(path.join(PROJECT, modules)), repo.path('node_modules'), 'junction');
  return repo.as('backend');
}

const eslint = (files) =>
  project('eslint', 'test/tools/node_modules', {
    'eslint.config.mjs': `export default [{ rules: { 'prefer-const': 'error', 'no-eval': 'error', 'no-console': 'warn' } }];\n`,
    ...files,
  });

const biome = () =>
  project('biome', 'node_modules', {
    'biome.json': JSON.stringify({
      vcs: { enabled: true, clientKind: 'git', useIgnoreFile: true },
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

test('what ESLint cannot fix halts the review, and a syntax error counts off the touched lines', () => {
  const backend = eslint({ [A]: 'export function f() {\n  return 1;\n}\nexport const b = 2;\n' });
  refused(
    backend.commit({ [A]: 'export function f() {\n  return 1;\nexport const b = 2;\n' }),
    'review-failed',
    'Parsing error',
  );
  refused(backend.commit({ [A]: 'eval("1");\n' }), 'review-failed', 'no-eval', 'ask a person');
});

test('a broken ESLint config is inconclusive', () => {
  const backend = eslint({ 'eslint.config.mjs': 'throw new Error("bad config");\n' });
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
});

test.run();
