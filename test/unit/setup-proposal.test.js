import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { REVIEWER_PRESETS } from '../../src/policy/review-settings.js';
import { propose, proposeClients } from '../../src/setup/proposal-rules.js';
import { proposeReviewers } from '../../src/setup/reviewer-rules.js';
import { proposeCommands } from '../../src/setup/toolchain-rules.js';
import { weakCommands } from '../../src/setup/weak-command-rules.js';
import { parseAgentFlags } from '../../src/team/agents.js';
import { project } from '../support/project.js';

function commandsOf(...args) {
  const { installs, checks, regenerate } = proposeCommands(project(...args));
  return [
    installs,
    checks.map(({ command }) => command),
    regenerate.map(({ paths, command }) => [`${paths}:`, ...command]),
  ].map((commands) => commands.map((words) => words.join(' ')).join('; '));
}

test('the workspace packages are read in the form of each package manager', () => {
  const packages = (...args) => project(...args).packages.join(' ');
  const files =
    'packages/api/package.json packages/api/test/x/package.json packages/old/package.json packages/notes/a.md';
  const patterns = ['./packages/*/', '!packages/old'];
  assert.is(packages(files, { 'package.json': { workspaces: patterns } }), 'packages/api');
  assert.is(packages(files, { 'package.json': { workspaces: { packages: patterns } } }), 'packages/api');
  assert.is(
    packages(files, { 'pnpm-workspace.yaml': "packages:\n  - 'packages/**'\n  - '!**/test/**'\n" }),
    'packages/api packages/old',
  );
  assert.is(packages('crates/db/Cargo.toml', { 'Cargo.toml': '[workspace]\nmembers = ["crates/*"]' }), 'crates/db');
  assert.throws(() => project('', { 'package.json': '{ "a": }' }), /`package.json` cannot be read/);
});

test('the commands are those of the package manager whose lockfile is there', () => {
  const root = (more) => ({ 'package.json': { scripts: { test: 'vitest' }, devDependencies: { a: '1' }, ...more } });
  assert.equal(commandsOf('package-lock.json', root()), [
    'npm ci',
    'npm test',
    'package-lock.json: npm install --package-lock-only',
  ]);
  assert.equal(commandsOf('', root()), ['npm install --no-package-lock', 'npm test', '']);
  assert.equal(commandsOf('pnpm-lock.yaml', root()), [
    'pnpm install --frozen-lockfile',
    'pnpm test',
    'pnpm-lock.yaml: pnpm install --lockfile-only',
  ]);
  assert.is(commandsOf('yarn.lock', root())[0], 'yarn install --frozen-lockfile');
  assert.is(
    commandsOf('yarn.lock package-lock.json', root({ packageManager: 'yarn@4.1.0' }))[0],
    'yarn install --immutable',
  );
  assert.is(commandsOf('bun.lock', root())[1], 'bun run test');
  assert.equal(commandsOf('uv.lock tests/test_a.py'), [
    'uv sync --locked --all-packages --all-extras --all-groups',
    'uv run --locked --all-packages --all-extras --all-groups python -m pytest',
    'uv.lock: uv lock',
  ]);
  assert.is(
    commandsOf('', { 'tests/test_a.py': 'import unittest' }, ['python3'])[1],
    'python -m unittest discover -s tests',
  );
  assert.equal(commandsOf('go.mod go.sum'), ['', 'go test ./...', 'go.sum: go mod tidy']);
  assert.is(commandsOf('', { Makefile: 'all:\ntest: all\n' })[1], 'make test');
});

test('every crate and module is tested, and none that is only data', () => {
  const checks = (...args) => proposeCommands(project(...args)).checks.map(({ command }) => command.join(' '));
  assert.equal(checks('Cargo.lock a/Cargo.toml tests/fixtures/x/Cargo.toml', { 'Cargo.toml': '[workspace]' }), [
    'cargo test --workspace --locked',
  ]);
  assert.equal(checks('Cargo.toml tool/Cargo.toml'), [
    'cargo test --workspace',
    'cargo test --workspace --manifest-path tool/Cargo.toml',
  ]);
  assert.equal(checks('go.mod a.go b/go.mod b/c/b.go empty/go.mod testdata/go.mod testdata/a.go'), [
    'go -C b test ./...',
    'go test ./...',
  ]);
  assert.equal(checks('a/go.mod a/a.go b/go.mod b/b.go', { 'go.work': 'use (\n ./a\n // ./b\n)' }), [
    'go -C a test ./...',
    'env GOWORK=off go -C b test ./...',
  ]);
});

test('projects in folders of their own are tested, and so is each folder of unittest', () => {
  const tested = { scripts: { test: 'jest' } };
  const texts = {
    'package.json': tested,
    'web/package.json': tested,
    'examples/a/package.json': tested,
    'api/pyproject.toml': '[project]',
  };
  assert.equal(commandsOf('web/package-lock.json api/tests/test_a.py', texts), [
    'sh -c cd web && npm ci; python -m venv .venv; sh -c cd api && python -m pip install --require-virtualenv -e . pytest',
    'npm test; sh -c cd web && npm test; sh -c cd api && python -m pytest',
    'web/package-lock.json: sh -c cd web && npm install --package-lock-only',
  ]);
  assert.is(
    commandsOf('tests/b/test_b.py tests/b/c/__init__.py tests/b/c/test_c.py', {
      'tests/a/test_a.py': 'import unittest',
    })[1],
    'python -m unittest discover -s tests/a; python -m unittest discover -s tests/b',
  );
});

test('Python with no package manager gets an environment of its own, if it needs anything', () => {
  const installs = (...args) => proposeCommands(project(...args)).installs.map((words) => words.slice(2).join(' '));
  assert.equal(
    installs('tests/test_a.py requirements-dev.txt', {
      'pyproject.toml': '[project]\n[project.optional-dependencies]\ndocs = []\ntest = []\n',
    }),
    ['venv .venv', 'pip install --require-virtualenv -r requirements-dev.txt -e .[test] pytest'],
  );
  assert.equal(installs('', { 'tests/test_a.py': 'import unittest' }), []);
});

test('a weak command is named only where a better one would be proposed', () => {
  const named = (found, check, setup) =>
    weakCommands(
      () => found,
      { checks: [{ command: check.split(' ') }], regenerate: [] },
      { setup: setup?.split(' ') },
    ).map(({ problem }) => problem.split('`')[1]);
  assert.equal(named(project('Cargo.toml'), 'cargo test'), ['cargo test']);
  assert.equal(named(project('Cargo.toml'), 'cargo test --workspace'), []);
  assert.equal(named(project('go.mod a.go'), 'go test ./...'), []);
  assert.equal(named(project('go.mod a.go b/go.mod b/b.go'), 'go test ./...'), ['go test ./...']);
  assert.equal(named(project('uv.lock test_a.py'), 'uv run python -m pytest', 'uv sync --frozen'), [
    'uv sync --frozen',
    'uv run python -m pytest',
  ]);
  assert.equal(named(project('poetry.lock test_a.py'), 'poetry run python -m pytest', 'poetry install'), [
    'poetry install',
  ]);
  const yarn = (manifest) =>
    named(
      project('yarn.lock', { 'package.json': manifest, 'a/package.json': {} }),
      'yarn test',
      'yarn install --frozen-lockfile',
    );
  assert.equal([yarn({}), yarn({ workspaces: ['a'] })], [[], ['yarn install --frozen-lockfile']]);
  assert.equal(named(project('setup.py test_a.py'), 'python3 -m pytest'), ['python3 -m pytest']);
  assert.equal(named(project('setup.py test_a.py'), 'python3 -m pytest', 'make venv'), []);
});

test('a test script that only fails, or never ends, is no check', () => {
  const checks = (scripts) => commandsOf('', { 'package.json': { scripts } })[1];
  assert.is(checks({ test: 'echo "Error: no test specified" && exit 1' }), '');
  assert.is(checks({ test: 'jest --watch', 'test:ci': 'jest' }), 'npm run test:ci');
  assert.is(checks({ test: 'jest --watchAll=false' }), 'npm test');
  const packages = {
    'package.json': { workspaces: ['*'] },
    'a/package.json': { scripts: { test: 'jest' } },
    'b/package.json': {},
  };
  assert.is(commandsOf('', packages)[1], 'npm test --workspaces --if-present');
  assert.is(commandsOf('yarn.lock', packages)[1], 'yarn --cwd a test');
  assert.is(
    commandsOf('', { ...packages, 'b/package.json': { scripts: { test: 'jest --watch' } } })[1],
    'npm --prefix a test',
  );
});

test('a linter is a reviewer only if it is configured and can run', () => {
  const found = (...args) => {
    const { reviewers, missing } = proposeReviewers(project(...args));
    assert.ok(reviewers.every(({ preset }) => REVIEWER_PRESETS[preset]));
    return [reviewers.map(({ preset }) => preset), missing];
  };
  const manifest = { 'package.json': { devDependencies: { eslint: '1', prettier: '1', typescript: '1' } } };
  assert.equal(found('eslint.config.mjs .prettierrc.json tsconfig.json', manifest), [
    ['eslint', 'prettier', 'tsc'],
    [],
  ]);
  assert.equal(found('.eslintrc.json biome.json', { ...manifest, 'tsconfig.json': { references: [] } }), [
    [],
    ['biome'],
  ]);
  assert.equal(found('', { 'pyproject.toml': '[tool.ruff.lint]' }), [[], ['ruff']]);
  assert.equal(found('ruff.toml', {}, ['ruff']), [['ruff'], []]);
});

test('clients are found by their files or their programs', () => {
  const found = (paths, programs) => proposeClients(project('', {}, programs), (path) => paths.includes(path));
  assert.equal(found(['.cursor', 'AGENTS.md'], ['claude']), ['claude', 'cursor']);
  assert.equal(found(['AGENTS.md']), ['codex']);
  assert.equal(found([]), []);
});

test('what the config says stays, and one that is set up gains nothing', () => {
  const found = project('src/a.js package-lock.json', { 'package.json': { scripts: { test: 'jest' } } });
  const facts = {
    project: found,
    history: [],
    lockfiles: ['**/uv.lock'],
    base: 'main',
    created: [],
    defined: [],
    roles: ['dev', 'qa', 'devops'],
    ignored: [],
  };
  const keys = (more, choices = {}) =>
    propose({ ...facts, config: {}, ...more }, choices)
      .additions.map(({ key }) => key.join('.'))
      .join(' ');
  assert.is(keys(), 'agents.src agents.devops open base land.checks land.regenerate worktrees.setup');
  assert.is(
    keys({ config: { agents: { a: {} }, land: { checks: [] } } }, { without: ['install'] }),
    'open base land.regenerate',
  );
  assert.not.match(keys({ config: { open: ['docs'] } }), 'open');
  assert.not.match(keys({ config: { open: [] } }), 'open');
  assert.not.match(keys({}, { without: ['open'] }), 'open');
  assert.match(keys({ config: { open: facts.lockfiles } }), 'open');
  const config = { base: 'main', agents: { a: { domains: ['x'] } } };
  assert.is(keys({ config }), '');
  assert.is(keys({ config }, { agents: { a: ['x'] } }), '');
  assert.is(keys({ config }, { agents: { a: ['y'], b: [] } }), 'agents.a.domains agents.b');
  assert.match(keys({ created: [{ id: 'ops', role: 'devops', domains: [] }] }), /^agents.ops open base/);
  assert.match(keys({ defined: ['dev', 'qa'] }), /^agents.dev agents.qa agents.devops open base/);
});

test('`--agent` takes lists, globs with commas, and an agent named twice', () => {
  assert.equal(parseAgentFlags(['a=x,src/*.{ts,js}', 'qa=', 'a=y=z']), { a: ['x', 'src/*.{ts,js}', 'y=z'], qa: [] });
  assert.throws(() => parseAgentFlags(['src/api']), /is not <id>=<path>/);
});

test.run();
