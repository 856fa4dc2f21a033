import { existsSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { execaSync } from 'execa';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { allowedCommit, assertGuards } from '../support/hooks.js';
import { NPM_ENV, sourceCopy } from '../support/npm.js';
import { ok, PROJECT, repository } from '../support/sandbox.js';

/** Through execa, since on Windows npm is a `.cmd` file. */
function npm({ cwd, env }, ...args) {
  return execaSync('npm', args, { cwd, env: { ...env, ...NPM_ENV }, extendEnv: false }).stdout;
}

const npx = (repo, ...args) => npm(repo, 'exec', '--no', '--', 'comunicate', ...args);

function projectUsing(spec) {
  const manifest = {
    private: true,
    scripts: { prepare: 'comunicate install-hooks' },
    devDependencies: { comunicate: spec },
  };
  const files = { 'package.json': JSON.stringify(manifest), '.gitignore': 'node_modules\npackage-lock.json\n' };
  const repo = repository({ files, remote: true });
  npm(repo, 'install');
  repo.tokens.backend = JSON.parse(npx(repo, 'create-agent', 'backend', '--domain', 'src', '--json')).token;
  return repo;
}

function assertWorks(repo) {
  assert.match(repo.read('.git/comunicate-hooks/settings.sh'), 'node_modules/comunicate/dist');
  assertGuards(repo);
  assertGuards(repo.worktree('linked'));
  assert.is(JSON.parse(npx(repo, 'doctor', '--json')).healthy, true);

  const agent = repo.as('backend');
  const [remedy] = /npx comunicate claim \S+/.exec(agent.commit({ 'notes.txt': 'text\n' }).stderr);
  npx(agent, ...remedy.split(' ').slice(2));
  ok(agent.git('commit', '-qm', 'claimed'));

  const importing = "import('comunicate').then((library) => console.log(typeof library.openWorkspace))";
  assert.is(ok(repo.run(process.execPath, ['-e', importing])).stdout.trim(), 'function');
  assert.ok(existsSync(repo.path('node_modules/comunicate/dist/types/index.d.ts')));
}

test('installed from `npm pack`, it guards a repository, also after a move', () => {
  const source = sourceCopy();
  symlinkSync(path.join(PROJECT, 'node_modules'), source.path('node_modules'), 'junction');
  const tarball = npm(source, 'pack', '--silent').split('\n').at(-1);
  const repo = projectUsing(`file:${source.path(tarball)}`);
  assertWorks(repo);

  renameSync(repo.cwd, repo.path('../moved'));
  const moved = repo.in('../moved');
  assertGuards(moved);
  rmSync(moved.path('node_modules'), { recursive: true });
  const commit = allowedCommit(moved);
  assert.is.not(commit.code, 0);
  assert.match(commit.stderr, 'its program was not found');
  ok(moved.git('commit', '-qm', 'by a person'));
});

test('installed from a git URL, it guards a repository', () => {
  assertWorks(projectUsing(`git+${pathToFileURL(sourceCopy().cwd)}`));
});

test.run();
