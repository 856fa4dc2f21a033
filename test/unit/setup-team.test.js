import fc from 'fast-check';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { matcher } from '../../src/base/paths.js';
import { compilePolicy } from '../../src/policy/policy-rules.js';
import { readCodeowners } from '../../src/setup/codeowners-rules.js';
import { changelogs, layoutOf } from '../../src/setup/layout-rules.js';
import { fitOf, proposeOpen, withUnionLines } from '../../src/setup/sharing-rules.js';
import { proposeDevops, proposeTeam } from '../../src/setup/team-rules.js';
import { project } from '../support/project.js';

/** `changes` says how often each set of paths was changed. */
function proposal(files, { texts, changes = {} } = {}) {
  const found = project(files, texts);
  const layout = layoutOf(found);
  const history = Object.entries(changes).flatMap(([paths, times]) => Array(times).fill(paths.split(' ')));
  const { developers } = proposeTeam(layout, found.files, history);
  const open = proposeOpen(
    found,
    layout,
    developers.flatMap(({ domains }) => domains),
  );
  const team = developers.map(({ id, domains }) => `${id}=${domains}`).join(' ');
  return { developers, devops: proposeDevops(layout, developers), team, open };
}

const teamOf = (...args) => proposal(...args).team;
/** A source file in each of these folders of `libs`. */
const libs = (names) => names.replace(/\S+/g, 'libs/$&/a.js');
const libsTeam = (names, changes = {}) =>
  teamOf(libs(names), {
    changes: Object.fromEntries(Object.entries(changes).map(([touched, times]) => [libs(touched), times])),
  }).replaceAll('libs/', '');

test('with no history the team follows the folders', () => {
  for (const [files, team] of [
    ['src/api/a.js src/web/a.js lib/a.js docs/a.js', 'api=src/api lib=lib web=src/web'],
    ['src/api/a.js src/web/a.js src/main.js build.rs', 'api=src/api,src/*.*,*.rs web=src/web'],
    ['src/api/a.js src/web/a.js tests/web/a.js apps/api-e2e/a.js', 'api=src/api,apps/api-e2e web=src/web,tests/web'],
    ['src/shop/a.py tests/test_a.py', 'shop=src'],
    ['src/index.js src/util/a.js deploy/a.js', 'src=src'],
    ['api/a.go vendor/x/a.go migrations/1.sql', 'api=api,migrations,vendor'],
    ['main.go main_test.go go.mod', 'dev=**'],
    ['README.md', 'dev=**'],
    ['', 'dev=**'],
  ]) {
    assert.is(teamOf(files), team, files);
  }
});

test('examples, fixtures, benchmarks and fuzz targets are open, and a package keeps its own', () => {
  const folders =
    'packages/api packages/api/test/x packages/web packages/test-fixtures packages/docs examples/a benches fuzz';
  const { team, open } = proposal(folders.replace(/\S+/g, '$&/package.json $&/a.js'), {
    texts: { 'package.json': { workspaces: ['packages/*', 'examples/*', 'benches', 'fuzz'] } },
  });
  assert.is(team, 'api=packages/api web=packages/web');
  assert.equal(open, ['benches', 'examples', 'fuzz', 'packages/docs', 'packages/test-fixtures', 'package.json']);
});

test('shared files are open, the tooling is for devops, and instructions and the licence are for nobody', () => {
  const { open, devops } = proposal(
    [
      'src/api/a.js src/web/a.js src/web/CHANGELOG.md src/docs/a.js tests/web/a.js tests/unit/a.js tests/setup.js',
      '.changeset/config.json docs/a.md site/a.md NEWS README.md go.mod AGENTS.md LICENSE.md',
      '.github/workflows/ci.yml .husky/pre-commit scripts/a.js Dockerfile vite.config.ts',
    ].join(' '),
  );
  assert.is(open.join(' '), '.changeset docs site tests/unit tests/*.* NEWS README.md go.mod **/CHANGELOG.md');
  assert.is(devops.domains.join(' '), '.github/workflows scripts Dockerfile vite.config.ts');
});

test('what a given domain names is not opened', () => {
  const found = project('docs/a.md tests/a.js README.md');
  assert.equal(proposeOpen(found, layoutOf(found), ['docs', '**']), ['tests', 'README.md']);
  assert.equal(proposal('src/api/a.js src/web/a.js tests/web/a.js').open, ['tests/*.*']);
});

test('busy parts get agents, and small ones are grouped', () => {
  assert.is(libsTeam('a b c d e f g', { a: 50, b: 40, c: 2, d: 2, e: 2 }), 'a=a b=b common=c,d,e,f,g');
  assert.is(libsTeam('a b c d e f g', { a: 50, b: 40, c: 1 }), 'a=a b=b common=c,d,e,f,g');
  assert.is(libsTeam('a b c d e f g h i j'), 'a=a b=b c=c common=h,i,j d=d e=e f=f g=g');
  assert.is(libsTeam('a b', { a: 100 }), 'a=a b=b', 'a large part stays apart while it is quiet');
});

test('a small part goes with its namesake, or with what it changes with', () => {
  assert.is(
    libsTeam('x-vue x-vue-tools x-core x-types x-get-a x-get-b x-z', {
      'x-vue': 50,
      'x-core': 50,
      'x-get-a': 30,
      'x-core x-types': 3,
    }),
    'common=x-get-b,x-z x-core=x-core,x-types x-get-a=x-get-a x-vue=x-vue-tools,x-vue',
  );
});

test('parts that change together share an agent, and a sweep joins none', () => {
  assert.is(libsTeam('a b c', { a: 10, 'a b': 20, c: 10 }), 'a=a,b c=c');
  assert.is(libsTeam('a b c d e f', { 'a b c d e f': 30, a: 5 }), 'a=a b=b c=c d=d e=e f=f');
  const alone = { a: 12, b: 12, c: 12, d: 12, e: 12 };
  assert.is(libsTeam('a b c d e', { ...alone, 'a b': 5 }), 'a=a b=b c=c d=d e=e');
  assert.is(libsTeam('a b c d e', { ...alone, 'a b': 15, 'c d': 14 }), 'a=a,b c=c d=d e=e');
});

test('code owners keep their parts, and the owner of `*` gets the rest', () => {
  const files = 'src/api/a.js src/api/v2/a.js src/api/test/a.js src/pay/a.js src/web/a.js lib/pay/a.js lib/a.js';
  const team = (CODEOWNERS, changes) => teamOf(files, { texts: { CODEOWNERS }, changes });
  assert.is(team('* @all\n'), team(''));
  assert.is(team('pay/ @pay\n* @all\n'), team(''));
  const owned = 'api=src/api lib=lib/*.* pay=lib/pay,src/pay web=src/web';
  assert.is(team('* @all\npay/ @pay\n/src/web @all\n'), owned);
  assert.is(team('* @all\npay/ @pay\n', { 'src/api/a.js src/pay/a.js': 30, 'src/web/a.js': 9 }), owned);
  assert.match(team('/src/api/v2/ @next'), 'api=src/api/test,src/api/*.* ');
});

test('CODEOWNERS patterns mean what they do on GitHub', () => {
  for (const [pattern, matching, others] of [
    ['*', 'a a/b/.c', ''],
    ['*.js', 'a.js b/c.js', 'a.jsx ajs a.JS'],
    ['/build/logs/', 'build/logs/a/b', 'x/build/logs/a build/logs'],
    ['docs/*', 'docs/a.md', 'docs/b/a.md x/docs/a.md'],
    ['apps/', 'apps/a x/apps/a/b', 'apps myapps/a'],
    ['src/api', 'src/api src/api/a', 'x/src/api/a src/api2/a'],
    ['**/logs', 'logs/a x/y/logs/a', 'xlogs/a'],
    ['/a/**/b?/**', 'a/b1/c a/x/y/b2/c/d', 'a/b/c a/b12/c'],
    ['/app/[id]/', 'app/[id]/a', 'app/i/a'],
    ['!a', '', 'a b'],
  ]) {
    const { of } = readCodeowners(project('', { CODEOWNERS: `${pattern} @x` }));
    const files = `${matching} ${others}`.trim().split(' ');
    assert.is(files.filter(of).join(' '), matching, pattern);
  }
  const rules = '* @All\r\n/a/ @c @b # why\n/a/free\n/my\\ app/ @d\n^[Web][2] @web\n/web/\n';
  const { fallback, of } = readCodeowners(project('', { '.github/CODEOWNERS': rules, CODEOWNERS: '* @unread' }));
  assert.equal(
    [fallback, ...['x', 'a/x', 'a/free/x', 'my app/x', 'web/x'].map(of)],
    ['@all', '@all', '@b @c', '', '@d', '@web'],
  );
});

test('ids are valid and distinct, and no folder name gives the right to push', () => {
  const folders = 'apps/web libs/web libs/Café_UI libs/devops libs/qa 包/支付 包/用户';
  const { developers } = proposal(folders.replace(/\S+/g, '$&/package.json'), {
    texts: { 'package.json': { workspaces: ['*/*'] } },
  });
  assert.is(developers.map(({ id }) => id).join(' '), 'apps-web cafe-ui dev dev-2 libs-devops libs-web qa');
  assert.ok(developers.every(({ role }) => role === 'dev'));
});

test('in any project there are at most 8 developers, and each source file is open or has one owner', () => {
  const folder = fc.constantFrom(...'src packages a a-b b c d e f g h next.js [it] (x) tests docs vendor'.split(' '));
  const file = fc
    .tuple(fc.array(folder, { maxLength: 3 }), fc.constantFrom('x.js', 'y.go', 'Cargo.toml', 'z.md'))
    .map((names) => names.flat().join('/'));
  const many = (item, maxLength) => fc.uniqueArray(item, { maxLength, size: 'max' });
  fc.assert(
    fc.property(many(file, 80), many(many(fc.nat(), 3), 60), many(folder, 10), (files, picks, owned) => {
      const changes = Object.fromEntries(
        picks.map((some) => [some.map((at) => files[at % files.length]).join(' '), 2]),
      );
      const CODEOWNERS = owned.map((name, at) => `/${name}/ @t${at}\n*/${name}/ @t${at}`).join('\n');
      const { developers, open } = proposal(files.join(' '), { texts: { CODEOWNERS }, changes });
      assert.ok(developers.length <= 8);
      const [isOpen, owners] = [matcher(open, false), developers.map(({ domains }) => matcher(domains, false))];
      for (const source of files.filter((one) => /\.(js|go)$/.test(one) && !isOpen(one))) {
        assert.is(owners.filter((owns) => owns(source)).length, 1, source);
      }
    }),
    { seed: Number(process.env.SEED ?? 1), numRuns: 200 },
  );
});

test('a change fits if one agent may edit all of it', () => {
  const config = { agents: { a: { domains: ['a', '.husky'] }, b: { domains: ['b'] } }, open: ['docs'] };
  const history = [['a/x', 'docs/x'], ['docs/x'], ['b/x'], ['a/x', 'b/x'], ['c/x'], ['.husky/pre-commit']];
  const fit = fitOf(compilePolicy(config, { remotes: [] }), history, { program: 'comunicate' });
  assert.equal(fit, { changes: 6, withoutClaim: 3 });
});

test("only the project's own changelogs get a line in .gitattributes, and only once", () => {
  const found = project('CHANGES.rst a/CHANGELOG.md vendor/x/NEWS test/HISTORY.md bin/changelog src/changelog.js');
  assert.equal(changelogs(found), ['CHANGES.rst', 'a/CHANGELOG.md']);
  assert.is(withUnionLines('', ['NEWS']), 'NEWS merge=union\n');
  assert.is(withUnionLines('* text', ['NEWS']), '* text\nNEWS merge=union\n');
  assert.is(withUnionLines('NEWS merge=union', ['NEWS']), 'NEWS merge=union');
});

test.run();
