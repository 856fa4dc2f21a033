import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mock } from 'node:test';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { isRunning, newRunId } from '../../src/claims/runs.js';
import { leaseToken } from '../../src/clients/lease.js';
import { identify } from '../../src/team/identity-rules.js';
import { callContext, enterWorkspace } from '../../src/team/workspace.js';
import { until } from '../support/processes.js';
import { guarded, ok } from '../support/sandbox.js';

const MINUTE = 60_000;
let repo;
let workspace;
test.before.each(async () => {
  repo = guarded({ hooks: false });
  workspace = await enterWorkspace(callContext({ cwd: repo.cwd, env: repo.env, door: 'cli' }));
});
const leaseFor = (agentId) => leaseToken(workspace, { id: newRunId(), agentId });
const kindAt = async ({ token }, time) =>
  identify({ token }, workspace.policy, await workspace.store.agents.read(), time).kind;

/** Moves the clock as a machine's sleep does, and waits for the renewal that follows. */
async function sleepFor(minutes) {
  const later = Date.now() + minutes * MINUTE;
  mock.method(Date, 'now', () => later);
  const update = mock.method(workspace.store.agents, 'update');
  await until(() => update.mock.callCount() > 0);
  await update.mock.calls[0].result;
}

test.after.each(() => mock.restoreAll());

test("a run's token lapses unless the run renews it", async () => {
  const lease = await leaseFor('backend');
  assert.equal(
    [await kindAt(lease, Date.now()), await kindAt(lease, Date.now() + 2 * MINUTE)],
    ['agent', 'invalid-token'],
  );
  await sleepFor(60);
  assert.is(await kindAt(lease, Date.now() + MINUTE), 'agent');
  await lease.end();
});

test('the end of one run leaves the token of another', async () => {
  const [first, second] = [await leaseFor('backend'), await leaseFor('backend')];
  assert.is(await first.end(), true);
  assert.equal([await kindAt(first, Date.now()), await kindAt(second, Date.now())], ['invalid-token', 'agent']);
  assert.is(await second.end(), false);
});

test('a renewal does not bring back a removed agent', async () => {
  const lease = await leaseFor('frontend');
  ok(repo.cli('remove-agent', 'frontend'));
  await sleepFor(1);
  assert.is(await kindAt(lease, Date.now()), 'invalid-token');
  await lease.end();
});

test('a process that has ended is not running, though nobody has collected it', async () => {
  // `sleep` takes the shell's place, and never waits for its child.
  const parent = spawn('sh', ['-c', 'sleep 0.2 & echo $!; exec sleep 300'], { stdio: ['ignore', 'pipe', 'ignore'] });
  try {
    const pid = Number((await once(parent.stdout, 'data'))[0]);
    await until(() => !isRunning(pid));
    assert.ok(isRunning(parent.pid));
  } finally {
    parent.kill();
  }
});

test.run();
