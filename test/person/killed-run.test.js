import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { eventually } from '../support/mcp.js';
import { follow, needs, unread } from '../support/person.js';
import { guarded, ok, PROGRAM, refused } from '../support/sandbox.js';

const held = (repo) => repo.json('list-claims').claims.map(({ path }) => path);

/** The agent claims two files and edits one. It ends by itself once the `run` above it has been killed. */
async function killedRun(repo) {
  const work = `"$0" "$1" claim clean.ts dirty.ts && echo x > dirty.ts && touch ../ready; while kill -0 $PPID; do sleep 0.1; done`;
  const command = [PROGRAM, 'run', 'backend', '--', 'sh', '-c', work, process.execPath, PROGRAM];
  const run = spawn(process.execPath, command, { cwd: repo.cwd, env: repo.env, stdio: 'ignore' });
  await eventually(() => existsSync(repo.path('../ready')), 'the claims');
  run.kill('SIGKILL');
  await once(run, 'exit');
}

/** Saves waiting two minutes. */
function endToken(repo) {
  const file = '.comunicate/registry/agents.json';
  repo.write({ [file]: repo.read(file).replace(/("expiresAt": ?")[^"]+/, `$1${new Date().toISOString()}`) });
}

test("a killed run's claims end with its token, but for those over uncommitted files", async () => {
  const repo = guarded();
  const frontend = repo.as('frontend');
  await killedRun(repo);
  refused(frontend.cli('claim', 'clean.ts'), 'claimed-by-other');
  // Another run must not clear away what the killed one left.
  ok(repo.cli('run', 'devops', '--', 'true'));
  endToken(repo);
  const { claims, agents, needsYou } = repo.json('status');
  assert.equal([claims.map(({ path }) => path), agents[0].id, agents[0].active], [['dirty.ts'], 'backend', false]);
  assert.match(unread(frontend)[0], '`clean.ts`, which you were refused, is free');
  assert.match(
    needsYou[0].text,
    `\`backend\` still holds \`dirty.ts\`, and its run has ended with uncommitted changes`,
  );

  // What the agent claims later, outside any run, is not the killed run's.
  ok(repo.as('backend').cli('claim', 'later.ts'));
  assert.equal([held(repo), needs(repo)], [['dirty.ts', 'later.ts'], []]);
  ok(follow(repo, needsYou[0].command));
  assert.equal([held(repo), repo.read('dirty.ts')], [[], 'x\n']);
});

test("a commit is not refused over a killed run's claim, though no command has run since", async () => {
  const repo = guarded({ config: { open: ['clean.ts'] } });
  await killedRun(repo);
  endToken(repo);
  ok(repo.worktree('other').as('frontend').commit({ 'clean.ts': 'x' }));
});

test.run();
