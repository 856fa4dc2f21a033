// MCP over HTTP, with the SDK's client and with plain requests.
import { ResourceUpdatedNotificationSchema } from '@modelcontextprotocol/sdk/types.js';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { TOOLS } from '../../src/doors/mcp/tools/index.js';
import { guarded, ok, PROJECT, refused } from '../support/sandbox.js';
import { asked, connect, eventually, opened, serving, stopAll } from '../support/serve.js';

let repo, tokens, adminToken;

test.before.each(() => {
  repo = guarded({ config: { identity: { trustNames: true, unidentified: 'devops' } } });
  ({ tokens, adminToken } = repo);
});
test.after.each(stopAll);

const HEADERS = { 'Content-Type': 'application/json', Accept: 'application/json, text/event-stream' };
const rpc = (method, params, id) => JSON.stringify({ jsonrpc: '2.0', id, method, params });
const INITIALIZE = rpc(
  'initialize',
  { protocolVersion: '2025-06-18', capabilities: {}, clientInfo: { name: 't', version: '1' } },
  1,
);
const PING = rpc('ping', {}, 2);
const WAIT = rpc('tools/call', { name: 'wait_for_messages' }, 3);

function post({ url }, token, body, id, send = asked) {
  return send(`${url}mcp`, {
    method: 'POST',
    token,
    body,
    headers: { ...HEADERS, ...(id && { 'Mcp-Session-Id': id }) },
  });
}
const sessionOf = async (server, token) => (await post(server, token, INITIALIZE)).headers['mcp-session-id'];

test('it offers the same tools, but for those that need the working tree', async () => {
  const { client, call } = await connect(await serving(repo), tokens.backend);
  const { tools } = await client.listTools();
  assert.equal(
    tools.map(({ name }) => name),
    TOOLS.filter((tool) => !tool.needsWorktree).map(({ name }) => name),
  );
  for (const { name } of TOOLS.filter((tool) => tool.needsWorktree))
    assert.match((await call(name)).error.message, 'working tree');
  assert.match((await call('verify_architecture', { staged: true })).error.message, 'working tree');
});

test("a claim over HTTP refuses another's claim and commit, in words that hold on the caller's machine", async () => {
  const server = await serving(repo);
  const [backend, frontend] = [await connect(server, tokens.backend), await connect(server, tokens.frontend)];
  assert.is((await backend.call('claim_file', { filePath: 'src/web/a.ts' })).claims[0].agentId, 'backend');
  const { violations } = await frontend.call('claim_file', { filePath: 'src/web' });
  assert.is(violations[0].rule, 'claimed-by-other');
  assert.not.match(JSON.stringify(violations), PROJECT);
  refused(repo.as('frontend').commit({ 'src/web/a.ts': 'x' }), 'claimed-by-other');
  assert.equal((await backend.call('release_file')).uncommitted, []);
});

test('it lends nobody its token, binding, name or admin token', async () => {
  const bound = repo.worktree('bound');
  ok(bound.cli('bind', 'devops'));
  const own = 'f'.repeat(32);
  const server = await serving(bound.as('devops').with({ COMUNICATE_AGENT: 'devops', COMUNICATE_ADMIN_TOKEN: own }));
  for (const token of [undefined, '${COMUNICATE_TOKEN}', '0'.repeat(32)]) {
    const answer = await post(server, token, INITIALIZE);
    assert.is(answer.status, 401);
    assert.match(answer.headers['www-authenticate'], 'Bearer');
    assert.is(answer.text.includes('did not fill in the variable'), token === '${COMUNICATE_TOKEN}');
  }
  const { call } = await connect(server, tokens.backend);
  assert.is((await call('claim_file', { filePath: 'mine.txt', token: '' })).claims[0].agentId, 'backend');
  assert.is((await call('list_agents')).violations[0].rule, 'admin-only');
  assert.is((await call('list_agents', { adminToken })).total, 3);
  assert.is((await call('list_agents', { adminToken: own })).violations[0].rule, 'admin-only');
  assert.is((await post(server, own, INITIALIZE)).status, 401);

  const admin = await connect(server, adminToken);
  assert.is((await admin.call('get_all_claims')).total, 1);
  assert.is((await admin.call('claim_file', { filePath: 'other.txt' })).violations[0].rule, 'invalid-token');
  assert.is(repo.json('list-agents').agents.find(({ id }) => id === 'devops').lastSeen, null);
});

test('a wait and a subscription hear of what another process does', async () => {
  const { client, call } = await connect(await serving(repo, '--timeout-seconds', '120'), tokens.frontend);
  const updated = [];
  client.setNotificationHandler(ResourceUpdatedNotificationSchema, ({ params }) => updated.push(params.uri));
  await client.subscribeResource({ uri: 'comunicate://claims' });
  await call('get_agent_messages');
  const waiting = call('wait_for_messages');
  await client.ping();
  ok(repo.as('backend').cli('send', 'frontend', 'over here'));
  assert.is((await waiting).messages[0].content, 'over here');
  ok(repo.as('backend').cli('claim', 'heard.txt'));
  await eventually(() => updated.includes('comunicate://claims'));
});

test('a wait whose client has left, or cancelled it, takes no message', async () => {
  const server = await serving(repo, '--timeout-seconds', '120');
  const id = await sessionOf(server, tokens.frontend);
  (await post(server, tokens.frontend, WAIT, id, opened)).close();
  const second = await post(server, tokens.frontend, rpc('tools/call', { name: 'wait_for_messages' }, 4), id, opened);
  await post(server, tokens.frontend, rpc('notifications/cancelled', { requestId: 4 }), id);
  await second.ended;
  ok(repo.as('backend').cli('send', 'frontend', 'not lost'));
  assert.equal(
    repo
      .as('frontend')
      .json('inbox')
      .messages.map(({ content }) => content),
    ['not lost'],
  );
});

test('a session belongs to its token, can be ended, and one agent has at most 32', async () => {
  const server = await serving(repo);
  const status = async (token, id) => (await post(server, token, PING, id)).status;
  const [mine, theirs] = [await sessionOf(server, tokens.backend), await sessionOf(server, tokens.frontend)];
  assert.is(await status(tokens.backend, mine), 200);
  assert.is(await status(tokens.backend, theirs), 404);
  assert.is(await status(undefined, mine), 401);
  assert.is(await status(tokens.backend), 400);
  for (let count = 0; count < 32; count++) await sessionOf(server, tokens.backend);
  assert.equal([await status(tokens.backend, mine), await status(tokens.frontend, theirs)], [404, 200]);
  await asked(server.mcp, { method: 'DELETE', token: tokens.frontend, headers: { 'Mcp-Session-Id': theirs } });
  assert.is(await status(tokens.frontend, theirs), 404);
});

test('a bad or oversized body gets an answer that names the cause, and the session goes on', async () => {
  const server = await serving(repo);
  const id = await sessionOf(server, tokens.backend);
  const send = (body) => post(server, tokens.backend, body, id);
  const padded = (bytes) => PING.padEnd(bytes);
  const tooLarge = await send(padded(2 ** 20 + 1));
  assert.equal([tooLarge.status, tooLarge.text.includes('1 MiB')], [413, true]);
  for (const body of ['', `{"token": ${tokens.backend}`, 'null', '[1]']) {
    const answer = await send(body);
    assert.is(answer.status, 400, body);
    assert.not.match(answer.text, tokens.backend);
  }
  const far = await fetch(server.mcp, {
    method: 'POST',
    body: padded(2 ** 25),
    headers: { Authorization: `Bearer ${tokens.backend}` },
  });
  assert.is(far.status, 413);
  assert.is((await send(padded(2 ** 20))).status, 200);
  assert.is(server.stderr, '');
});

test("wrong admin tokens in a tool's argument are bounded too", async () => {
  const server = await serving(repo);
  const id = await sessionOf(server, tokens.backend);
  const statuses = [];
  for (let count = 0; count < 11; count++) {
    const body = rpc('tools/call', { name: 'list_agents', arguments: { adminToken: `wrong-${count}` } }, 5);
    statuses.push((await post(server, tokens.backend, body, id)).status);
  }
  assert.equal(statuses, [...Array(10).fill(200), 429]);
  assert.is((await post(server, tokens.backend, PING, id)).status, 200);
});

test('a damaged registry lets nobody in, and its repair needs no restart', async () => {
  const server = await serving(repo);
  const file = '.git/comunicate/registry/agents.json';
  const sound = repo.read(file);
  repo.write({ [file]: '{' });
  const answer = await post(server, tokens.backend, INITIALIZE);
  repo.write({ [file]: sound });
  assert.equal([answer.status, answer.text.includes(repo.cwd)], [503, false]);
  await server.until(() => server.stderr.includes('agents.json'));
  assert.is((await post(server, tokens.backend, INITIALIZE)).status, 200);
});

test('a rotated token is refused at once, and its open stream ends', async () => {
  const server = await serving(repo);
  const { token } = repo.json('create-agent', 'late');
  const id = await sessionOf(server, token);
  const stream = await opened(server.mcp, { token, headers: { ...HEADERS, 'Mcp-Session-Id': id } });
  assert.is(stream.status, 200);
  ok(repo.cli('rotate-token', 'late'));
  const answer = await post(server, token, PING, id);
  assert.equal([answer.status, answer.text.includes('[invalid-token]')], [401, true]);
  await stream.ended;
});

test('it stops with a wait under way', async () => {
  const server = await serving(repo, '--timeout-seconds', '300');
  await post(server, tokens.frontend, WAIT, await sessionOf(server, tokens.frontend), opened);
  const code = await server.stop();
  assert.equal([code, server.stderr], [process.platform === 'win32' ? null : 0, '']);
});

test.run();
