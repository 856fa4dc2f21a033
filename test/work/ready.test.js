// docs/work.md: "Dependencies and submodules".
import { chmodSync, existsSync, rmSync } from 'node:fs';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { branches, handOff, landAs, through } from '../support/land.js';
import { closeSessions, connect, eventually } from '../support/mcp.js';
import { deskTeam } from '../support/own-work.js';
import { until } from '../support/processes.js';
import { ok, repository } from '../support/sandbox.js';

const json = (value) => `${JSON.stringify(value, null, 2)}\n`;
const INSTALL =
  'basename "$PWD" >> ../installs; mkdir -p node_modules; cp deps.lock node_modules/; [ ! -e ../offline ]';

function ownWorktree(repo, id) {
  ok(repo.cli('run', id, '--worktree', '--', 'true'));
  return repo.in(`../work-${id}`);
}

function team(setup = INSTALL) {
  const made = deskTeam({ config: { worktrees: { setup: ['sh', '-c', setup] } }, files: { 'deps.lock': 'v1\n' } });
  const installs = () => made.repo.read('../installs').trim().split('\n');
  return { ...made, installs, ann: ownWorktree(made.repo, 'ann') };
}

test('start and sync install when the lockfile has changed, and only then', () => {
  const { ann, asColleague, installs } = team();
  asColleague('echo more >> src/text; git commit -qam Text');
  ok(ann.cli('start', 'One'));
  assert.is(installs().length, 1);
  asColleague('echo v2 > deps.lock; git commit -qam Lock');
  assert.match(ok(ann.cli('sync')).stderr, 'installed the dependencies');
  assert.is(ann.read('node_modules/deps.lock'), 'v2\n');
  ok(ann.cli('sync'));
  asColleague('echo v3 > deps.lock; git commit -qam Lock');
  ok(ann.cli('start', 'Two'));
  assert.equal([ann.read('node_modules/deps.lock'), installs().length], ['v3\n', 3]);
});

test("a checkout that may be a person's is told, and nothing installs there", () => {
  const { repo, asColleague, installs } = team();
  const linked = repo.worktree('mine');
  asColleague('echo v2 > deps.lock; git commit -qam Lock');
  for (const done of [linked.cli('sync'), repo.as('bob').cli('start', 'One')])
    assert.match(ok(done).stderr, 'to install them here: sh -c');
  assert.not.match(ok(linked.cli('sync')).stderr, 'install');
  assert.equal(installs(), ['work-ann']);
});

test("the setup does not get the person's Python environment", () => {
  const { repo, ann, asColleague } = team('echo "[$VIRTUAL_ENV]" >> ../installs');
  asColleague('echo v2 > deps.lock; git commit -qam Lock');
  ok(ann.with({ VIRTUAL_ENV: repo.path('.venv') }).cli('sync'));
  assert.is(repo.read('../installs'), '[]\n[]\n');
});

test('an install that fails or is interrupted leaves the sync done, and is tried again', async () => {
  const { repo, ann, asColleague, installs } = team(
    `${INSTALL} || exit 7; [ ! -e ../slow ] || { touch ../begun; sleep 60; }`,
  );
  const tip = asColleague('echo v2 > deps.lock; git commit -qam Lock');
  repo.write({ '../offline': '' });
  assert.match(ok(ann.cli('sync')).stderr, /dependencies are not installed: .*exit code 7.*sync` tries it again/);
  assert.is(ann.out('rev-parse', 'HEAD'), tip);

  rmSync(repo.write({ '../slow': '' }).path('../offline'));
  const [stopper, steps] = [new AbortController(), []];
  const controls = { signal: stopper.signal, onProgress: (step) => steps.push(step) };
  const syncing = through(ann, (workspace) => workspace.sync(controls)).catch((error) => error);
  await until(() => existsSync(repo.path('../begun')));
  assert.match(ok(ann.cli('sync')).stderr, 'another command is still installing');
  stopper.abort();
  assert.instance(await syncing, Error);
  assert.match(steps.at(-1), 'the setup was interrupted');

  rmSync(repo.path('../slow'));
  assert.match(ok(ann.cli('sync')).stderr, 'installed the dependencies, since the last setup had not finished');
  assert.is(installs().length, 4);
});

test('over MCP, an install goes on after the call has ended', async () => {
  const { repo, ann, asColleague, installs } = team(`${INSTALL}; while [ -e ../slow ]; do sleep 0.1; done`);
  asColleague('echo v2 > deps.lock; git commit -qam Lock');
  repo.write({ '../slow': '' });
  const server = await connect(ann, ['--timeout-seconds', '20']);
  let result = await server.call('sync_branch');
  assert.is(result.state, 'running');
  rmSync(repo.path('../slow'));
  await eventually(async () => {
    result = await server.call('sync_branch');
    return result.state !== 'running';
  });
  assert.equal([result.moved, installs().length], [true, 2]);
});

test('hooks that an install has replaced are put back', () => {
  const { ann, asColleague } = team('rm "$(git rev-parse --git-path hooks)/pre-commit"');
  asColleague('echo v2 > deps.lock; git commit -qam Lock');
  assert.match(ok(ann.cli('sync')).stderr, 'the hooks were installed again');
});

test('at a conflict the install waits for the next sync', () => {
  const { ann, asColleague, installs } = team();
  ok(ann.cli('start', 'One'));
  ok(ann.commit({ 'src/list.txt': 'mine\n' }));
  asColleague('echo theirs > src/list.txt; echo v2 > deps.lock; git commit -qam Both');
  assert.match(ann.cli('sync').stderr, 'once the conflict is resolved');
  assert.is(installs().length, 1);
  ok(ann.stage({ 'src/list.txt': 'theirs\nmine\n' }).git('rebase', '--continue'));
  ok(ann.cli('sync'));
  assert.is(ann.read('node_modules/deps.lock'), 'v2\n');
});

test('submodules are checked out: nested ones, new ones, and one that failed before', () => {
  const { repo, asColleague } = deskTeam();
  const [inner, outer, later] = [repository(), repository(), repository()];
  ok(outer.git('submodule', '-q', 'add', inner.cwd, 'inner'));
  ok(outer.git('commit', '-qm', 'Add'));
  asColleague(`git submodule -q add '${outer.cwd}' lib; git commit -qm Add`);
  ok(repo.git('pull', '-q'));
  ok(repo.git('config', 'submodule.recurse', 'true'));
  const [ann, bob] = [ownWorktree(repo, 'ann'), ownWorktree(repo, 'bob')];
  assert.is(ann.read('lib/inner/README.md'), 'hello\n');

  ann.write({ 'lib/README.md': 'edited\n' });
  asColleague(`git submodule -q add '${later.cwd}' later; git commit -qm Add`);
  ok(later.run('mv', ['.git', 'away']));
  assert.match(ok(ann.cli('sync')).stderr, 'the submodule `later` is not checked out');
  ok(later.run('mv', ['away', '.git']));
  ok(ann.cli('sync'));
  ok(bob.cli('start', 'One'));
  assert.equal(
    [ann.read('later/README.md'), bob.read('later/README.md'), ann.read('lib/README.md')],
    ['hello\n', 'hello\n', 'edited\n'],
  );
  assert.not.ok(existsSync(repo.path('lib/README.md')));
});

test('over a backlog with two changes of the lockfile, a checkout installs at first and once for each', async () => {
  const manifest = { name: 'shop', scripts: { test: 'true' }, dependencies: {} };
  const { repo, devops } = deskTeam({
    check: 'cmp package-lock.json node_modules/lock && [ -e config/local/key ]',
    config: { worktrees: { setup: ['npm', 'ci'], copy: ['config/local/key'] } },
    files: {
      '.gitignore': 'node_modules\nkey\n',
      'config/shared': '\n',
      'package.json': json(manifest),
      'package-lock.json': '0\n',
    },
  });
  const npm =
    '#!/bin/sh\nbasename "$PWD" >> ../installs; mkdir -p node_modules; cp package-lock.json node_modules/lock\n';
  chmodSync(repo.write({ '../bin/npm': npm, 'config/local/key': '\n' }).path('../bin/npm'), 0o755);
  const path = { PATH: `${repo.path('../bin')}:${repo.env.PATH}` };
  const ann = ownWorktree(repo.with(path), 'ann');
  const edited = (fields) => ({ 'package.json': json(Object.assign(manifest, fields)) });
  const backlog = [
    { 'src/a': '\n' },
    edited({ scripts: { test: 'true', lint: 'true' } }),
    { ...edited({ dependencies: { a: '1' } }), 'package-lock.json': '1\n' },
    edited({ exports: './src/a' }),
    { 'test/fixture/package.json': json({ scripts: { postinstall: 'node make.js' } }) },
    { ...edited({ dependencies: { a: '2' } }), 'package-lock.json': '2\n' },
    { 'src/b': '\n' },
    { 'docs/requirements.txt': 'sphinx\n' },
    { 'src/c': '\n' },
  ];
  for (const [at, files] of backlog.entries()) {
    const { branch } = await through(ann, (workspace) => workspace.start(`Task ${at}`));
    ok(ann.commit(files));
    await handOff(ann);
    assert.equal(branches(landAs(devops.with(path)).landed), [branch]);
  }
  const installs = repo.read('../installs').split('\n');
  assert.equal(
    ['work.land', 'work-ann'].map((name) => installs.filter((one) => one === name).length),
    [3, 3],
  );
});

test.after(closeSessions);
test.run();
