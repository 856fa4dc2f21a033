// 32 agents at once, each calling its own MCP server as fast as it answers, on each store.
import * as assert from 'uvu/assert';
import { closeSessions, connect } from '../test/support/mcp.js';
import { guardedOn, postgresPrograms, startPostgres } from '../test/support/postgres.js';
import { startRelay } from '../test/support/relay.js';
import { guarded } from '../test/support/sandbox.js';
import { percentile } from './measure.js';

const AGENTS = 32;
const WARM_UP_ROUNDS = 2;
const ROUNDS = 12;
const DELAY_MS = 20;
const ids = Array.from({ length: AGENTS }, (_, at) => `agent-${at}`);
const bare = { agents: {}, hooks: false };

/** Five calls, of which four write. */
function round(at, number) {
  const filePath = `src/${ids[at]}/${number}.ts`;
  return [
    ['claim_file', { filePath, reason: 'load' }],
    ['can_edit_file', { filePath }],
    ['send_agent_message', { recipientId: ids[(at + 1) % AGENTS], message: `done with ${filePath}` }],
    ['get_agent_messages', { limit: 50 }],
    ['release_file', { filePath }],
  ];
}

/** `env` is for the agents alone: setting up blocks this process, and any relay in it. */
async function startAgents(repo, env) {
  const admin = await connect(repo);
  const tokens = [];
  for (const agentId of ids) {
    tokens.push((await admin.call('create_agent', { adminToken: repo.adminToken, agentId })).token);
  }
  await closeSessions();
  return Promise.all(tokens.map((token) => connect(repo.with({ ...env, COMUNICATE_TOKEN: token }))));
}

/** Throws if any call fails, or if a message or a claim is astray afterwards. */
async function load(store, repo, env) {
  const sessions = await startAgents(repo, env);
  let received = 0;
  const run = async (rounds) => {
    const times = [];
    const start = performance.now();
    await Promise.all(
      sessions.map(async (session, at) => {
        for (const [tool, args] of Array.from({ length: rounds }, (_, number) => round(at, number)).flat()) {
          const called = performance.now();
          const { messages = [], allowed } = await session.call(tool, args);
          times.push(performance.now() - called);
          received += messages.length;
          assert.is.not(allowed, false);
        }
      }),
    );
    return { times, seconds: (performance.now() - start) / 1000 };
  };
  await run(WARM_UP_ROUNDS);
  const { times, seconds } = await run(ROUNDS);
  for (const session of sessions) received += (await session.call('get_unread_count')).count;
  assert.is(received, AGENTS * (WARM_UP_ROUNDS + ROUNDS));
  assert.equal(repo.json('list-claims').claims, []);
  const [median, p99] = [0.5, 0.99].map((share) => percentile(times, share).toFixed(0));
  return {
    rate: times.length / seconds,
    work: `${AGENTS} agents at once over MCP, on ${store}`,
    figure: `${(times.length / seconds).toFixed(0)} calls a second, median ${median} ms, p99 ${p99} ms; none of ${times.length} failed`,
  };
}

export default async function () {
  const rows = [await load('files', guarded(bare)).finally(closeSessions)];
  if (!postgresPrograms()) {
    console.error('PostgreSQL is not installed, so its rows of the load benchmark are left out.');
    return rows;
  }
  const server = await startPostgres();
  const near = await load('PostgreSQL', guardedOn(server, bare)).finally(closeSessions);
  // The time for a call, so that the limit is 0.8 of the file store's calls a second.
  rows.push({ ...near, work: `${near.work}: time against files`, ratio: rows[0].rate / near.rate, limit: 1.25 });
  const { port } = await startRelay(server.port, DELAY_MS);
  const far = `PostgreSQL, ${DELAY_MS} ms away`;
  rows.push(await load(far, guardedOn(server, bare), server.env({ port })).finally(closeSessions));
  await server.stop();
  return rows;
}
