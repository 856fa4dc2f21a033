// The MCP server over stdio: a question against a ping, and how soon a wait ends.
import { setTimeout as sleep } from 'node:timers/promises';
import { seedClaims } from '../test/support/mail.js';
import { closeSessions, connect } from '../test/support/mcp.js';
import { guarded } from '../test/support/sandbox.js';
import { interleaved, percentile } from './measure.js';

const ms = (value) => `${value.toFixed(2)} ms`;

async function canEdit(server) {
  const { ping, allowed, refused } = await interleaved(
    {
      ping: () => server.client.ping(),
      allowed: (round) => server.call('can_edit_file', { filePath: `src/api/file${round % 100}.ts` }),
      refused: (round) => server.call('can_edit_file', { filePath: `lib/part${round % 50}/file${round % 2000}.ts` }),
    },
    4000,
  );
  return {
    work: '`can_edit_file` with 2,000 claims',
    figure: `yes ${ms(allowed)}, no ${ms(refused)}; a ping ${ms(ping)}`,
    ratio: Math.max(allowed, refused) / ping,
  };
}

async function waking(waiter, sender) {
  const times = [];
  for (let round = 0; round < 100; round++) {
    const woken = waiter.call('wait_for_messages').then(() => performance.now());
    await sleep(20);
    const start = performance.now();
    await sender.call('send_agent_message', { recipientId: 'backend', message: 'wake up' });
    times.push((await woken) - start);
  }
  const slowest = percentile(times, 1);
  return {
    work: '`wait_for_messages`, from the start of a send in another process',
    figure: `${ms(percentile(times, 0.5))}, the slowest of 100 ${ms(slowest)}; against 100 ms`,
    ratio: slowest / 100,
    limit: 1,
  };
}

export default async function () {
  const repo = guarded({ hooks: false });
  await seedClaims(repo, 'frontend', 2000);
  try {
    const [backend, frontend] = [await connect(repo.as('backend')), await connect(repo.as('frontend'))];
    // First, so that the agent that asks has an inbox with read mail in it, as most do.
    const woken = await waking(backend, frontend);
    return [await canEdit(backend), woken];
  } finally {
    await closeSessions();
  }
}
