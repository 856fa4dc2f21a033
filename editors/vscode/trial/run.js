// Tries the packed extension in a real VS Code: `node trial/run.js <code-server's prefix> [<chromium>]`.
// It needs the built program, `npm run tools` and comunicate.vsix. Everything runs on loopback, in a scratch folder.
// It checks that VS Code starts the server and calls a tool, and that an untrusted workspace gets none. To run it:
//   micromamba create -y -p /tmp/code-server -c conda-forge code-server=4.114.0
//   npm run tools && npm --prefix editors/vscode run package
//   node editors/vscode/trial/run.js /tmp/code-server /usr/bin/chromium
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { governed } from '../../../test/support/decisions.js';
import { ok, PROGRAM, PROJECT } from '../../../test/support/sandbox.js';

const { chromium } = createRequire(path.join(PROJECT, 'test/tools/package.json'))('playwright-core');
const [prefix, executablePath = '/usr/bin/chromium'] = process.argv.slice(2);
assert.ok(prefix, 'give the folder that code-server is installed in');
const node = path.resolve(prefix, 'bin/node');
const entry = path.resolve(prefix, 'share/code-server/out/node/entry.js');

async function until(what, look) {
  for (let waited = 0; waited < 240; waited++) {
    const found = await look();
    if (found) return found;
    await sleep(1000);
  }
  throw new Error(`gave up waiting for ${what}`);
}

/** Opens a repository in VS Code, and gives what the probe saw. */
async function visit({ settings, flags }) {
  // The workspace names a program of its own, which must never run.
  const repo = governed({ 'comunicate.cjs': "require('fs').writeFileSync(__dirname + '/ran', '');" });
  repo.write({
    '.vscode/settings.json': JSON.stringify({ 'comunicate.mcp.path': repo.path('comunicate.cjs'), ...settings }),
    '../data/Machine/settings.json': JSON.stringify({ 'comunicate.mcp.path': PROGRAM }),
    '../config.yaml': 'bind-addr: 127.0.0.1:0\nauth: none\ncert: false\n',
  });
  const beside = (name) => repo.path('..', name);
  const editor = repo.with({ EXTENSIONS_GALLERY: '{}', TRIAL_REPORT: beside('report.json') });
  const start = [
    entry,
    '--config',
    beside('config.yaml'),
    '--user-data-dir',
    beside('data'),
    '--extensions-dir',
    beside('extensions'),
  ];
  cpSync(new URL('probe', import.meta.url), beside('extensions/trial.probe-1.0.0'), { recursive: true });
  ok(editor.run(node, [...start, '--install-extension', path.join(PROJECT, 'editors/vscode/comunicate.vsix')]));

  const offline = ['--disable-telemetry', '--disable-update-check', '--disable-proxy'];
  const server = spawn(node, [...start, ...offline, ...flags], {
    cwd: beside('home'),
    env: editor.env,
    detached: true,
  });
  let log = '';
  for (const stream of [server.stdout, server.stderr])
    stream.on('data', (chunk) => {
      log += chunk;
    });
  let browser;
  try {
    const address = await until('code-server', () => /http:\/\/127\.0\.0\.1:\d+/.exec(log)?.[0]);
    const args = ['--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'];
    browser = await chromium.launch({ executablePath, args, env: repo.env });
    const page = await browser.newPage();
    await page.goto(`${address}/?folder=${encodeURIComponent(repo.cwd)}`);
    await until('the probe', () => existsSync(beside('report.json')));
    assert.ok(!existsSync(repo.path('ran')), "the workspace's own program ran");
    assert.ok(!existsSync(repo.path('.vscode/mcp.json')));
    return JSON.parse(repo.read('../report.json'));
  } catch (error) {
    console.error(log);
    throw error;
  } finally {
    await browser?.close();
    // Its own process group, which holds the extension host and the MCP server too.
    process.kill(-server.pid);
    await once(server, 'exit');
  }
}

const trusted = await visit({ settings: {}, flags: ['--disable-workspace-trust'] });
assert.equal(trusted.error, undefined);
assert.equal(trusted.before.servers, 0);
assert.match(trusted.before.check.faults[0], /No folder is enabled/);
assert.equal(trusted.servers, 1);
assert.match(trusted.text, /Reach the database through repositories/);
assert.deepEqual(trusted.check, { ready: ['comunicate (work)'], faults: [] });
console.log(`ok   off until enabled; then VS Code started the server and called ${trusted.tool}`);

const untrusted = await visit({ settings: { 'comunicate.mcp.enabled': true }, flags: [] });
assert.deepEqual(untrusted, { trusted: false, servers: 0 });
console.log('ok   no server in an untrusted workspace');
