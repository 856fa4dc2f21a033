import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { closeSessions, connect, textOf } from '../support/mcp.js';
import { emptyFolder, guarded, MARKER, ok } from '../support/sandbox.js';

let repo;
const WRONG = 'f'.repeat(32);
const who = async (server, args) => (await server.call('get_briefing', args)).agent.id;

test.before.each(() => {
  repo = guarded({ hooks: false });
});
test.after.each(closeSessions);

test('a caller that shows nothing is an unidentified agent, never a person', async () => {
  const server = await connect(repo);
  await server.refused('claim_file', { filePath: 'a' }, 'unidentified-agent');
  await server.refused('send_agent_message', { recipientId: 'backend', message: 'x' }, 'unidentified-agent');
  await server.refused('create_task', { title: 'x' }, 'unidentified-agent');
  await server.refused('create_agent', { agentId: 'intruder' }, 'admin-only');
  assert.is((await server.call('can_edit_file', { filePath: 'a' })).allowed, false);
  const error = await server.client.readResource({ uri: 'comunicate://inbox' }).catch((thrown) => thrown);
  assert.match(error.message, '[unidentified-agent]');
});

test("a call's token comes before the server's own, and a wrong one never falls through", async () => {
  const server = await connect(repo.as('backend'));
  for (const token of [undefined, null, '', '${COMUNICATE_TOKEN}']) assert.is(await who(server, { token }), 'backend');
  assert.is(await who(server, { token: ` ${repo.tokens.frontend}\n` }), 'frontend');
  assert.is(await who(server), 'backend');
  for (const tool of ['can_edit_file', 'claim_file'])
    await server.refused(tool, { token: WRONG, filePath: 'src/api/a' }, 'invalid-token');
  assert.match(await server.failed('claim_file', { token: 5, filePath: 'a' }), '`token`');
});

test('a running server follows a new binding, policy and token', async () => {
  const tree = repo.worktree('bound');
  const server = await connect(repo, ['--repository', tree.cwd]);
  ok(tree.cli('bind', 'frontend'));
  assert.is(await who(server), 'frontend');
  ok(repo.write({ '.comunicaterc': 'open: [shared]' }).cli('apply'));
  assert.is((await server.call('can_edit_file', { filePath: 'shared/a' })).allowed, true);
  const token = repo.tokens.devops;
  assert.is(await who(server, { token }), 'devops');
  ok(repo.cli('rotate-token', 'devops'));
  await server.refused('get_briefing', { token }, 'invalid-token');
});

test("the server's admin token is one that callers may show, and makes nobody an admin", async () => {
  const server = await connect(repo.with({ COMUNICATE_ADMIN_TOKEN: 'the-servers-own' }));
  for (const tool of ['list_agents', 'get_all_claims', 'get_inactive_agents']) {
    for (const adminToken of [undefined, '', WRONG, repo.tokens.backend])
      await server.refused(tool, { adminToken }, 'admin-only');
    for (const adminToken of ['the-servers-own', repo.adminToken]) await server.call(tool, { adminToken });
  }
});

test('a server that an agent started has no admin token of its own', async () => {
  const bound = repo.worktree('bound-server');
  ok(bound.cli('bind', 'backend'));
  for (const starter of [repo.as('backend'), bound, repo.with({ COMUNICATE_TOKEN: WRONG }), repo.with(MARKER)]) {
    const server = await connect(starter.with({ COMUNICATE_ADMIN_TOKEN: 'its-own-choice' }));
    await server.refused('create_agent', { adminToken: 'its-own-choice', agentId: 'me', role: 'devops' }, 'admin-only');
    await server.call('list_agents', { adminToken: repo.adminToken });
  }
});

test('no error shows a token or a stack', async () => {
  const server = await connect(repo.as('backend').with({ COMUNICATE_ADMIN_TOKEN: 'the-servers-own' }));
  for (const secret of [repo.tokens.backend, repo.tokens.frontend, repo.adminToken, 'the-servers-own']) {
    for (const [tool, args] of [
      ['send_agent_message', { recipientId: secret, message: 'x' }],
      ['claim_file', { filePath: `../${secret}` }],
      ['update_task', { taskId: secret }],
      ['get_briefing', { token: `${secret}0` }],
    ]) {
      const result = await server.raw(tool, args);
      assert.is(result.isError, true);
      assert.not.ok(JSON.stringify(result).includes(secret), textOf(result));
      assert.not.match(textOf(result), /\n\s+at /);
    }
  }
});

test('it serves a folder that is no git repository, with only its own admin token', async () => {
  const folder = emptyFolder();
  const server = await connect(folder.with({ COMUNICATE_ADMIN_TOKEN: 'the-servers-own' }));
  const { token } = await server.call('create_agent', { adminToken: 'the-servers-own', agentId: 'solo' });
  await server.call('claim_file', { token, filePath: 'notes.md' });
  assert.match(folder.read('.comunicate/registry/claims.json'), 'notes.md');
  assert.is((await server.call('release_file', { token })).total, 1);
});

test.run();
