import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { closeSessions, connect } from '../support/mcp.js';
import { guarded, ok, refused } from '../support/sandbox.js';

let repo, backend, frontend, adminToken, server;

test.before.each(async () => {
  repo = guarded({ config: { claims: { renewWindowMinutes: 5 } } });
  ({ backend, frontend } = repo.tokens);
  ({ adminToken } = repo);
  server = await connect(repo);
});
test.after.each(closeSessions);

test('a claim made through MCP in one worktree decides a commit in another', async () => {
  const there = repo.worktree('web').as('frontend');
  const { claims } = await server.call('claim_file', { token: backend, filePath: 'src/web/a.ts', reason: 'renaming' });
  assert.is(claims[0].agentId, 'backend');
  refused(there.commit({ 'src/web/a.ts': 'a' }), 'claimed-by-other', 'renaming');
  await server.call('release_file', { token: backend, filePath: 'src/web/a.ts' });
  ok(there.commit({ 'src/web/a.ts': 'a' }));
});

test('"no" from can_edit_file is an answer, and a refused claim is an error', async () => {
  const filePath = 'docs/guide.md';
  const before = await server.call('can_edit_file', { token: backend, filePath });
  assert.equal([before.allowed, before.violations[0].rule], [false, 'unclaimed-file']);
  await server.call('claim_file', { token: backend, filePath: 'docs' });
  assert.equal(await server.call('can_edit_file', { token: backend, filePath }), { allowed: true, violations: [] });
  await server.refused('claim_file', { token: frontend, filePath }, 'claimed-by-other');
  await server.refused('release_file', { token: frontend, filePath: 'docs' }, 'claimed-by-other');
  await server.refused('claim_file', { token: frontend, filePath: '.comunicaterc' }, 'protected-path');
});

test('a claim is renewed only in its last minutes', async () => {
  await server.call('claim_file', { token: backend, filePath: 'long.txt' });
  await server.refused('renew_claim', { token: backend, filePath: 'long.txt' }, 'renew-too-early');
  const held = await server.call('claim_file', { token: backend, filePath: 'short.txt', durationMinutes: 4 });
  const renewed = await server.call('renew_claim', { token: backend, filePath: 'short.txt', additionalMinutes: 10 });
  assert.is(Date.parse(renewed.claims[0].expiresAt) - Date.parse(held.claims[0].expiresAt), 600_000);
});

test('releasing a path with changes warns', async () => {
  await server.call('claim_file', { token: backend, filePath: 'dirty.txt' });
  repo.write({ 'dirty.txt': 'x' });
  const { uncommitted, warnings } = await server.call('release_file', { token: backend, filePath: 'dirty.txt' });
  assert.equal(uncommitted, ['dirty.txt']);
  assert.match(warnings[0], 'will need the claim');
});

test("a domain's owner hears of each new claim on its changes or over them, once", async () => {
  const token = repo.tokens.devops;
  repo.write({ 'deploy/app.yml': 'edited', 'src/api/a.ts': 'edited' });
  await server.call('claim_file', { token: backend, filePath: 'deploy/app.yml', reason: 'a new port' });
  await server.call('claim_file', { token: backend, filePath: 'deploy/app.yml' });
  await server.call('claim_file', { token, filePath: 'deploy/own.yml' });
  const { messages } = await server.call('get_agent_messages', { token });
  assert.equal(
    messages.map(({ senderId, type }) => [senderId, type]),
    [['(comunicate)', 'notification']],
  );
  assert.match(messages[0].content, /`backend` claimed `deploy\/app.yml`.*a new port/);

  await server.call('claim_file', { token, filePath: 'src' });
  assert.match((await server.call('get_agent_messages', { token: backend })).messages[0].content, 'claimed `src`');
});

test('a holder hears when an admin takes a claim away', async () => {
  await server.call('claim_file', { token: repo.tokens.devops, filePath: 'src' });
  ok(repo.cli('release', '--force', 'src'));
  const { messages } = await server.call('get_agent_messages', { token: repo.tokens.devops });
  assert.is(messages[0].priority, 'high');
  assert.match(messages[0].content, 'took away your claim on `src`');
});

test('a relative path starts from the root, wherever the server was started', async () => {
  repo.write({ 'deep/er/keep.txt': '' });
  const inner = await connect(repo.in('deep/er').as('frontend'));
  assert.is((await inner.call('claim_file', { filePath: '.\\lib\\x.ts' })).claims[0].path, 'lib/x.ts');
  assert.is((await inner.call('claim_file', { filePath: repo.path('lib/y.ts') })).claims[0].path, 'lib/y.ts');
  assert.is((await inner.call('release_file')).total, 2);
});

test('the admin tools make and list agents, and tell who is inactive', async () => {
  for (const [id, token] of Object.entries(repo.tokens)) await server.call('claim_file', { token, filePath: id });
  const fields = { agentId: 'tester', role: 'qa', domains: ['test'], capabilities: ['e2e'] };
  const { token, role } = await server.call('create_agent', { adminToken, ...fields });
  assert.match(token, /^[0-9a-f]{32}$/);
  assert.is(role, 'qa');
  const inactive = async () => (await server.call('get_inactive_agents', { adminToken })).agents.map(({ id }) => id);
  assert.equal(await inactive(), ['tester']);
  await server.call('get_unread_count', { token });
  assert.equal(await inactive(), []);

  const listed = await server.call('list_agents', { adminToken });
  assert.is(listed.total, 4);
  assert.not.match(JSON.stringify(listed), /token/i);
  assert.equal(
    (await server.call('get_all_claims', { adminToken })).claims.length,
    repo.json('list-claims').claims.length,
  );
  assert.match(await server.failed('create_agent', { adminToken, agentId: 'tester' }), /`agentId`.*exists already/);
});

test.run();
