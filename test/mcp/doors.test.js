// What each door calls an argument, says of the policy, and puts in the log.
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { openWorkspace } from '../../dist/index.js';
import { closeSessions, connect } from '../support/mcp.js';
import { guarded, ok } from '../support/sandbox.js';

const team = (config) => guarded({ config, hooks: false, agents: { backend: {}, frontend: {} } });
test.after.each(closeSessions);

test('the command line names the flag or positional that is at fault', () => {
  const repo = team();
  const backend = repo.as('backend');
  for (const [caller, args, start] of [
    [backend, ['inbox', '--thread', 't', '--search', 'x'], '`--thread` cannot be combined with a search'],
    [backend, ['send', ' ', 'x'], '`<to>` is needed'],
    [backend, ['send', 'nobody', 'x'], '`<to>`: there is no recipient `nobody`'],
    [backend, ['send', 'frontend', 'x', '--reply-to', 'm'], '`--reply-to` names no message'],
    [backend, ['claim', '../a'], '`<path>`: `../a` is outside'],
    [backend, ['claim', 'a', '--minutes', '481'], '`--minutes`: a claim lasts'],
    [backend, ['task', 'create', 't', '--depends-on', 'T9'], '`--depends-on`: there is no task'],
    [repo, ['create-agent', 'new', '--domain', '../a'], '`--domain`: the domain'],
  ]) {
    const { code, stderr } = caller.cli(...args);
    assert.is(code, 2, stderr);
    assert.match(stderr, `comunicate: ${start}`);
  }
});

test('the library names its own parameter', async () => {
  const { cwd, env } = team().as('backend');
  const workspace = await openWorkspace({ cwd, env });
  const failure = await workspace.send({ to: 'frontend', text: ' ' }).catch((error) => error);
  await workspace.close();
  assert.equal([failure.kind, failure.argument, failure.message], ['usage', 'text', '`text` is empty']);
});

test('tool descriptions and help show the claim values in force', async () => {
  const repo = team();
  const { client } = await connect(repo);
  assert.match(JSON.stringify(await client.listTools()), 'Default 30, at most 480');
  const claims = { defaultMinutes: 45, maxMinutes: 90, renewWindowMinutes: 10 };
  ok(repo.write({ '.comunicaterc': JSON.stringify({ claims }) }).cli('apply'));
  const listed = JSON.stringify(await client.listTools());
  for (const text of ['"Default 45, at most 90"', '"Default 45"', 'its last 10 minutes']) assert.match(listed, text);
  assert.match(ok(repo.cli('claim', '--help')).stdout, '(default 45)');
  assert.match(ok(repo.write({ '.git/comunicate/policy.json': '{' }).cli('renew', '--help')).stdout, '(default 30)');
});

test('each call over MCP is logged once', async () => {
  const repo = team();
  const server = await connect(repo.as('backend'));
  await server.call('claim_file', { filePath: 'a' });
  await server.call('send_agent_message', { recipientId: 'frontend', message: 'x' });
  await server.call('create_task', { title: 't' });
  await server.call('list_agents', { adminToken: repo.adminToken });
  await server.call('get_unread_count');
  await server.refused('claim_file', { filePath: '.comunicaterc' }, 'protected-path');
  await server.failed('claim_file', { filePath: '..' });
  const entries = repo.json('log').entries.filter(({ door }) => door === 'mcp');
  assert.equal(
    entries.map(({ action, outcome }) => `${action} ${outcome}`),
    [
      'claim allowed',
      'send allowed',
      'create a task allowed',
      'list-agents allowed',
      'get_unread_count allowed',
      'claim refused',
      'claim_file failed',
    ],
  );
});

test.run();
