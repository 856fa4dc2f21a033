import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { until } from '../support/processes.js';
import { guarded, ok } from '../support/sandbox.js';

// Other systems do not tell where a git works, so the gits of other tests would count.
const onLinux = process.platform === 'linux' ? test : test.skip;

onLinux("`doctor` reports git's stale locks in every worktree, and an agent clears them with `--fix`", () => {
  const repo = guarded();
  const linked = repo.worktree('linked');
  const locks = ['.git/index.lock', '.git/worktrees/linked/index.lock', '.git/refs/heads/main.lock'];
  repo.write(Object.fromEntries(locks.map((lock) => [lock, ''])));
  const { code, all } = repo.cli('doctor');
  assert.is(code, 1);
  for (const lock of locks) assert.match(all, repo.path(lock));
  assert.is(repo.as('backend').json('doctor', '--fix').fixed.length, 3);
  for (const checkout of [repo, linked]) ok(checkout.as('backend').commit({ 'src/api/a.ts': '' }));
});

onLinux('a lock stays while its git runs, and goes once that has been killed', async () => {
  const repo = guarded();
  const git = spawn('git', ['update-index', '--stdin'], { cwd: repo.cwd, env: repo.env });
  try {
    await until(() => existsSync(repo.path('.git/index.lock')));
    const { findings, fixed } = repo.json('doctor', '--fix');
    assert.match(findings[0].problem, `process ${git.pid}`);
    assert.equal([fixed, existsSync(repo.path('.git/index.lock'))], [[], true]);
  } finally {
    git.kill('SIGKILL');
  }
  await once(git, 'exit');
  assert.is(repo.json('doctor', '--fix').fixed.length, 1);
});

test.run();
