import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { closeSessions, connect } from '../support/mcp.js';
import { guarded } from '../support/sandbox.js';

const SERVERS = 16;
const EACH = 25;
const ids = Array.from({ length: SERVERS }, (_, at) => `agent-${at}`);
const repo = guarded({ hooks: false, agents: { reader: {} } });
const servers = [];

test.before(async () => {
  const started = await Promise.all(ids.map(() => connect(repo, ['--timeout-seconds', '300'])));
  for (const [at, server] of started.entries()) {
    const { token } = await server.call('create_agent', { adminToken: repo.adminToken, agentId: ids[at] });
    servers.push({ ...server, token, id: ids[at] });
  }
});
test.after(closeSessions);

async function sendAll(round) {
  await Promise.all(
    servers.map(async ({ call, token }) => {
      for (let at = 0; at < EACH; at++)
        await call('send_agent_message', { token, recipientId: 'reader', message: `${round} ${at}` });
    }),
  );
}

function assertWhole(messages, round) {
  const expected = Array.from({ length: EACH }, (_, at) => `${round} ${at}`);
  assert.is(messages.length, SERVERS * EACH);
  for (const id of ids) {
    assert.equal(
      messages.filter(({ senderId }) => senderId === id).map(({ content }) => content),
      expected,
    );
  }
}

test("16 servers sending to one inbox lose nothing, double nothing and keep each sender's order", async () => {
  await sendAll('first');
  const { messages } = await servers[0].call('get_agent_messages', { token: repo.tokens.reader, limit: 1000 });
  assertWhole(messages, 'first');
});

test('the order holds for senders that do not wait for each answer', async () => {
  const sends = servers.flatMap(({ call, token }) =>
    Array.from({ length: EACH }, (_, at) =>
      call('send_agent_message', { token, recipientId: 'reader', message: `eager ${at}` }),
    ),
  );
  await Promise.all(sends);
  const { messages } = await servers[0].call('get_agent_messages', { token: repo.tokens.reader, limit: 1000 });
  assertWhole(messages, 'eager');
});

test('readers at work during the sends get each message once between them', async () => {
  const token = repo.tokens.reader;
  const taken = [];
  let sending = true;
  const readers = servers.slice(0, 3).map(async ({ call }) => {
    for (let more = true; more; ) {
      const last = !sending;
      await call('get_agent_messages', { token, markAsRead: false, includeRead: true });
      const { messages } = await call('get_agent_messages', { token, limit: 7 });
      taken.push(...messages);
      more = !last || messages.length > 0;
    }
  });
  await sendAll('second').finally(() => {
    sending = false;
  });
  await Promise.all(readers);
  assertWhole(
    taken.sort((a, b) => a.sequence - b.sequence),
    'second',
  );
});

test('of 16 agents that take one task, or write one version, one succeeds', async () => {
  const [{ call, token }] = servers;
  const { task } = await call('create_task', { token, title: 'only one' });
  await call('set_context', { token, section: 'progress', key: 'k', value: 'start' });
  const races = [
    ['update_task', { taskId: task.id, take: true }, 'task-taken'],
    ['set_context', { section: 'progress', key: 'k', value: 'mine', baseVersion: 1 }, 'stale-version'],
  ];
  for (const [tool, args, rule] of races) {
    const results = await Promise.all(servers.map(({ raw, token }) => raw(tool, { token, ...args })));
    const rules = results.map(({ structuredContent }) => structuredContent.violations?.[0].rule ?? 'won');
    assert.equal(rules.sort(), [...Array(SERVERS - 1).fill(rule), 'won']);
  }
});

test.run();
