// What `setup` proposes, run with the real tools. TOOLCHAINS names a folder that has uv, Poetry, Python with pytest and
// setuptools, Cargo, Go and Bun. Yarn and pnpm are among the test tools. Maven and Bundler are Debian's, with
// its libraries. Every other package comes from a server on loopback.
import path from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { parse, stringify } from 'yaml';
import { branches, handOff, landAs } from '../support/land.js';
import { packageServer } from '../support/package-server.js';
import { ok, PROJECT, repository } from '../support/sandbox.js';

const { TOOLCHAINS = '' } = process.env;
let server;

test.before(async () => {
  assert.ok(TOOLCHAINS, 'set TOOLCHAINS, as .ci/run does');
  server = await packageServer();
  server.wheels(path.join(TOOLCHAINS, 'python3'), 'pytest', 'setuptools', 'idna');
});
test.after(() => server?.stop());

const sh = (shell, line) => ok(shell.run('sh', ['-ec', line]));
const json = (value) => `${JSON.stringify(value, null, 2)}\n`;

/** A project after `setup --yes`. `lock` is a line of shell that writes its lockfile. */
function project(files, lock = 'true') {
  const bare = repository({
    files: { '.gitignore': 'node_modules\ntarget\n__pycache__\n*.egg-info\n', ...files },
    remote: true,
  });
  const registry = `${server.url}/npm/`;
  bare.write({
    '../home/.cargo/config.toml': `[source.crates-io]\nreplace-with = "own"\n[source.own]\nregistry = "sparse+${server.url}/crates/"\n`,
    '../home/.m2/settings.xml':
      '<settings><mirrors><mirror><id>own</id><mirrorOf>*</mirrorOf><url>file:///usr/share/maven-repo</url></mirror></mirrors></settings>',
    '../home/.npmrc': `registry=${registry}\naudit=false\nupdate-notifier=false\n`,
    '../home/.yarnrc': `registry "${registry}"\ndisable-self-update-check true\n`,
  });
  const repo = bare.with({
    PATH: [TOOLCHAINS, path.join(PROJECT, 'test/tools/node_modules/.bin'), bare.env.PATH].join(path.delimiter),
    ...Object.fromEntries(['PIP_INDEX_URL', 'UV_DEFAULT_INDEX'].map((name) => [name, `${server.url}/simple/`])),
    ...{ PIP_DISABLE_PIP_VERSION_CHECK: '1', UV_PYTHON_DOWNLOADS: 'never', POETRY_KEYRING_ENABLED: 'false' },
    ...{
      BUN_CONFIG_REGISTRY: registry,
      BUN_MANIFEST_CACHE: '0',
      GOPROXY: 'off',
      GOTOOLCHAIN: 'local',
      CGO_ENABLED: '0',
      // Java does not read HOME.
      MAVEN_OPTS: `-Duser.home=${bare.env.HOME} -XX:TieredStopAtLevel=1`,
    },
  });
  sh(repo, `${lock}; git add -A; git commit -q --allow-empty -m lock`);
  ok(repo.cli('setup', '--yes', '--agent', 'dev=**'));
  ok(repo.git('push', '-q'));
  assert.not.match(repo.cli('doctor').all, 'broken work can land');
  const inBase = (file) => repo.out('show', `origin/main:${file}`);
  return {
    repo,
    inBase,
    /** Hands off these files, with what the line of shell does to them. */
    async work(branch, changed, line = 'true') {
      const shell = repo.worktree(branch, '--no-track', 'origin/main').write(changed);
      sh(shell, `${line}; git add -A; git commit -qm ${branch}`);
      await handOff(shell);
    },
    /** Gives the branches that landed, and those that were returned. */
    land(shell = repo) {
      const { landed, returned, stopped } = landAs(shell);
      assert.equal(stopped, undefined, JSON.stringify(stopped));
      return [branches(landed), branches(returned)];
    },
  };
}

const BUILD = '[build-system]\nrequires = ["setuptools"]\nbuild-backend = "setuptools.build_meta"\n';
const pyproject = (name, rest) =>
  `[project]\nname = "${name}"\nversion = "1"\nrequires-python = ">=3.11"\n${rest}\n${BUILD}`;
const SHOP = {
  'src/shop/__init__.py': 'price = 1\n',
  'tests/test_shop.py': 'import shop\ndef test_price():\n    assert shop.price == 1\n',
};

test("pip: the candidate is tested, though the person's editable install is active", async () => {
  const { repo, work, land } = project({
    ...SHOP,
    'pyproject.toml': pyproject('shop', '[project.optional-dependencies]\ntest = ["pytest"]'),
  });
  sh(repo, 'python3 -m venv ../venv; ../venv/bin/pip install -q -e ".[test]"');
  await work('good', { 'src/shop/more.py': '\n' });
  await work('broken', { 'src/shop/__init__.py': 'price = 2\n' });
  const active = repo.with({ VIRTUAL_ENV: repo.path('../venv'), PATH: `${repo.path('../venv/bin')}:${repo.env.PATH}` });
  assert.equal(land(active), [['good'], ['broken']]);
  const where = (shell, ...start) =>
    ok(shell.run(start[0], [...start.slice(1), '-c', 'import shop; print(shop.__file__)'])).stdout.trim();
  ok(active.cli('run', 'dev', '--worktree', '--', 'true'));
  const own = repo.in('../work-dev');
  assert.equal(
    [where(active, 'python3'), where(own, '.venv/bin/python'), own.out('status', '-s')],
    [repo.path('src/shop/__init__.py'), own.path('src/shop/__init__.py'), ''],
  );
});

test("pip: checks do not run on a Python that imports the person's checkout, and the proposed setup ends that", async () => {
  const { repo, work, land } = project({ ...SHOP, 'pyproject.toml': pyproject('shop', '') });
  const config = repo.read('.comunicaterc');
  const apply = (text) => ok(repo.write({ '.comunicaterc': text }).cli('apply'));
  apply(stringify({ ...parse(config), worktrees: {} }));
  sh(repo, 'python3 -m venv ../python; ../python/bin/pip install -q -e . pytest');
  await work('broken', { 'src/shop/__init__.py': 'price = 2\n' });
  const caller = repo.with({ PATH: `${repo.path('../python/bin')}:${repo.env.PATH}` });
  const { landed, returned, stopped } = landAs(caller);
  assert.equal([landed, returned, stopped?.kind], [[], [], 'no-verdict']);
  apply(config);
  assert.equal(land(caller), [[], ['broken']]);
});

test('uv: extras and members are installed, and a stale lockfile is returned', async () => {
  const root = (needs) =>
    pyproject(
      'shop',
      `dependencies = [${needs}]\n[project.optional-dependencies]\ntest = ["pytest"]\n[tool.uv.workspace]\nmembers = ["tax"]`,
    );
  const member = {
    'tax/pyproject.toml': pyproject('tax', 'dependencies = ["idna"]'),
    'tax/src/tax/__init__.py': 'import idna\n',
    'tax/test_tax.py': 'import tax\n',
  };
  const { work, land } = project({ ...SHOP, ...member, 'pyproject.toml': root('') }, 'uv lock');
  await work('good', { 'src/shop/more.py': '\n' });
  await work('stale', { 'pyproject.toml': root('"idna"') });
  assert.equal(land(), [['good'], ['stale']]);
});

test("a local package that is installed as a copy, and what an install script makes, are the candidate's", async () => {
  const check = (file) => json({ scripts: { test: `node -e "process.exit(require('${file}'))"` } }).slice(0, -3);
  const cases = [
    [
      {
        'pyproject.toml': pyproject(
          'app',
          'dependencies = ["shop", "pytest"]\n[tool.uv]\npackage = false\n[tool.uv.sources]\nshop = { path = "shop" }',
        ),
        'shop/pyproject.toml': pyproject('shop', ''),
        'shop/src/shop/__init__.py': 'price = 1\n',
        'tests/test_shop.py': SHOP['tests/test_shop.py'],
      },
      'uv lock; rm -rf shop/build',
      { 'shop/src/shop/__init__.py': 'price = 2\n' },
    ],
    [
      {
        'package.json': `${check('core')}, "dependencies": {"core": "file:lib"}}`,
        'lib/package.json': json({ name: 'core', version: '1.0.0' }),
        'lib/index.js': 'module.exports = 0\n',
      },
      'bun install',
      { 'lib/index.js': 'module.exports = 1\n' },
    ],
    [
      {
        'package.json': `${check('made').slice(0, -1)}, "postinstall": "mkdir -p node_modules && cp schema node_modules/made.js"}}`,
        schema: 'module.exports = 0\n',
      },
      'npm install',
      { schema: 'module.exports = 1\n' },
    ],
  ];
  for (const [files, lock, broken] of cases) {
    const { work, land } = project(files, lock);
    await work('good', { notes: '\n' });
    assert.equal(land(), [['good'], []]);
    await work('broken', broken);
    assert.equal(land(), [[], ['broken']], lock);
  }
});

test('projects in folders of their own are installed and tested', async () => {
  const api = { ...SHOP, 'pyproject.toml': pyproject('shop', '') };
  const { work, land } = project({
    ...Object.fromEntries(Object.entries(api).map(([file, text]) => [`api/${file}`, text])),
    'web/package.json': json({ scripts: { test: 'node a.test.js' } }),
    'web/a.test.js': '\n',
  });
  await work('good', { notes: '\n' });
  await work('api', { 'api/src/shop/__init__.py': 'price = 2\n' });
  await work('web', { 'web/a.test.js': 'throw 1\n' });
  assert.equal(land(), [['good'], ['api', 'web']]);
});

test('Poetry: a package that was removed is gone', async () => {
  const manifest = (needs) =>
    `[tool.poetry]\npackage-mode = false\n[tool.poetry.dependencies]\npython = "^3.11"\npytest = "*"\n${needs}\n[[tool.poetry.source]]\nname = "own"\nurl = "${server.url}/simple/"\n`;
  const { work, land } = project(
    { 'pyproject.toml': manifest('idna = "*"'), 'tests/test_a.py': 'import idna\ndef test_a():\n    pass\n' },
    'poetry lock',
  );
  await work('good', { 'more.py': '\n' });
  assert.equal(land(), [['good'], []]);
  await work('removes', { 'pyproject.toml': manifest('') }, 'poetry lock');
  assert.equal(land(), [[], ['removes']]);
});

test('Cargo: members are tested, and an update of the lockfile alone is kept or returned', async () => {
  server.crate('left', '1.0.0');
  const crate = (name, rest = '') => `[package]\nname = "${name}"\nversion = "1.0.0"\nedition = "2021"\n${rest}`;
  const files = {
    'Cargo.toml': crate('shop', '[workspace]\nmembers = ["tax"]\n[dependencies]\nleft = "1"\n'),
    'src/lib.rs': '\n',
    'tax/Cargo.toml': crate('tax'),
    'tax/src/lib.rs': '\n',
  };
  const { work, land, inBase } = project(files, 'cargo generate-lockfile');
  for (const version of ['1.1.0', '1.2.0']) {
    server.crate('left', version);
    await work(`to-${version}`, {}, `cargo update left --precise ${version}`);
  }
  await work('broken', { 'tax/src/lib.rs': '#[test]\nfn fails() { panic!() }\n' });
  await work('stale', { 'tax/Cargo.toml': crate('tax', '[dependencies]\nleft = "1"\n') });
  const [landed, returned] = land();
  assert.equal([landed, returned.sort()], [['to-1.1.0'], ['broken', 'stale', 'to-1.2.0']]);
  assert.match(inBase('Cargo.lock'), '"1.1.0"');
});

test('Go: every module is tested', async () => {
  const module = (name) => `module example.com/${name}\n\ngo 1.21\n`;
  const { work, land } = project({
    'go.mod': module('shop'),
    'a.go': 'package shop\n',
    'tax/go.mod': module('tax'),
    'tax/a.go': 'package tax\n',
  });
  await work('good', { 'b.go': 'package shop\n' });
  await work('broken', { 'tax/b.go': 'package tax\n\nvar a int = "text"\n' });
  assert.equal(land(), [['good'], ['broken']]);
});

test('Maven: modules are tested, and work that skips the tests does not land', async () => {
  const id = (name) => `<groupId>shop</groupId><artifactId>${name}</artifactId><version>1</version>`;
  const pom = (rest) => `<project><modelVersion>4.0.0</modelVersion>${rest}</project>\n`;
  const root = (property) =>
    pom(`${id('shop')}<packaging>pom</packaging><modules><module>tax</module></modules>
<properties><maven.compiler.source>8</maven.compiler.source><maven.compiler.target>8</maven.compiler.target>${property}</properties>
<dependencies><dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.x</version></dependency></dependencies>`);
  const rate = (value) => ({ 'tax/src/main/java/Tax.java': `class Tax { static int rate = ${value}; }\n` });
  const { repo, work } = project({
    'pom.xml': root(''),
    'tax/pom.xml': pom(`<parent>${id('shop')}</parent><artifactId>tax</artifactId>`),
    'tax/src/test/java/TaxTest.java':
      'public class TaxTest { @org.junit.Test public void rate() { assert Tax.rate == 1; } }\n',
    ...rate(1),
  });
  await work('broken', rate(2));
  repo.write({ '../pom.xml': root('<skipTests>true</skipTests>') });
  const skip = 'cp ../pom.xml . && git commit -qam skip && comunicate handoff';
  ok(repo.cli('run', 'dev', '--worktree', '--', 'sh', '-c', skip));
  const { landed, returned, held } = landAs(repo);
  assert.equal([landed, branches(returned), branches(held)], [[], ['broken'], ['agent/dev']]);
});

test('Bundler: specs and tests run, and a stale lockfile is returned', async () => {
  const gems = "gem 'rspec-core'\n";
  const { work, land } = project(
    {
      Gemfile: gems,
      'lib/shop.rb': 'PRICE = 1\n',
      'lib/tax.rb': 'RATE = 1\n',
      'spec/shop_spec.rb': "require 'shop'\nRSpec.describe('price') { it { raise unless PRICE == 1 } }\n",
      'test/tax_test.rb': "require 'tax'\nraise unless RATE == 1\n",
    },
    'bundle lock --local',
  );
  await work('good', { notes: '\n' });
  await work('price', { 'lib/shop.rb': 'PRICE = 2\n' });
  await work('rate', { 'lib/tax.rb': 'RATE = 2\n' });
  await work('stale', { Gemfile: `${gems}gem 'rspec-support'\n` });
  assert.equal(land(), [['good'], ['price', 'rate', 'stale']]);
});

test("the tests get the candidate's build", async () => {
  const { work, land } = project({
    '.gitignore': 'dist\n',
    'package.json': json({ scripts: { build: 'mkdir -p dist && cp src/a.js dist', test: 'node a.test.js' } }),
    'src/a.js': 'module.exports = 0\n',
    'a.test.js': "process.exit(require('./dist/a.js'))\n",
  });
  await work('good', { notes: '\n' });
  await work('broken', { 'src/a.js': 'module.exports = 1\n' });
  assert.equal(land(), [['good'], ['broken']]);
});

for (const [tool, lockfile] of Object.entries({
  npm: 'package-lock.json',
  pnpm: 'pnpm-lock.yaml',
  yarn: 'yarn.lock',
  bun: 'bun.lock',
})) {
  test(`${tool}: two additions both land, the pins stay, and a stale lockfile is returned`, async () => {
    const [pinned, one, two] = ['pinned', 'x-one', 'x-two'].map((name) => `${tool}-${name}`);
    for (const name of [pinned, one, two]) server.npm(name, '1.0.0');
    const member = (name, needs) => ({
      [`${name}/package.json`]: json({ name, version: '1.0.0', dependencies: needs && { [needs]: '^1.0.0' } }),
    });
    const root = {
      private: true,
      workspaces: ['a', 'b', 'c'],
      scripts: { test: `node -e "require('${pinned}')"` },
      dependencies: { [pinned]: '^1.0.0' },
    };
    const files = {
      'package.json': json(root),
      ...member('a'),
      ...member('b'),
      ...member('c'),
      ...(tool === 'pnpm' && { 'pnpm-workspace.yaml': 'packages: [a, b, c]\n' }),
    };
    const { work, land, inBase } = project(files, `${tool} install`);
    await work('one', member('a', one), `${tool} install`);
    await work('two', member('b', two), `${tool} install`);
    server.npm(pinned, '1.7.7');
    server.npm(`${tool}-late`, '1.0.0');
    await work('stale', member('c', `${tool}-late`));
    assert.equal(land(), [['one', 'two'], ['stale']]);
    const locked = inBase(lockfile);
    assert.equal(
      [one, two, '1.7.7'].map((text) => locked.includes(text)),
      [true, true, false],
    );
  });
}

test.run();
