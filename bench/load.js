// 32 agents at once, each calling its own MCP server as fast as it answers, on each store.
import * as assert from 'uvu/assert';
import { closeSessions, connect } from '../test/support/mcp.js';
import { guardedOn, postgresPrograms, startPostgres } from '../test/support/postgres.js';
import { startRelay } from '../test/support/relay.js';
import { guarded } from '../test/support/sandbox.js';
import { interleaved, percentile } from './measure.js';

const AGENTS = 32;
const ROUNDS_IN_TURN = 12;
const DELAY_MS = 20;
const TURNS = 9;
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
  await admin.client.close();
  return Promise.all(tokens.map((token) => connect(repo.with({ ...env, COMUNICATE_TOKEN: token }))));
}

/** A turn throws if any call fails, and `check` if a message or a claim is astray. */
async function startTeam(repo, env) {
  const sessions = await startAgents(repo, env);
  const turns = [];
  let received = 0;
  const play = async (session, at) => {
    for (const [tool, args] of Array.from({ length: ROUNDS_IN_TURN }, (_, number) => round(at, number)).flat()) {
      const called = performance.now();
      const { messages = [], allowed } = await session.call(tool, args);
      turns.at(-1).push(performance.now() - called);
      received += messages.length;
      assert.is.not(allowed, false);
    }
  };
  return {
    /** The time of each call, for each turn. */
    turns,
    before: () => turns.push([]),
    run: () => Promise.all(sessions.map(play)),
    async check() {
      for (const session of sessions) received += (await session.call('get_unread_count')).count;
      assert.is(received, AGENTS * ROUNDS_IN_TURN * turns.length);
      assert.equal(repo.json('list-claims').claims, []);
    },
  };
}

/** The machine's speed changes within seconds, so all teams stay up, and each turn follows the last at once. */
async function rowsOf(teams, turns) {
  const turnMs = await interleaved(teams, turns);
  for (const team of Object.values(teams)) await team.check();
  await closeSessions();
  return Object.entries(teams).map(([store, team]) => {
    const times = team.turns.slice(-turns).flat();
    const rate = times.length / turns / (turnMs[store] / 1000);
    const [median, p99] = [0.5, 0.99].map((share) => percentile(times, share).toFixed(0));
    return {
      rate,
      work: `${AGENTS} agents at once over MCP, on ${store}`,
      figure: `${rate.toFixed(0)} calls a second, median ${median} ms, p99 ${p99} ms; none of ${times.length} failed`,
    };
  });
}

export default async function () {
  const onFiles = { files: await startTeam(guarded(bare)) };
  if (!postgresPrograms()) {
    console.error('PostgreSQL is not installed, so its rows of the load benchmark are left out.');
    return rowsOf(onFiles, TURNS);
  }
  const server = await startPostgres();
  const [files, near] = await rowsOf({ ...onFiles, PostgreSQL: await startTeam(guardedOn(server, bare)) }, TURNS);
  const { port } = await startRelay(server.port, DELAY_MS);
  const away = await startTeam(guardedOn(server, bare), server.env({ port }));
  const [far] = await rowsOf({ [`PostgreSQL, ${DELAY_MS} ms away`]: away }, 1);
  await server.stop();
  // Limits are upper bounds, so the row compares times: 0.6 of the files' calls a second is 1.67 of their time.
  const against = { work: `${near.work}: time against files`, ratio: files.rate / near.rate, limit: 1.67 };
  return [files, { ...near, ...against }, far];
}
