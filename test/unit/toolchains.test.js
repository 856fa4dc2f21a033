// The checks that `setup` proposes for builds, Maven, Gradle and Bundler, and what is held for them.
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { holdsOf } from '../../src/delivery/hold-rules.js';
import { proposeCommands } from '../../src/setup/toolchain-rules.js';
import { weakCommands } from '../../src/setup/weak-command-rules.js';
import { judgesOf } from '../../src/toolchain/command-rules.js';
import { parseManifest, workspaceMembers, workspacePackages } from '../../src/toolchain/manifests.js';

/** `names` are files with no text. In `texts`, an object stands for its JSON. */
function project(names, texts = {}) {
  const files = [...names.split(' '), ...Object.keys(texts)].filter(Boolean).sort();
  const text = (file) => (typeof texts[file] === 'object' ? JSON.stringify(texts[file]) : (texts[file] ?? ''));
  const manifests = files
    .filter((file) => file.endsWith('package.json'))
    .map((file) => [file.slice(0, -13) || '.', parseManifest(file, text(file))]);
  const packages = workspacePackages(files, text);
  return { files, text, packages, manifests: Object.fromEntries(manifests), owned: [], canRun: () => true };
}

const joined = (commands) => commands.map((words) => words.join(' ')).join('; ');
const checks = (...args) => joined(proposeCommands(project(...args)).checks.map(({ command }) => command));
const root = (scripts, more) => ({ 'package.json': { name: 'shop', scripts, ...more } });

test('the build runs first only where the tests load its output', () => {
  const built = (more, scripts) => root({ build: 'tsc', test: 'mocha', ...scripts }, more);
  const importing = (name) => ({ 'test/a.test.js': `import a from '${name}';` });
  const main = { exports: { '.': { import: './dist/index.js' } } };
  for (const texts of [
    built({}, { test: 'node --test dist/' }),
    { ...built(), ...importing('../dist/a.js') },
    { ...built(main), ...importing('shop') },
    { ...built(main), ...importing('..') },
  ])
    assert.is(checks('', texts), 'npm run build; npm test', JSON.stringify(texts));
  for (const texts of [
    { ...built(main), ...importing('../src/a.js') },
    { ...built(), ...importing('../lib/a.js'), 'lib/a.js': '' },
    { ...built({}, { pretest: 'npm run build' }), ...importing('../dist/a.js') },
    built({}, { test: 'tsc && node --test dist/' }),
  ])
    assert.is(checks('', texts), 'npm test', JSON.stringify(texts));
  const workspace = {
    'pnpm-workspace.yaml': 'packages: [a, b]',
    'a/package.json': { name: 'a', main: 'dist/a.js', scripts: { build: 'tsc' } },
    'b/package.json': { dependencies: { a: '*' }, scripts: { test: 'jest' } },
  };
  assert.is(checks('', workspace), 'pnpm --recursive run build; pnpm --recursive test');
});

test('`lint` and `typecheck` are the checks where there is no `test`', () => {
  const scripts = { lint: 'eslint .', 'type-check': 'tsc' };
  assert.is(checks('', root(scripts)), 'npm run lint; npm run type-check');
  assert.is(checks('', root({ ...scripts, test: 'jest' })), 'npm test');
  assert.is(checks('', root({ lint: 'eslint --fix .', typecheck: 'tsc --watch' })), '');
  assert.is(checks('', { ...root({ lint: 'eslint .' }), Makefile: 'test:\n' }), 'npm run lint; make test');
});

test('Maven and Gradle test every module, through the wrapper if there is one', () => {
  for (const [files, expected] of [
    ['pom.xml a/pom.xml', 'mvn --batch-mode verify'],
    ['pom.xml mvnw build.gradle', './mvnw --batch-mode verify'],
    ['api/pom.xml api/mvnw api/src/test/A.java', './api/mvnw --batch-mode --file api/pom.xml verify'],
    ['settings.gradle.kts a/build.gradle.kts gradlew', './gradlew --no-daemon check'],
    ['api/build.gradle api/a/src/jvmTest/A.kt', 'gradle --no-daemon --project-dir api check'],
    ['android/build.gradle android/app/src/androidTest/A.kt examples/pom.xml examples/src/test/A.java', ''],
  ])
    assert.is(checks(files), expected);
});

test('Bundler keeps to the lockfile, and runs the tests that there are', () => {
  const { installs, regenerate } = proposeCommands(project('Gemfile Gemfile.lock .rspec spec/a_spec.rb'));
  assert.equal(
    [joined(installs), regenerate],
    ['env BUNDLE_FROZEN=true bundle install', [{ paths: ['Gemfile.lock'], command: ['bundle', 'lock'] }]],
  );
  assert.is(checks('Gemfile Gemfile.lock .rspec spec/a_spec.rb'), 'env BUNDLE_FROZEN=true bundle exec rspec');
  const withRakefile = (Rakefile) => checks('Gemfile test/a_test.rb', { Rakefile });
  for (const text of ['Rake::TestTask.new do', 'Minitest::TestTask.create(:test)', 'Rails.application.load_tasks'])
    assert.is(withRakefile(text), 'bundle exec rake test');
  for (const text of ['task :docs', 'Rake::TestTask.new(:unit)']) assert.match(withRakefile(text), 'ruby -Ilib -Itest');
  assert.equal(proposeCommands(project('Gemfile Gemfile.lock')), { installs: [], checks: [], regenerate: [] });
});

test("Python's commands are the same on every machine, and an earlier `python3` is not called weak", () => {
  const unittest = (folder) => ({ [`${folder}tests/test_a.py`]: 'import unittest' });
  assert.is(checks('', unittest('')), 'python -m unittest discover -s tests');
  assert.is(joined(proposeCommands(project('api/pyproject.toml', unittest('api/'))).installs), 'python -m venv .venv');
  const land = { checks: [{ command: 'python3 -m unittest discover -s tests'.split(' ') }], regenerate: [] };
  assert.equal(
    weakCommands(() => project('', unittest('')), land, undefined),
    [],
  );
});

const BASE = {
  'pom.xml': `<project><version>1</version><modules><module>a</module><module>b</module></modules>
<properties></properties><dependencies></dependencies>
<build><plugins><plugin><artifactId>maven-surefire-plugin</artifactId><version>3</version></plugin></plugins></build></project>`,
  'settings.gradle': "include 'a',\n  ':b'\n",
  'a/build.gradle.kts': 'version = "1"\ndependencies {\n  api("a:b:1")\n}\ntasks.test {\n  useJUnitPlatform()\n}\n',
  'gradle.properties': 'version=1\n',
  'gradle/wrapper/gradle-wrapper.properties': '',
  'a/src/test/java/ShopIT.java': 'class ShopIT {}',
  'spec/spec_helper.rb': 'RSpec.configure do |c|\nend\n',
  mvnw: '',
  gradlew: '',
};

/** Replaces a text in a file, or makes the file. */
function isHeld(path, old, now) {
  const base = { paths: new Set(Object.keys(BASE)), read: (one) => BASE[one] ?? '' };
  assert.ok(base.read(path).includes(old), old);
  const change = {
    path,
    isDeleted: false,
    before: () => base.read(path),
    after: () => base.read(path).replace(old, now),
  };
  const judges = judgesOf([['./mvnw'], ['./gradlew'], ['env', 'A=b', 'bundle', 'exec', 'rake', 'test']], base);
  return holdsOf([change], { base, judges, isListed: () => false, membersIn: workspaceMembers }).length > 0;
}

test('what can keep Maven, Gradle or Ruby from running a test is held', () => {
  for (const change of [
    ['pom.xml', '<properties>', '<properties><skipTests>true</skipTests>'],
    ['pom.xml', '<properties>', '<properties><maven.test.failure.ignore>true</maven.test.failure.ignore>'],
    ['pom.xml', '<version>3</version>', '<configuration><includes>None</includes></configuration>'],
    ['pom.xml', '<build>', '<build><testSourceDirectory>none</testSourceDirectory>'],
    ['pom.xml', '<module>b</module>', '<!-- <module>b</module> -->'],
    ['settings.gradle', ",\n  ':b'", ''],
    ['a/build.gradle.kts', 'useJUnitPlatform()', 'enabled = false'],
    ['a/build.gradle.kts', 'api("a:b:1")', 'api("a:b:1"); tasks.test { enabled = false }'],
    ['gradle.properties', '\n', '\nskipTests=true\n'],
    ['spec/spec_helper.rb', 'end', '  c.filter_run_excluding :slow\nend'],
    ['a/src/test/java/ShopIT.java', 'class ShopIT {}', ''],
    ...['mvnw', 'mvnw.cmd', 'gradlew', 'gradlew.bat', '.mvn/maven.config', 'gradle/wrapper/gradle-wrapper.properties']
      .concat('buildSrc/src/main/kotlin/A.kt', 'Rakefile', 'rakelib/test.rake', '.rspec')
      .map((path) => [path, '', 'x']),
  ])
    assert.ok(isHeld(...change), change.join(' '));
});

test('a new dependency, module or version is not held', () => {
  for (const change of [
    ['pom.xml', '<dependencies>', '<dependencies><dependency><scope>test</scope></dependency>'],
    ['pom.xml', '<version>1<', '<version>2<'],
    ['pom.xml', '<modules>', '<modules>\r\n<module>c</module>'],
    ['settings.gradle', "':b'\n", "':b',\n  ':c'\ninclude('d')\n"],
    ['a/build.gradle.kts', '"a:b:1")', '"a:b:2")\r\n  // Why\r\n  testImplementation(libs.junit)'],
    ['a/build.gradle.kts', '"1"', '"2"'],
    ['gradle.properties', '=1', '=2\nkotestVersion=5'],
    ['spec/spec_helper.rb', 'end', '  c.include Helpers\nend'],
    ...['c/build.gradle', 'Gemfile', 'lib/tasks/seed.rake'].map((path) => [path, '', 'x']),
  ])
    assert.not.ok(isHeld(...change), change.join(' '));
});

test.run();
