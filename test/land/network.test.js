// Remotes and a `gh` that never answer, or ask for a password. The calls wait out the real limit, so they run side by side.
import { once } from 'node:events';
import { chmodSync, existsSync } from 'node:fs';
import { createServer } from 'node:http';
import { execa } from 'execa';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { branches, landingTeam } from '../support/land.js';
import { ok, PROGRAM } from '../support/sandbox.js';

const started = ({ cwd, env }, ...args) =>
  execa(process.execPath, [PROGRAM, ...args], {
    cwd,
    env,
    extendEnv: false,
    all: true,
    reject: false,
    stdin: 'ignore',
  });

function script(shell, name, text) {
  chmodSync(shell.write({ [name]: `#!/bin/sh\n${text}\n` }).path(name), 0o755);
  return shell.path(name);
}

async function withWork() {
  const team = landingTeam();
  return { ...team, ann: await team.work('ann', 'one', { 'src/a': '\n' }) };
}

test('silence ends a call, but not while a local hook runs', async () => {
  const [away, stuck, hanging, slow] = [await withWork(), await withWork(), await withWork(), await withWork()];
  ok(away.repo.git('remote', 'set-url', 'origin', 'ssh://localhost/project'));
  ok(away.repo.git('config', 'ssh.variant', 'simple'));
  ok(away.repo.git('config', 'core.sshCommand', script(away.repo, '../ssh', 'sleep 600')));
  script(stuck.repo, '../origin.git/hooks/pre-receive', 'sleep 600');
  ok(stuck.repo.in('../origin.git').git('config', 'receive.keepAlive', '0'));
  script(hanging.repo, '../bin/gh', 'sleep 600');
  ok(hanging.repo.git('config', 'remote.origin.url', 'https://git.example/shop/web'));
  ok(hanging.repo.git('config', `url.${hanging.repo.path('../origin.git')}.insteadOf`, 'https://git.example/shop/web'));
  script(slow.repo, '.git/hooks/pre-push', 'sleep 65');
  const withGh = hanging.devops.with({ PATH: `${hanging.repo.path('../bin')}:${hanging.repo.env.PATH}` });
  const [land, sync, start, push, ship, hooked] = await Promise.all([
    started(away.devops, 'land', '--json'),
    started(away.ann, 'sync'),
    started(away.repo.worktree('two').as('bob'), 'start', 'More'),
    started(stuck.devops, 'land', '--json'),
    started(withGh, 'ship'),
    started(slow.devops, 'land', '--json'),
  ]);
  for (const { all } of [land, sync, start, push, ship]) assert.match(all, 'silent for 60 seconds');
  assert.equal(
    [land, sync, start, push, ship].map(({ exitCode }) => exitCode),
    [3, 0, 0, 3, 3],
  );
  assert.equal(
    away.repo.json('status').needsYou.map(({ kind }) => kind),
    ['cannot-push'],
  );
  assert.equal(branches(JSON.parse(hooked.stdout).landed), ['one']);
});

test("only a person's command at a terminal asks for a password, and a token in the address is not shown", async () => {
  const server = createServer((_, response) => response.writeHead(401, { 'WWW-Authenticate': 'Basic' }).end());
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { repo, devops } = await withWork();
  ok(repo.git('remote', 'set-url', 'origin', `http://s3cr3t@127.0.0.1:${server.address().port}/project`));
  const atTerminal = ({ cwd, env }) =>
    execa('script', ['-qec', `'${process.execPath}' '${PROGRAM}' land`, '/dev/null'], {
      cwd,
      env,
      extendEnv: false,
      reject: false,
      input: 'wrong\n',
    });
  try {
    const { all } = await started(devops, 'land');
    assert.match(all, 'http://***@127.0.0.1');
    assert.not.match(all + repo.cli('status').all, 's3cr3t');
    if (process.platform !== 'linux' || !existsSync('/usr/bin/script')) return;
    assert.match((await atTerminal(devops)).stdout, 'terminal prompts disabled');
    assert.match((await atTerminal(repo)).stdout, /^Password for /m);
  } finally {
    server.close();
  }
});

test.run();
