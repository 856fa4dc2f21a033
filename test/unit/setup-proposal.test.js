import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { REVIEWER_PRESETS } from '../../src/policy/review-settings.js';
import { parseCodeowners } from '../../src/setup/plan.js';
import { propose, proposeClients } from '../../src/setup/proposal-rules.js';
import { proposeReviewers } from '../../src/setup/reviewer-rules.js';
import { proposeTeam } from '../../src/setup/team-rules.js';
import { proposeCommands } from '../../src/setup/toolchain-rules.js';
import { weakCommands } from '../../src/setup/weak-command-rules.js';
import { parseAgentFlags } from '../../src/team/agents.js';
import { parseManifest, workspacePackages } from '../../src/toolchain/manifests.js';

/** `names` are files with no text. In `texts`, an object stands for its JSON. */
function project(names, texts = {}, programs = []) {
  const files = [...names.split(' '), ...Object.keys(texts)].filter(Boolean).sort();
  const text = (file) => (typeof texts[file] === 'object' ? JSON.stringify(texts[file]) : (texts[file] ?? ''));
  const manifests = files
    .filter((file) => file.endsWith('package.json'))
    .map((file) => [file.slice(0, -13) || '.', parseManifest(file, text(file))]);
  return {
    files,
    text,
    packages: workspacePackages(files, text),
    manifests: Object.fromEntries(manifests),
    owned: parseCodeowners(text('CODEOWNERS')),
    canRun: (program) => programs.includes(program),
  };
}

const teamOf = (...args) =>
  proposeTeam(project(...args))
    .developers.map(({ id, domains }) => `${id}=${domains}`)
    .join(' ');

function commandsOf(...args) {
  const { installs, checks, regenerate } = proposeCommands(project(...args));
  return [
    installs,
    checks.map(({ command }) => command),
    regenerate.map(({ paths, command }) => [`${paths}:`, ...command]),
  ].map((commands) => commands.map((words) => words.join(' ')).join('; '));
}

test('each workspace package gets an agent, in the form of each package manager', () => {
  const files =
    'packages/api/package.json packages/api/test/x/package.json packages/old/package.json packages/notes/a.md';
  const patterns = ['./packages/*/', '!packages/old'];
  assert.is(teamOf(files, { 'package.json': { workspaces: patterns } }), 'api=packages/api');
  assert.is(teamOf(files, { 'package.json': { workspaces: { packages: patterns } } }), 'api=packages/api');
  assert.is(
    teamOf(files, { 'pnpm-workspace.yaml': "packages:\n  - 'packages/**'\n  - '!**/test/**'\n" }),
    'api=packages/api old=packages/old',
  );
  assert.is(teamOf('crates/db/Cargo.toml', { 'Cargo.toml': '[workspace]\nmembers = ["crates/*"]' }), 'db=crates/db');
  assert.throws(() => project('', { 'package.json': '{ "a": }' }), /`package.json` cannot be read/);
});

test('ids are valid and distinct, and no folder name gives the right to push', () => {
  const folders = ['apps/web', 'libs/web', 'libs/Café_UI', 'libs/devops', 'libs/qa', '包/支付', '包/用户'];
  const { developers } = proposeTeam(
    project(folders.map((one) => `${one}/package.json`).join(' '), { 'package.json': { workspaces: ['*/*'] } }),
  );
  assert.equal(
    developers.map(({ id }) => id),
    ['apps-web', 'cafe-ui', 'libs-devops', 'qa', 'libs-web', 'dev', 'dev-2'],
  );
  assert.ok(developers.every(({ role }) => role === 'dev'));
});

test('without a workspace the team follows CODEOWNERS, and else the source folders', () => {
  const files = 'src/api/a.js src/api/v2/a.js src/web/a.js lib/a.js docs/a.js tests/web/a.js .github/a.yml';
  const rules =
    '* @all\r\n*.js @js\n/src/api/** @a @b # why\nsrc/api/v2 @b @a\n/.github/ @ops\n/gone/ @x\nlib/\n[Web] @web\n/src/web/\n';
  assert.is(teamOf(files, { CODEOWNERS: rules }), 'api=src/api web=src/web,tests/web');
  assert.is(teamOf(files, { CODEOWNERS: '* @all\n' }), 'lib=lib api=src/api web=src/web,tests/web');
  assert.is(teamOf('src/shop/a.py tests/test_a.py'), 'shop=src/shop,tests');
  assert.is(teamOf('src/index.js src/util/a.js deploy/a.js'), 'src=src');
  assert.is(teamOf(''), 'dev=**');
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
    'python3 -m unittest discover -s tests',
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
  const facts = { project: found, base: 'main', created: [], defined: [], roles: ['dev', 'qa', 'devops'], ignored: [] };
  const keys = (more, choices = {}) =>
    propose({ ...facts, config: {}, ...more }, choices)
      .additions.map(({ key }) => key.join('.'))
      .join(' ');
  assert.is(keys(), 'agents.src agents.devops base land.checks land.regenerate worktrees.setup');
  assert.is(
    keys({ config: { agents: { a: {} }, land: { checks: [] } } }, { without: ['install'] }),
    'base land.regenerate',
  );
  const config = { base: 'main', agents: { a: { domains: ['x'] } } };
  assert.is(keys({ config }), '');
  assert.is(keys({ config }, { agents: { a: ['x'] } }), '');
  assert.is(keys({ config }, { agents: { a: ['y'], b: [] } }), 'agents.a.domains agents.b');
  assert.match(keys({ created: [{ id: 'ops', role: 'devops', domains: [] }] }), /^agents.ops base/);
  assert.match(keys({ defined: ['dev', 'qa'] }), /^agents.dev agents.qa agents.devops base/);
});

test('`--agent` takes lists, globs with commas, and an agent named twice', () => {
  assert.equal(parseAgentFlags(['a=x,src/*.{ts,js}', 'qa=', 'a=y=z']), { a: ['x', 'src/*.{ts,js}', 'y=z'], qa: [] });
  assert.throws(() => parseAgentFlags(['src/api']), /is not <id>=<path>/);
});

test.run();
