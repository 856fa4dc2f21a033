// The generic scenarios of the MCP conformance suite, against `serve`.
// The suite cannot send a token, so a proxy on loopback adds one.
import { once } from 'node:events';
import { createServer, request } from 'node:http';
import path from 'node:path';
import { execa } from 'execa';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { guarded, PROJECT, scratchFolder } from '../support/sandbox.js';
import { serving, stopAll } from '../support/serve.js';

const SUITE = path.join(PROJECT, 'test/tools/node_modules/@modelcontextprotocol/conformance/dist/index.js');
const SCENARIOS = [
  'server-initialize',
  'ping',
  'tools-list',
  'resources-list',
  'resources-subscribe',
  'dns-rebinding-protection',
];

const repo = guarded({ hooks: false });
const server = await serving(repo);

// The suite cannot send a bearer token. This adds one, and passes on all else as it came, Host and Origin too.
const proxy = createServer((incoming, outgoing) => {
  const headers = { ...incoming.headers, authorization: `Bearer ${repo.tokens.backend}` };
  const forwarded = request(server.mcp, { method: incoming.method, headers }, (answer) => {
    outgoing.writeHead(answer.statusCode, answer.headers).flushHeaders();
    answer.pipe(outgoing);
  });
  incoming.pipe(forwarded.on('error', () => outgoing.destroy()));
  outgoing.on('close', () => forwarded.destroy());
});
await once(proxy.listen(0, '127.0.0.1'), 'listening');

test.after(async () => {
  proxy.close().closeAllConnections();
  await stopAll();
});

for (const scenario of SCENARIOS) {
  test(scenario, async () => {
    const args = [SUITE, 'server', '--url', `http://127.0.0.1:${proxy.address().port}/mcp`, '--scenario', scenario];
    const options = { cwd: scratchFolder(), env: repo.env, extendEnv: false, all: true, reject: false };
    const { exitCode, all } = await execa(process.execPath, args, options);
    assert.is(exitCode, 0, all);
    assert.match(all, /Passed: ([1-9]\d*)\/\1, 0 failed/, all);
  });
}

test.run();
