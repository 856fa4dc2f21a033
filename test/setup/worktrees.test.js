import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, existsSync, mkdirSync, readdirSync, renameSync, rmSync } from 'node:fs';
import { execa } from 'execa';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { guarded, ok, PROGRAM, repository } from '../support/sandbox.js';

const agents = { api: { domains: ['api', 'package-lock.json'] }, web: {} };
const project = (config, files) => guarded({ config: { agents, ...config }, agents: {}, files });
const run = (repo, id, script = 'true') => repo.cli('run', id, '--worktree', '--', 'sh', '-c', script);

test('it copies and sets up once, and again when a lockfile changes', () => {
  const worktrees = { copy: ['.env'], setup: ['sh', '-c', 'cat .env >> installed'] };
  const repo = project({ worktrees }, { '.gitignore': '.env\ninstalled\n', 'package-lock.json': '1' }).write({
    '.env': 'A\n',
  });
  const first = ok(run(repo, 'api', 'cat installed'));
  assert.is(first.stdout, 'A\n');
  assert.match(first.stderr, /running the setup[\s\S]*copied \.env/);
  assert.is(ok(run(repo, 'api', 'cat installed; echo 2 > package-lock.json; git commit -qam lock')).stdout, 'A\n');
  assert.is(ok(run(repo, 'api', 'cat installed')).stdout, 'A\nA\n');
});

test('a setup that fails stops the run, unless the agent has work that may be the cause', () => {
  const repo = project({ worktrees: { setup: ['sh', '-c', 'echo no network; test -f ../online'] } }, { 'api/a': '' });
  const failed = run(repo, 'api', 'echo started');
  assert.equal([failed.code, failed.stdout], [3, '']);
  assert.match(failed.stderr, /\| no network[\s\S]*exit code 1/);
  repo.write({ '../work-api/api/a': 'edited' });
  assert.match(ok(run(repo, 'api')).stderr, 'starts all the same');
  assert.match(ok(run(repo.write({ '../online': '' }), 'api')).stderr, 'set up in');
});

test('each agent has a port of its own, which stays when the team changes', () => {
  const repo = project({}, { a: '' }).with({ COMUNICATE_PORT: '1' });
  const portOf = (id) => Number(ok(repo.cli('run', id, '--', 'sh', '-c', 'echo $COMUNICATE_PORT')).stdout);
  const [web, api] = [portOf('web'), portOf('api')];
  assert.ok(Math.min(web, api) >= 20_000 && Math.abs(web - api) >= 10);
  ok(repo.cli('remove-agent', 'web'));
  assert.is(Number(ok(run(repo, 'api', 'echo $COMUNICATE_PORT')).stdout), api);
});

test("run and doctor say when the project's own hooks are off in a worktree", () => {
  const repo = repository({ files: { '.comunicaterc': JSON.stringify({ agents }), '.gitignore': '.husky/_\n' } });
  const installIn = (shell) =>
    chmodSync(shell.write({ '.husky/_/pre-commit': '#!/bin/sh\n' }).path('.husky/_/pre-commit'), 0o755);
  installIn(repo);
  ok(repo.git('config', 'core.hooksPath', '.husky/_'));
  ok(repo.cli('install-hooks'));
  const said = /own hooks do not run in .*work-api.*\.husky._/;
  assert.match(ok(run(repo, 'api')).stderr, said);
  assert.match(repo.cli('doctor').stdout, said);
  installIn(repo.in('../work-api'));
  assert.not.match(ok(run(repo, 'api')).stderr, said);
});

test('a worktree whose making was killed is completed, and edits in it stay', async () => {
  const repo = project({}, { '.gitattributes': 'm filter=kill\n', a: 'whole\n', b: 'b\n', m: 'm\n', z: 'z\n' });
  // Git reaches `m` after `a` and `b`. The filter then ends the whole process group, once.
  ok(repo.git('config', 'filter.kill.smudge', 'test -f ../killed || { touch ../killed; kill -9 0; }; cat'));
  const { cwd, env } = repo;
  await once(
    spawn(process.execPath, [PROGRAM, 'run', 'api', '--worktree', '--', 'true'], {
      cwd,
      env,
      detached: true,
      stdio: 'ignore',
    }),
    'exit',
  );
  const own = repo.in('../work-api');
  assert.equal(
    ['b', 'z'].map((file) => existsSync(own.path(file))),
    [true, false],
  );
  assert.match(repo.cli('doctor').stdout, 'is not finished');
  own.write({ a: 'wh', b: 'edited\n' });
  assert.is(ok(run(repo, 'api', 'git status --porcelain; cat a z')).stdout, ' M b\nwhole\nz\n');
  assert.not.match(repo.out('worktree', 'list'), 'locked');
});

test('after a move the error names `git worktree repair`, and that mends it', () => {
  for (const moved of [['work'], ['work', 'work-api']]) {
    const repo = project({}, { 'api/a': '' });
    ok(run(repo, 'api', 'echo 1 > api/a; git add api/a'));
    mkdirSync(repo.path('../new'));
    for (const name of moved) renameSync(repo.path('..', name), repo.path('../new', name));
    const main = repo.in('../new/work');
    const own = repo.in(moved.length > 1 ? '../new/work-api' : '../work-api');
    assert.match(own.cli('whoami').stderr, 'git worktree repair');
    assert.match(main.cli('doctor').stdout, 'worktree repair');
    const { code, stderr } = run(main, 'api');
    assert.is(code, 3);
    ok(main.run('sh', ['-c', /git -C .*/.exec(stderr)[0]]));
    assert.is(ok(run(main, 'api', 'git status --porcelain')).stdout, 'M  api/a\n');
  }
});

test('a worktree that was moved is found, and after the repair it has its index', () => {
  for (const to of ['../renamed', '../home/renamed']) {
    const repo = project({}, { 'api/a': '' });
    ok(repo.git('submodule', '-q', 'add', repository().cwd, 'lib'));
    ok(repo.git('commit', '-qm', 'Add'));
    ok(run(repo, 'api', 'git switch -qc other; echo 1 > api/a; git add api/a'));
    renameSync(repo.path('../work-api'), repo.path(to));
    assert.match(repo.cli('doctor').stdout, `worktree repair ${repo.path(to)}`);
    const { code, stderr } = run(repo, 'api');
    assert.equal([code, existsSync(repo.path('../work-api'))], [3, false]);
    ok(repo.run('sh', ['-c', /git -C .*/.exec(stderr)[0]]));
    assert.is(ok(run(repo, 'api', 'pwd; git status --porcelain')).stdout, `${repo.path(to)}\nM  api/a\n`);
  }
});

test('a worktree that cannot be found never shares its git dir with the next', () => {
  const repo = project({}, { 'api/a': '' });
  ok(run(repo, 'api', 'echo 1 > api/a; git add api/a'));
  mkdirSync(repo.path('../far/away'), { recursive: true });
  const far = repo.in('../far/away/api');
  renameSync(repo.path('../work-api'), far.cwd);
  assert.match(ok(run(repo, 'api', 'echo 2 > api/b; git add api/b')).stderr, 'worktree repair');
  ok(repo.git('worktree', 'prune'));
  ok(repo.git('worktree', 'repair', far.cwd));
  assert.equal([far.out('status', '-sb'), far.read('api/a')], ['## HEAD (no branch)\nM  api/a', '1\n']);
  assert.is(ok(run(repo, 'api', 'git status --porcelain')).stdout, 'A  api/b\n');

  ok(repo.git('worktree', 'lock', '../work-api'));
  rmSync(repo.path('../work-api'), { recursive: true });
  ok(repo.run('sh', ['-c', /if it was deleted: (.*)/.exec(run(repo, 'api').stderr)[1]]));
  assert.is(ok(run(repo, 'api', 'pwd')).stdout, `${far.cwd}\n`);
});

test('nor does one that git has pruned, and the next has run `post-checkout` as a new checkout', () => {
  const repo = project({}, { 'api/a': '' });
  const hook = '.git/hooks/post-checkout';
  chmodSync(repo.write({ [hook]: '#!/bin/sh\necho "$@" >../checked-out\n' }).path(hook), 0o755);
  ok(run(repo, 'api'));
  const moved = repo.in('../moved');
  renameSync(repo.path('../work-api'), moved.cwd);
  ok(repo.git('worktree', 'prune'));
  ok(run(repo, 'api', 'echo 2 > api/b; git add api/b'));
  assert.match(moved.git('reset').stderr, 'not a git repository');
  assert.is(ok(run(repo, 'api', 'git status --porcelain')).stdout, 'A  api/b\n');
  assert.is(repo.read('../checked-out'), `${'0'.repeat(40)} ${repo.out('rev-parse', 'HEAD')} 1\n`);
});

test('a run that was killed while it named the git dir is begun again', () => {
  const repo = project({}, { 'api/a': 'a\n' });
  for (const [id, end] of Object.entries({ api: '', web: '.0123456789ab' })) {
    ok(repo.git('worktree', 'add', '-q', '--no-checkout', '-b', `agent/${id}`, `../work-${id}`));
    renameSync(repo.path(`.git/worktrees/work-${id}`), repo.path(`.git/worktrees/work-${id}${end}`));
    assert.match(ok(run(repo, id, 'cat api/a .git')).stdout, /^a\n.*\.[0-9a-f]{12}\n$/);
  }
  assert.is(readdirSync(repo.path('.git/worktrees')).length, 2);
});

test('several agents get their worktrees at once', async () => {
  const ids = ['a', 'b', 'c', 'd'];
  const repo = project({ agents: Object.fromEntries(ids.map((id) => [id, {}])) }, { file: '' });
  const options = { cwd: repo.cwd, env: repo.env, extendEnv: false, stdin: 'ignore', timeout: 300_000 };
  const status = (id) =>
    execa(process.execPath, [PROGRAM, 'run', id, '--worktree', '--', 'git', 'status', '-sb'], options);
  assert.equal(
    (await Promise.all(ids.map(status))).map(({ stdout }) => stdout),
    ids.map((id) => `## agent/${id}`),
  );
});

test.run();
