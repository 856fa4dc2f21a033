import { readFileSync } from 'node:fs';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { PAGE, page, SNAPSHOT } from '../../scripts/mcp-docs.js';
import { closeSessions, connect } from '../support/mcp.js';
import { repository } from '../support/sandbox.js';

const REGENERATE = 'run `node --import tsx scripts/mcp-docs.js`';
let server;
let tools;

test.before(async () => {
  server = await connect(repository());
  ({ tools } = await server.client.listTools());
});
test.after(closeSessions);

test('the schemas are as in the snapshot', () => {
  assert.equal(tools, JSON.parse(readFileSync(SNAPSHOT, 'utf8')), `a tool has changed: ${REGENERATE}`);
});

test('the tool reference is current', () => {
  assert.is(readFileSync(PAGE, 'utf8').replaceAll('\r\n', '\n'), page(), REGENERATE);
});

test('all tools together stay within 16,000 characters', () => {
  const { length } = JSON.stringify(
    tools.map(({ name, description, inputSchema }) => ({ name, description, inputSchema })),
  );
  assert.ok(length <= 16_000, `they take ${length}`);
});

test('the tools have the arguments that programs rely on', () => {
  const promised = {
    send_agent_message: 'token recipientId message type priority replyTo',
    get_agent_messages: 'token includeRead markAsRead limit',
    get_unread_count: 'token',
    clear_read_messages: 'token',
    wait_for_messages: 'token timeoutSeconds',
    claim_file: 'token filePath durationMinutes reason',
    renew_claim: 'token filePath additionalMinutes',
    release_file: 'token filePath',
    can_edit_file: 'token filePath',
    create_agent: 'adminToken agentId capabilities domains role',
    list_agents: 'adminToken',
    get_all_claims: 'adminToken',
    get_inactive_agents: 'adminToken timeoutMinutes',
  };
  for (const [name, names] of Object.entries(promised)) {
    const { properties, required = [] } = tools.find((tool) => tool.name === name).inputSchema;
    for (const argument of names.split(' ')) assert.ok(properties[argument], `${name} lacks ${argument}`);
    assert.not.ok(required.includes('token'), name);
  }
});

test('the instructions teach the routine in order, with tools that exist', () => {
  const instructions = server.client.getInstructions();
  assert.match(instructions, /Briefing.*Claim.*Edit.*Commit.*Hand off.*Release/s);
  const template = readFileSync(new URL('../../templates/agent-instructions.md', import.meta.url), 'utf8');
  const names = tools.map(({ name }) => name);
  for (const named of `${instructions} ${template}`.match(/\b[a-z]+(_[a-z]+)+\b/g))
    assert.ok(names.includes(named), named);
});

test.run();
