// docs/work.md: "Dependencies and submodules".
import { test } from 'uvu';
import { setupInputs } from '../../src/toolchain/install-rules.js';
import { table } from './table.js';

function inputs(files, line) {
  const read = (path) => (typeof files[path] === 'object' ? JSON.stringify(files[path]) : (files[path] ?? ''));
  const found = setupInputs({ paths: new Set(Object.keys(files)), read }, [line.split(' ')]);
  return JSON.stringify(found.map(([path, part]) => [path, part ?? read(path)]));
}

const root = (fields) => ({ 'package.json': { name: 'shop', ...fields } });
const python = (rest) => ({ 'pyproject.toml': `[project]\nname = "shop"\n${rest}` });
const scripts = (own) => root({ scripts: own });
const NESTED = { 'a/package.json': { dependencies: { b: '1' } } };

table(
  'whether a change makes the setup run again',
  (line, files, change) => inputs(files, line) !== inputs({ ...files, ...change }, line),
  [
    ['a source', 'npm ci', root(), { 'a.js': '1' }, false],
    ['the lockfile', 'npm ci', root(), { 'package-lock.json': '1' }, true],
    ['a dependency that is not locked', 'npm ci', root(), root({ dependencies: { a: '1' } }), true],
    ['a field that is not known', 'npm ci', root(), root({ overrides: { a: '1' } }), true],
    ['a manifest that no longer parses', 'npm ci', root(), { 'package.json': '{' }, true],
    ['exports and a test script', 'npm ci', root(), root({ exports: './a.js', scripts: { test: 'a' } }), false],
    ['an install script', 'npm ci', root(), scripts({ prepare: 'husky' }), true],
    ['a script, beside husky', 'npm ci', scripts({ prepare: 'husky' }), scripts({ prepare: 'husky', a: 'a' }), false],
    [
      'a script that one runs',
      'npm ci',
      scripts({ prepare: 'npm run a' }),
      scripts({ prepare: 'npm run a', a: 'a' }),
      true,
    ],
    ['a script that the setup runs', 'npm run a', root(), scripts({ a: 'a' }), true],
    ['a script, where the setup is unknown', 'make deps', root(), scripts({ a: 'a' }), true],
    ['a file that the setup names', 'sh ./setup.sh', {}, { 'setup.sh': '1' }, true],
    ['a patch', 'pnpm install --frozen-lockfile', root(), { 'patches/a.patch': '1' }, true],
    ['a fixture', 'npm ci', root(), NESTED, false],
    ['a member', 'npm ci', root({ workspaces: ['*'] }), NESTED, true],
    ["a member of pnpm's", 'pnpm install', { 'pnpm-workspace.yaml': '' }, NESTED, true],
    ['a local package', 'npm ci', root({ dependencies: { a: 'file:a' } }), NESTED, true],
    ['the folder that the setup enters', 'sh -c cd a && npm ci', {}, NESTED, true],
    ['the folder that a flag names', 'npm ci --prefix a', {}, NESTED, true],
    ['the same, in one word', 'npm ci --prefix=a', {}, NESTED, true],
    ['a crate, for npm', 'npm ci', root(), { 'Cargo.lock': '1' }, false],
    ['a crate, for uv', 'uv sync --locked', python(''), { 'Cargo.lock': '1' }, true],
    ['a Node package, for uv', 'uv sync --locked', python(''), root(), false],
    ["a linter's table", 'uv sync', python(''), python('\n[tool.ruff.lint]\nselect = ["E"]\n'), false],
    ['a table after it', 'uv sync', python('[tool.ruff]\n'), python('[tool.ruff]\n[tool.uv]\npackage = false'), true],
    ['requirements', '.venv/bin/python -m pip install -r deps.in', {}, { 'deps.in': 'idna' }, true],
  ],
);

test.run();
