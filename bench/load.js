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
const TURNS = 3;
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

/** The machine's speed drifts, so the stores take turns, each time with a new team. Gives each store's median run. */
async function inTurns(stores) {
  const runs = Object.fromEntries(Object.keys(stores).map((store) => [store, []]));
  for (let turn = 0; turn < TURNS; turn++) {
    const order = turn % 2 ? Object.keys(stores).reverse() : Object.keys(stores);
    for (const store of order) runs[store].push(await load(store, stores[store]()).finally(closeSessions));
  }
  return Object.values(runs).map((own) => own.sort((a, b) => a.rate - b.rate)[Math.floor(TURNS / 2)]);
}

export default async function () {
  if (!postgresPrograms()) {
    console.error('PostgreSQL is not installed, so its rows of the load benchmark are left out.');
    return inTurns({ files: () => guarded(bare) });
  }
  const server = await startPostgres();
  const [files, near] = await inTurns({ files: () => guarded(bare), PostgreSQL: () => guardedOn(server, bare) });
  const { port } = await startRelay(server.port, DELAY_MS);
  const away = `PostgreSQL, ${DELAY_MS} ms away`;
  const far = await load(away, guardedOn(server, bare), server.env({ port })).finally(closeSessions);
  await server.stop();
  // The time for a call, so that the limit is 0.8 of the file store's calls a second.
  const against = { work: `${near.work}: time against files`, ratio: files.rate / near.rate, limit: 1.25 };
  return [files, { ...near, ...against }, far];
}
