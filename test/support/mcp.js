// The built MCP server over real stdio, with the SDK's client.
import path from 'node:path';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import * as assert from 'uvu/assert';
import { PROJECT } from './sandbox.js';

export const SERVER = path.join(PROJECT, 'dist', 'mcp-server.js');

const open = new Set();

/** For `test.after.each` or `test.after`. */
export async function closeSessions() {
  await Promise.all([...open].map((client) => client.close()));
  open.clear();
}

export const textOf = (result) => result.content.map(({ text }) => text).join('\n');

/** Starts a server in a sandbox shell's folder and environment. `args` replace `node dist/mcp-server.js`'s. */
export async function connect({ cwd, env }, flags = [], args = [SERVER]) {
  const client = new Client({ name: 'test', version: '1' });
  const transport = new StdioClientTransport({ command: process.execPath, args: [...args, ...flags], cwd, env });
  open.add(client);
  await client.connect(transport, { timeout: 300_000 });
  const raw = (name, args = {}, options = {}) =>
    client.callTool({ name, arguments: args }, undefined, { timeout: 300_000, ...options });
  return {
    client,
    raw,
    /** The `structuredContent` of a call that must succeed. */
    async call(name, args) {
      const result = await raw(name, args);
      assert.not.ok(result.isError, `${name} failed: ${textOf(result).slice(0, 2000)}`);
      return result.structuredContent;
    },
    /** The result of a call that must be refused under this rule. */
    async refused(name, args, rule) {
      const result = await raw(name, args);
      assert.is(result.isError, true, `expected ${name} to be refused: ${textOf(result)}`);
      assert.is(result.structuredContent.violations?.[0].rule, rule, textOf(result));
      assert.match(textOf(result), `[${rule}]`);
      return result.structuredContent;
    },
    /** The text of a call that must fail without a rule's say. */
    async failed(name, args, kind = 'usage') {
      const result = await raw(name, args);
      assert.is(result.isError, true, `expected ${name} to fail: ${textOf(result).slice(0, 2000)}`);
      assert.is(result.structuredContent.error?.kind, kind, textOf(result));
      return textOf(result);
    },
  };
}

/** Resolves once `check` gives something true. */
export async function eventually(check, what = 'the condition') {
  for (const deadline = Date.now() + 60_000; !(await check()); ) {
    assert.ok(Date.now() < deadline, `gave up waiting for ${what}`);
    await new Promise((resolve) => setTimeout(resolve, 10));
  }
}
