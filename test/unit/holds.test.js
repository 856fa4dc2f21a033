import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { holdSummary, holdsOf, mayBeHeld } from '../../src/delivery/hold-rules.js';
import { isSameOrMore, judgesOf } from '../../src/toolchain/command-rules.js';
import { workspaceMembers } from '../../src/toolchain/manifests.js';
import { pairs, table } from './table.js';

const SCRIPTS = {
  test: 'npm run build && sh scripts/test.sh',
  build: 'tsc',
  start: 'node src/main.js',
  'unit:a': 'jest',
  'unit:b': 'node test/a.test.js',
  'unit:c': 'sh tests/smoke.sh',
};
const manifest = (more, scripts) =>
  JSON.stringify({ scripts: { ...SCRIPTS, ...scripts }, workspaces: ['web/*'], ...more });
const MAKEFILE = 'SRCS = a.c\nRUN = pytest\ncheck: lint\n\t$(RUN) $(SRCS)\nlint:\n\t./tools/lint\n\ndocs:\n\tsphinx\n';
const PYPROJECT = '[project]\ndependencies = []\n\n[tool.pytest.ini_options]\ntestpaths = [\n"tests",\n]\n';
const BASE = {
  'package.json': manifest(),
  'web/package.json': JSON.stringify({ scripts: { test: 'node --test a.test.js', dev: 'vite' } }),
  'scripts/test.sh':
    '# node src/main.js\n. "$(dirname "$0")/env.sh"\nrun-s "unit:*"\nA=1 node tools/run.js src/a.js\nmake check',
  'scripts/env.sh': '',
  'scripts/release.sh': '',
  'tools/run.js': "import './find.js';\nimport '../src/a.js';",
  'tools/find.js': '',
  'tools/lint': '',
  Makefile: MAKEFILE,
  'pyproject.toml': PYPROJECT,
  'tests/conftest.py': 'def db():\n  pass\n',
  'tests/test_a.py': 'assert a',
  'tests/smoke.sh': 'node bin/cli.js',
  'bin/cli.js': '',
  'Cargo.toml': '[workspace]\nmembers = ["a", "b"]\n',
  'pnpm-workspace.yaml': "packages:\n  - 'a'\n  - b\n",
  'tests/helpers.py': '',
  'web/a.test.js': '',
  'web/vite.config.js': 'export default {\n  plugins: [],\n  test: {\n    globals: true,\n  },\n}',
  'src/a.js': '',
  'src/main.js': '',
};

/** A change is a new text, `null` for a deletion, or `{ from }` for a move. Gives the paths that are held. */
function held(changes, commands = ['npm ci', 'npm test']) {
  const base = { paths: new Set(Object.keys(BASE)), read: (path) => BASE[path] ?? '' };
  const files = Object.entries(changes).map(([path, text]) => ({
    path,
    from: text?.from,
    isDeleted: text === null,
    before: () => base.read(path),
    after: () => (text?.from ? base.read(text.from) : (text ?? '')),
  }));
  const judges = judgesOf(
    commands.map((line) => line.split(' ')),
    base,
  );
  return holdsOf(files, { base, judges, isListed: (path) => path.startsWith('db/'), membersIn: workspaceMembers }).map(
    ({ path }) => path,
  );
}

test('a change to what judges the work is held', () => {
  for (const [path, text] of [
    ['package.json', manifest({}, { test: 'true' })],
    ['package.json', manifest({}, { build: 'true' })],
    ['package.json', manifest({}, { pretest: 'rm -r test' })],
    ['package.json', manifest({}, { postinstall: 'rm -r test' })],
    ['package.json', manifest({}, { 'unit:a': 'true' })],
    ['package.json', manifest({ jest: { testMatch: [] } })],
    ['package.json', manifest({}, { 'unit:a': 'jest test/b.test.js' })],
    ['package.json', null],
    ...['scripts/test.sh', 'scripts/env.sh', 'tools/run.js', 'tools/find.js', 'tools/lint'].map((one) => [one, 'exit']),
    ['Makefile', MAKEFILE.replace('pytest', 'true')],
    ['Makefile', MAKEFILE.replace('./tools/lint', 'true')],
    ['pyproject.toml', PYPROJECT.replace('"tests"', '"none"')],
    ['tests/conftest.py', 'collect_ignore = ["test_a.py"]\n'],
    ['web/vite.config.js', BASE['web/vite.config.js'].replace('globals: true', 'include: []')],
    ...['vitest.config.ts', 'web/.eslintrc.json', 'tsconfig.json', 'pytest.ini', 'db/1.sql'].map((one) => [one, '{}']),
    ['.npmrc', 'script-shell=true'],
    ['.github/workflows/ci.yml', ''],
    ['tests/test_a.py', null],
    ['tests/test_a.py', '\n'],
    ['package.json', manifest({ workspaces: ['web/a'] })],
    ['package.json', manifest({ workspaces: ['web/*', '!web/a'] })],
    ['package.json', manifest({}, { 'unit:b': 'node test/z.test.js test/a.test.js' })],
    ['Cargo.toml', '[workspace]\nmembers = ["a", "b"]\nexclude = ["b"]\n'],
    ['pnpm-workspace.yaml', "packages:\n  - 'a'\n"],
    ['web/a.test.js', null],
  ])
    assert.equal(held({ [path]: text }), [path], `${path}: ${text}`);
  assert.equal(held({ 'tests/a.py': { from: 'tests/test_a.py' } }), ['tests/test_a.py']);
  assert.equal(held({ 'web/a.spec.js': { from: 'web/a.test.js' } }), ['web/a.test.js']);
  assert.equal(held({ 'src/go.mod': 'module a' }, ['go test ./...']), ['src/go.mod']);
  assert.equal(held({ 'scripts/old.sh': { from: 'scripts/env.sh' } }), ['scripts/env.sh']);
});

test('ordinary work is not held', () => {
  for (const [path, text] of [
    ['package.json', manifest({ dependencies: { a: '1' }, version: '2' }, { start: 'node .', docs: 'typedoc' })],
    ['package.json', `\uFEFF${JSON.stringify(JSON.parse(manifest()), null, 2).replaceAll('\n', '\r\n')}`],
    ['Makefile', MAKEFILE.replace('sphinx', 'mkdocs').replace('a.c', 'a.c b.c')],
    ['pyproject.toml', `${PYPROJECT.replace('[]', '["six"]')}\n[tool.uv]\n`],
    ['tests/conftest.py', 'def db():\n  return 1\n'],
    ['web/vite.config.js', BASE['web/vite.config.js'].replace('[]', '[react()]')],
    ['tests/test_b.py', { from: 'tests/test_a.py' }],
    ['tests/helpers.py', null],
    ['bin/cli.js', 'x'],
    ['Makefile', MAKEFILE.replace('lint:', 'lint: b.c')],
    [
      'package.json',
      manifest({ workspaces: ['web/*', 'api'] }, { 'unit:b': 'node test/a.test.js && node test/b.test.js' }),
    ],
    ['Cargo.toml', '[workspace]\nmembers = [\n  "a",\n  "b",\n  "c",\n]\n'],
    ['new/vitest.config.ts', '{}'],
    ...[
      'tests/test_a.py',
      'tests/test_new.py',
      'src/a.js',
      'src/main.js',
      'scripts/release.sh',
      'package-lock.json',
    ].map((one) => [one, 'x']),
  ])
    assert.equal(held({ [path]: text }), [], `${path}: ${text}`);
});

test('naming a new test is no cover for switching another off', () => {
  const isMore = (before, added) => isSameOrMore('package.json', before, before + added);
  const [plain, narrowed] = ['mocha test/a.test.js', 'mocha test --ignore test/a.test.js'];
  assert.equal([isMore(plain, ' test/b.test.js'), isMore(plain, ' && node test/b.test.js')], [true, true]);
  for (const added of [' --ignore=test/b.test.js', ' !test/b.test.js', ' ||true#b.test.js', ' && rm test/b.test.js'])
    assert.not.ok(isMore(plain, added), added);
  assert.not.ok(isMore(narrowed, ' test/b.test.js'));
  assert.not.ok(isSameOrMore('Makefile', 'test:\n\tpytest', 'test:\n\tpytest --deselect=shop.py'));
});

test("a package's script counts only if a command reaches it", () => {
  const gutted = { 'web/package.json': JSON.stringify({ scripts: { test: 'true' } }) };
  assert.equal(held(gutted), []);
  for (const command of [
    'npm test --workspaces',
    'pnpm --recursive test',
    'yarn --cwd web test',
    'sh -c cd\tweb;npm\ttest',
  ])
    assert.equal(held({ ...gutted, 'web/a.test.js': 'edited' }, [command]), ['web/package.json'], command);
});

const JUDGES = { files: new Set(['scripts/test.sh']), parts: new Map([['Makefile', new Set()]]), programs: new Set() };
pairs(
  '`allow` takes a path that may be held',
  (path) => mayBeHeld(path, { judges: JUDGES, isListed: (one) => one.startsWith('db/') }),
  [
    ['scripts/test.sh', true],
    ['Makefile', true],
    ['vitest.config.ts', true],
    ['pyproject.toml', true],
    ['go.mod', true],
    ['.github/workflows/ci.yml', true],
    ['web/a.test.js', true],
    ['db/1.sql', true],
    ['scripts/release.sh', false],
    ['tsconfig.json', false],
    ['src/a.js', false],
  ],
);

table('the summary of holds', holdSummary, [
  ['puts listed paths last', [{ why: 'a', isListed: true }, { why: 'b' }], 'b, a'],
  ['gives five reasons', [...'abcdefg'].map((why) => ({ why })), 'a, b, c, d, e and 2 more'],
]);

test.run();
