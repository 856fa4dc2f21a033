import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { branches, handOff, landingTeam } from '../support/land.js';
import { ok } from '../support/sandbox.js';

const json = (value) => `${JSON.stringify(value, null, 2)}\n`;
const NPM = ['--offline', '--no-audit', '--no-fund'];

test('two agents add different dependencies with npm, and both land or sync', async () => {
  const names = ['a', 'b', 'c'];
  const { repo, land, inBase } = landingTeam({
    check: `node -e "for (const name of fs.readdirSync('src/uses')) require(name)"`,
    land: {
      regenerate: [{ paths: ['package-lock.json'], command: ['npm', 'install', '--package-lock-only', ...NPM] }],
    },
    config: { worktrees: { setup: ['npm', 'ci', ...NPM] } },
    files: {
      'package.json': json({
        name: 'shop',
        dependencies: {},
        scripts: {},
        devDependencies: {},
        private: true,
        optionalDependencies: {},
      }),
      ...Object.fromEntries(names.map((name) => [`vendor/${name}/package.json`, json({ name, version: '1.0.0' })])),
      ...Object.fromEntries(names.map((name) => [`vendor/${name}/index.js`, '\n'])),
    },
  });
  const adds = (name, section) => {
    const shell = repo.worktree(name).as('ann');
    shell.write({
      'package.json': json({ ...JSON.parse(shell.read('package.json')), [section]: { [name]: `file:vendor/${name}` } }),
    });
    ok(shell.run('npm', ['install', '--package-lock-only', ...NPM]));
    ok(shell.git('add', '-A'));
    ok(shell.commit({ [`src/uses/${name}`]: '\n' }));
    return shell;
  };
  const [a, b, c] = [adds('a', 'dependencies'), adds('b', 'devDependencies'), adds('c', 'optionalDependencies')];
  assert.match(repo.git('merge-tree', '--write-tree', '--name-only', 'a', 'b').stdout, /^\w+\npackage-lock.json\n\n/);
  for (const shell of [a, b]) await handOff(shell);
  assert.equal(branches(land().landed), ['a', 'b']);
  const locked = (text) => names.filter((name) => JSON.parse(text).packages[`node_modules/${name}`]);
  assert.equal(locked(inBase('package-lock.json')), ['a', 'b']);

  assert.equal(c.json('sync').conflicts, []);
  assert.equal([locked(c.out('show', 'HEAD:package-lock.json')), c.out('status', '-s')], [names, '']);
  await handOff(c);
  assert.equal(branches(land().landed), ['c']);
});

/** Like most tools, it cannot read a file with conflict markers. It also edits a file that is not its own. */
const INDEX = '! grep -q "<<<<" index && ! ls src/parts | grep bad && ls src/parts > index && echo x >> src/list.txt';

function indexed(command = INDEX, more = {}) {
  const team = landingTeam({
    land: { regenerate: [{ paths: ['index'], command: ['sh', '-c', command] }], ...more },
    files: { index: 'first\n', 'src/parts/first': '\n' },
  });
  const part = (name, files) =>
    team.work('ann', name, { [`src/parts/${name}`]: '\n', index: `first\n${name}\n`, ...files });
  return { ...team, part };
}

test('only the generated files are settled, and only where nothing else conflicts', async () => {
  const { part, land, inBase } = indexed(INDEX, { method: 'squash' });
  await part('one', { 'src/shared': 'one\n' });
  const two = await part('two');
  const both = await part('both', { 'src/shared': 'both\n' });
  await part('bad');
  const { landed, returned, notices } = land();
  assert.equal(notices, ['settled a conflict of `two` by generating index again']);
  assert.equal(
    [branches(landed), inBase('index'), inBase('src/list.txt')],
    [['one', 'two'], 'first\none\ntwo\n', 'one\n'],
  );
  assert.equal(
    returned.map(({ paths }) => paths),
    [['index', 'src/shared'], ['index']],
  );
  assert.equal([two.json('sync').dropped, two.out('rev-parse', 'HEAD')], [1, two.out('rev-parse', 'origin/main')]);
  const { conflicts, next } = JSON.parse(both.cli('sync', '--json').stdout);
  assert.equal(conflicts, ['index', 'src/shared']);
  ok(both.write({ 'src/shared': 'one\nboth\n' }).run('sh', ['-c', next.replace(' && echo x >> src/list.txt', '')]));
  assert.is(both.out('show', 'HEAD:index'), 'both\nfirst\none\ntwo');
});

test('a change that generating would lose goes back, and stops `sync`', async () => {
  const { part, land, inBase } = indexed();
  await part('one');
  const edited = await part('two', { index: 'first\ntwo\nby hand\n' });
  const [{ reason, summary }] = land().returned;
  assert.equal(
    [reason, /would lose a change/.test(summary), inBase('index')],
    ['merge-conflict', true, 'first\none\n'],
  );
  assert.equal(JSON.parse(edited.cli('sync', '--json').stdout).conflicts, ['index']);
  assert.match(edited.read('index'), /<<<<[\s\S]*by hand/);
});

test("where other files conflict too, the next step of `sync` loses neither a generated file's change nor a resolution", async () => {
  const { part, land } = indexed();
  await part('one', { 'src/shared': 'one\n' });
  const both = await part('both', { 'src/shared': 'both\n', index: 'first\nboth\nby hand\n' });
  land();
  const { next } = JSON.parse(both.cli('sync', '--json').stdout);
  assert.match(next, 'ls src/parts > index');
  assert.match(both.write({ 'src/shared': 'one\nboth\n' }).run('sh', ['-c', next]).all, 'would lose a change');
  assert.equal([/<<<<[\s\S]*by hand/.test(both.read('index')), both.read('src/shared')], [true, 'one\nboth\n']);
  both.write({ index: 'redone\n' }).cli('sync');
  assert.is(both.read('index'), 'redone\n');
});

test('a command that fails on the base too blames nobody', async () => {
  const { part, land } = indexed('false');
  await part('one');
  await part('two');
  const { landed, returned, stopped } = land();
  assert.equal([branches(landed), returned, stopped.kind], [['one'], [], 'no-verdict']);
});

test.run();
