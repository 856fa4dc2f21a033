import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, readdirSync, rmSync } from 'node:fs';
import path from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { guarded, ok, PROGRAM, refused } from '../support/sandbox.js';

let repo;
test.before.each(() => {
  repo = guarded({ remote: true });
});
const run = (agent, script, shell = repo, ...flags) =>
  shell.cli('run', agent, ...flags, '--', 'sh', '-c', script, 'sh', process.execPath, PROGRAM);
const branchesOf = (remote) => repo.out('--git-dir', repo.path(remote), 'branch', '--format=%(refname:short)');
/** Git by its full path, as a client with a PATH of its own would start it. */
const realGit = () => `'${repo.out('--exec-path')}/git'`;

test('the command is the agent, with a token that ends with it and no admin token', () => {
  const admin = repo.as('frontend').with({ COMUNICATE_ADMIN_TOKEN: repo.adminToken });
  const { stdout } = ok(
    run('backend', 'echo "$COMUNICATE_TOKEN $AIOX_ACTIVE_AGENT ${COMUNICATE_ADMIN_TOKEN-none}"; "$@" whoami', admin),
  );
  assert.match(stdout, /^[0-9a-f]{32} backend none\n.*backend/s);
  refused(repo.with({ COMUNICATE_TOKEN: stdout.slice(0, 32) }).cli('claim', 'a'), 'invalid-token');
  assert.equal(readdirSync(repo.path('.git/comunicate/state/runs')), []);
  refused(run('devops', 'true', repo.as('backend')), 'admin-only');
});

test('stdin, arguments and the exit code pass through, and bad usage starts nothing', () => {
  const result = repo.run(
    process.execPath,
    [PROGRAM, 'run', 'backend', '--', 'sh', '-c', 'cat; echo "$0 $1"; exit 7', '--json', '$HOME'],
    { input: 'in ' },
  );
  assert.equal([result.code, result.all], [7, 'in --json $HOME\n']);
  for (const [agent, program, text] of [
    ['backnd', 'sh', 'the nearest is `backend`'],
    ['backend', 'no-such-program', 'was not found'],
  ]) {
    const { code, stderr } = repo.cli('run', agent, '--', program);
    assert.is(code, 2);
    assert.match(stderr, text);
  }
});

test('a signal reaches the command, and the run still tidies up', async () => {
  const child = spawn(
    process.execPath,
    [PROGRAM, 'run', 'backend', '--', 'sh', '-c', 'echo $COMUNICATE_TOKEN; exec sleep 60'],
    { cwd: repo.cwd, env: repo.env },
  );
  const [token] = await once(child.stdout, 'data');
  child.kill('SIGTERM');
  assert.equal(await once(child, 'exit'), [143, null]);
  refused(repo.with({ COMUNICATE_TOKEN: String(token) }).cli('claim', 'a'), 'invalid-token');
});

test('after SIGTERM, all that the command started ends before its claims are released', async () => {
  // Like Copilot CLI's launcher, the first shell dies alone. Its worker is slow to end, and another process is deaf.
  repo.write({
    '../worker.sh': `trap 'sleep 1; cat .git/comunicate/registry/claims.json >../at-the-end; exit' TERM
"$@" claim src/types/a.ts --reason work >/dev/null
(trap '' TERM; setsid sleep 300 & echo $! $$)
sleep 300 & wait`,
  });
  const command = ['sh', '-c', 'sh ../worker.sh "$@" & wait', 'sh', process.execPath, PROGRAM];
  const child = spawn(process.execPath, [PROGRAM, 'run', 'backend', '--', ...command], {
    cwd: repo.cwd,
    env: repo.env,
  });
  const [pids] = await once(child.stdout, 'data');
  child.kill('SIGTERM');
  assert.equal(await once(child, 'exit'), [143, null]);
  assert.not.match(repo.run('ps', ['-o', 'stat=', '-p', String(pids).trim()]).stdout, /^[^Z]/m);
  assert.match(repo.read('../at-the-end'), 'src/types/a.ts');
  assert.not.match(repo.cli('status').stdout, 'src/types/a.ts');
});

test('a client that would run none of our hooks is refused, with the step to take', () => {
  for (const name of ['gemini', 'copilot'])
    chmodSync(repo.write({ [`../bin/${name}`]: '#!/bin/sh\necho ran\n' }).path('../bin', name), 0o755);
  const person = repo.with({ PATH: repo.path('../bin') + path.delimiter + repo.env.PATH });
  const start = (...command) => person.cli('run', 'backend', '--worktree', '--', ...command);
  const stopped = ({ code, stdout, stderr }, step) => {
    assert.equal([code, stdout], [2, '']);
    assert.match(stderr, step);
  };
  stopped(start('gemini', '--skip-trust', '-p', 'x'), 'leave out `--skip-trust`');
  stopped(start('copilot', '-p', 'x'), 'add `--trust-folder`');
  assert.is(ok(start('copilot', '--trust-folder', '-p', 'x')).stdout, 'ran\n');
  repo.write({
    '../home/.copilot/config.json': `// managed\n${JSON.stringify({ trustedFolders: [`${repo.cwd}-backend`] })}`,
  });
  assert.is(ok(start('copilot', '-p', 'x')).stdout, 'ran\n');
});

test('a role that may not push cannot, even with --no-verify; fetches go on', () => {
  const url = repo.path('../origin.git');
  for (const push of [
    'git push --no-verify origin',
    `${realGit()} push --no-verify origin`,
    `${realGit()} push --no-verify '${url}'`,
    `git send-pack '${url}'`,
  ]) {
    refused(run('backend', `${push} main:refs/heads/leak`), 'push-not-allowed');
  }
  ok(repo.git('config', 'remote.origin.pushurl', url));
  refused(run('backend', 'git push --no-verify origin main:leak'), 'push-not-allowed');
  ok(run('backend', 'git fetch origin && git stash push'));
  ok(run('devops', 'git push origin main:shipped'));
  assert.is(branchesOf('../origin.git'), 'main\nshipped');
});

test('another repository pushes, also to a URL that starts like ours', () => {
  ok(repo.git('remote', 'add', 'mirror', repo.path('../app')));
  ok(repo.git('init', '-q', '--bare', '../app-docs'));
  ok(repo.git('clone', '-q', '.', '../other'));
  ok(run('backend', `git -C ../other push '${repo.path('../app-docs')}' main`));
  assert.is(branchesOf('../app-docs'), 'main');
});

test('the gh shim refuses what the role lacks, and hands on the rest', () => {
  repo.write({ '../bin/gh': '#!/bin/sh\n[ "$1" = alias ] && echo "land: pr merge" && exit\necho "gh got: $*"\n' });
  chmodSync(repo.path('../bin/gh'), 0o755);
  const shell = repo.with({ PATH: repo.path('../bin') + path.delimiter + repo.env.PATH });
  assert.not.match(
    refused(shell.cli('run', 'backend', '--', 'gh', 'pr', 'merge', '1'), 'operation-not-allowed').all,
    'gh got',
  );
  refused(run('backend', 'unset COMUNICATE_TOKEN; gh land 1', shell), 'operation-not-allowed');
  assert.is(ok(run('backend', 'gh pr view "a b" --help', shell)).all, 'gh got: pr view a b --help\n');
  assert.is(ok(run('devops', 'gh pr merge 1', shell)).all, 'gh got: pr merge 1\n');
  ok(repo.run('cp', ['../bin/gh', '../bin/glab']));
  refused(run('backend', 'glab mr merge 1', shell), 'operation-not-allowed');
  assert.is(ok(run('backend', 'glab mr view 1', shell)).all, 'gh got: mr view 1\n');
});

test('at the end, only claims with uncommitted changes stay', () => {
  ok(repo.as('frontend').cli('claim', 'theirs.txt'));
  const { stderr } = ok(run('backend', '"$@" claim clean.txt dirty && mkdir dirty && echo x > dirty/a'));
  assert.match(stderr, /released clean\.txt\n.*uncommitted changes: dirty/);
  assert.equal(
    repo.json('list-claims').claims.map((claim) => claim.path),
    ['theirs.txt', 'dirty'],
  );
});

test('a run releases what it claimed, and not what the agent holds in its bound worktree', () => {
  const bound = repo.worktree('bound');
  ok(bound.cli('bind', 'backend'));
  ok(bound.cli('claim', 'before.txt'));
  const meanwhile = `(cd '${bound.cwd}' && unset COMUNICATE_TOKEN && "$@" claim meanwhile.txt)`;
  assert.match(ok(run('backend', `"$@" claim mine.txt && ${meanwhile}`)).stderr, /released mine\.txt\n/);
  assert.equal(
    repo.json('list-claims').claims.map((claim) => claim.path),
    ['before.txt', 'meanwhile.txt'],
  );
});

test("a login shell keeps the shims, and the person's own BASH_ENV", () => {
  repo.write({ '../home/.profile': 'PATH=/usr/bin:/bin\n', '../own-env': 'echo own\n' });
  const shell = repo.with({ BASH_ENV: repo.path('../own-env') });
  refused(shell.cli('run', 'backend', '--', 'bash', '-lc', 'gh pr create'), 'operation-not-allowed', 'own\n');
});

test('a client gets the folder and the arguments that it needs, and any other command is left as it is', () => {
  const stub = '#!/bin/sh\n[ "$1" = --help ] && echo --no-daemon && exit\necho "$PWD $* ${COMUNICATE_TOKEN:+token}"\n';
  const names = ['claude', 'codex', 'gemini', 'other'];
  repo.write({ ...Object.fromEntries(names.map((name) => [`../bin/${name}`, stub])), 'sub/a': '' });
  repo.write({ '../home/.codex/config.toml': 'sandbox_workspace_write.writable_roots = ["/cache"]\n' });
  for (const name of names) chmodSync(repo.path('../bin', name), 0o755);
  const sub = repo.in('sub').with({ PATH: repo.path('../bin') + path.delimiter + repo.env.PATH });
  const started = (...command) => ok(sub.cli('run', 'backend', '--', ...command)).stdout.trim();
  assert.is(started('env', 'gemini', '-p'), `${repo.cwd} -p token`);
  assert.is(started('other', 'claude'), `${sub.cwd} claude token`);
  const roots = `sandbox_workspace_write.writable_roots=["/cache","${repo.path('.git')}"]`;
  assert.is(started('codex', 'hi'), `${sub.cwd} -c ${roots} -c allow_login_shell=false --no-daemon hi token`);
  assert.match(sub.cli('run', 'backend', '--', 'claude', '--bg').stderr, 'run backend --worktree');
  assert.is(
    ok(sub.cli('run', 'backend', '--worktree', '--', 'claude', '--bg')).stdout.trim(),
    `${repo.cwd}-backend --bg`,
  );
});

test('--worktree gives a guarded worktree and branch, and finds them again', () => {
  const commit = (file) => `mkdir -p $(dirname ${file}) && echo x > ${file} && git add ${file} && git commit -qm x`;
  ok(run('frontend', commit('src/web/a.ts'), repo, '--worktree'));
  refused(run('frontend', commit('src/api/a.ts'), repo, '--worktree'), 'unclaimed-file');
  rmSync(`${repo.cwd}-frontend`, { recursive: true });
  const { stdout } = ok(run('frontend', 'git branch --show-current; git ls-files src', repo, '--worktree'));
  assert.is(stdout, 'agent/frontend\nsrc/web/a.ts\n');
  assert.is(repo.out('ls-files', 'src'), '');
});

test.run();
