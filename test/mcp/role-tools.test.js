import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { TOOLS } from '../../src/doors/mcp/tools/index.js';
import { client } from '../support/clients.js';
import { closeSessions, connect } from '../support/mcp.js';
import { guarded, ok, PROGRAM, TEAM } from '../support/sandbox.js';

const MOST_CHARACTERS = 12_000;
const team = () => guarded({ agents: { ...TEAM, architect: {} } });
const toolsOf = async (session) => (await session.client.listTools()).tools;
const namesOf = async (session) => (await toolsOf(session)).map(({ name }) => name);

test.after.each(closeSessions);

test('with what `connect` writes, a conversation of any role starts small, and hears the routine once', async () => {
  const repo = team();
  ok(repo.cli('connect', 'claude'));
  const { args } = JSON.parse(repo.read('.mcp.json')).mcpServers.comunicate;
  for (const caller of [repo.as('backend'), repo.as('devops'), repo.as('architect'), repo]) {
    const session = await connect(caller, args.slice(args.indexOf('mcp')), [PROGRAM]);
    const texts = [repo.read('CLAUDE.md'), session.client.getInstructions(), client(caller).start().context];
    const { length } = JSON.stringify(await toolsOf(session)) + texts.join('');
    assert.ok(length < MOST_CHARACTERS, `${length} characters`);
    assert.is(texts.filter((text) => text.includes('claim_file')).length, 1);
  }
});

test("`connect` adds the flag to an earlier version's entry, and leaves a user's choice alone", () => {
  const entry = (...args) => JSON.stringify({ mcpServers: { comunicate: { command: 'comunicate', args } } });
  const repo = guarded({ agents: {}, hooks: false }).write({
    '.mcp.json': entry('mcp'),
    '.gemini/settings.json': entry('mcp', '--tools', 'all'),
    '.codex/config.toml': '[mcp_servers.other]\nargs = ["mcp"]\n\n[mcp_servers.comunicate]\nargs = [ "mcp" ]\n',
  });
  for (const name of ['claude', 'gemini', 'codex', 'codex', 'claude']) ok(repo.cli('connect', name));
  const argsIn = (file) => JSON.parse(repo.read(file)).mcpServers.comunicate.args;
  assert.equal(argsIn('.mcp.json'), ['mcp', '--tools', 'role']);
  assert.equal(argsIn('.gemini/settings.json'), ['mcp', '--tools', 'all']);
  assert.equal(repo.read('.codex/config.toml').match(/\[ ?"mcp".*/g), ['["mcp"]', '[ "mcp", "--tools", "role" ]']);
});

test('a role is shown its own tools, and can still call the others', async () => {
  const repo = team();
  const [backend, architect, devops, unknown] = await Promise.all(
    [repo.as('backend'), repo.as('architect'), repo.as('devops'), repo].map((caller) =>
      connect(caller, ['--tools', 'role']),
    ),
  );
  const names = await namesOf(backend);
  for (const name of ['get_briefing', 'claim_file', 'handoff', 'get_adr']) assert.ok(names.includes(name), name);
  for (const name of ['create_agent', 'validate_adrs', 'get_unread_count', 'land'])
    assert.not.ok(names.includes(name), name);
  assert.ok((await namesOf(architect)).includes('validate_adrs'));
  assert.ok((await namesOf(devops)).includes('land'));
  assert.is((await backend.call('get_unread_count')).count, 0);
  const asksForToken = async (session) => 'token' in (await toolsOf(session))[0].inputSchema.properties;
  assert.equal([await asksForToken(backend), await asksForToken(unknown)], [false, true]);
});

test('without the flag every tool is listed, and a wrong value is named', async () => {
  const backend = team().as('backend');
  assert.equal(
    await namesOf(await connect(backend)),
    TOOLS.map(({ name }) => name),
  );
  const { code, stderr } = backend.cli('mcp', '--tools', 'dev');
  assert.is(code, 2);
  assert.match(stderr, '`all` or `role`');
});

test.run();
