// Many servers writing and reading one store at once. It needs neither git nor a TypeScript loader, so that
// scripts/wine.sh can run it on Windows Node.
import { closeSync, openSync } from 'node:fs';
import path from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { emptyFolder, PROJECT } from '../support/sandbox.js';

const WRITERS = 4;
const EACH = 60;
const folder = emptyFolder();
const clients = [];

async function agent(id) {
  const env = { ...folder.env, COMUNICATE_TOKEN: folder.json('create-agent', id, '--domain', `src\\${id}`).token };
  const args = [path.join(PROJECT, 'dist', 'mcp-server.js'), '--timeout-seconds', '120'];
  const client = new Client({ name: 'crowd', version: '1' });
  await client.connect(
    new StdioClientTransport({ command: process.execPath, args, cwd: folder.cwd, env, stderr: 'pipe' }),
  );
  clients.push(client);
  return (name, input = {}) => client.callTool({ name, arguments: input }, undefined, { timeout: 180_000 });
}

async function done(call) {
  const result = await call;
  assert.not.ok(result.isError, JSON.stringify(result.content));
  return result.structuredContent;
}

const writers = [];
for (let n = 0; n < WRITERS; n++) writers.push(await agent(`writer-${n}`));
// An id that is also a device's name on Windows.
const reader = await agent('con');

test.after(() => Promise.all(clients.map((client) => client.close())));

test('writers and readers at once lose nothing, double nothing and keep each order', async () => {
  const got = [];
  let writing = true;
  const write = async (call, n) => {
    for (let at = 0; at < EACH; at++) {
      await done(call('send_agent_message', { recipientId: 'con', message: `${n} ${at}` }));
      await done(call('claim_file', { filePath: `lib\\${n}\\${at}.js` }));
    }
  };
  const read = async () => {
    for (let more = true; more; ) {
      const last = !writing;
      await done(reader('can_edit_file', { filePath: 'lib/0/0.js' }));
      const { messages } = await done(reader('get_agent_messages'));
      got.push(...messages.map(({ content }) => content));
      more = !last || messages.length > 0;
    }
  };
  await Promise.all([Promise.all(writers.map(write)).finally(() => (writing = false)), read()]);
  for (const n of writers.keys()) {
    assert.equal(
      got.filter((text) => text.startsWith(`${n} `)),
      Array.from({ length: EACH }, (_, at) => `${n} ${at}`),
    );
  }
  const claims = folder.json('list-claims').claims.filter((claim) => claim.path.startsWith('lib/'));
  assert.is(new Set(claims.map(({ sequence }) => sequence)).size, WRITERS * EACH);
});

test('of all that claim one path, however they spell it, one wins', async () => {
  const spellings = ['shared/a.js', '.\\shared\\a.js', folder.path('shared', 'a.js'), 'shared/'];
  const results = await Promise.all(writers.map((call, n) => call('claim_file', { filePath: spellings[n] })));
  assert.is(results.filter(({ isError }) => !isError).length, 1);
  assert.is(
    results.filter(({ structuredContent }) => structuredContent.violations?.[0].rule === 'claimed-by-other').length,
    3,
  );
  assert.ok((await done(writers[1]('can_edit_file', { filePath: folder.path('src', 'writer-1', 'a.js') }))).allowed);
});

test('a write outlasts another program that has the file open', async () => {
  const descriptor = openSync(folder.path('.comunicate/registry/claims.json'), 'r');
  const [{ claims }] = await Promise.all([
    done(reader('claim_file', { filePath: 'late.js' })),
    setTimeout(700).then(() => closeSync(descriptor)),
  ]);
  assert.is(claims[0].path, 'late.js');
});

test('a waiting reader is woken by a send from another process', async () => {
  await done(reader('get_agent_messages'));
  const waiting = done(reader('wait_for_messages'));
  await done(writers[0]('send_agent_message', { recipientId: 'con', message: 'wake up' }));
  assert.equal(
    (await waiting).messages.map(({ content }) => content),
    ['wake up'],
  );
});

test.run();
