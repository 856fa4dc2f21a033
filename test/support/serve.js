// Long-running commands for tests: `serve` on a free loopback port, and `status --watch`.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { request } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { PROGRAM } from './sandbox.js';

const PATIENCE_MS = 60_000;
const clients = [];
const running = new Set();
process.on('exit', () => {
  for (const child of running) child.kill('SIGKILL');
});

/** Resolves to the first true value that `look` gives. */
export async function eventually(look, describe = () => look) {
  for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await sleep(25)) {
    const found = await look();
    if (found) return found;
  }
  throw new Error(`this never came about: ${describe()}`);
}

/** `stdout` and `stderr` grow as the command prints. `stop` resolves to its exit code. */
export function started({ cwd, env }, args, command = [process.execPath, PROGRAM]) {
  const child = spawn(command[0], [...command.slice(1), ...args], { cwd, env });
  running.add(child);
  const closed = once(child, 'close').finally(() => running.delete(child));
  const run = {
    child,
    stdout: '',
    stderr: '',
    until: (look) => eventually(look, () => `${look}\n${run.stdout}${run.stderr}`),
    async stop() {
      child.kill();
      return (await closed)[0];
    },
  };
  for (const stream of ['stdout', 'stderr']) {
    child[stream].setEncoding('utf8').on('data', (text) => {
      run[stream] += text;
    });
  }
  return run;
}

/** For `test.after.each`: a test that fails must not leave its file waiting for a server. */
export async function stopAll() {
  await Promise.all(clients.splice(0).map((client) => client.close()));
  await Promise.all([...running].map((child) => child.kill('SIGKILL') && once(child, 'close')));
}

/** Adds what `serve --json` prints, and `url`, its address on this machine. */
export async function serving(shell, ...flags) {
  const run = started(shell, ['serve', '--json', '--port', '0', ...flags]);
  await run.until(() => run.stdout.endsWith('\n}\n'));
  const printed = JSON.parse(run.stdout);
  if (printed.error) throw new Error(printed.error.message);
  return Object.assign(run, printed, { url: `http://127.0.0.1:${printed.port}/` });
}

/** Unlike `fetch`, it can set Host. `text` grows until `ended`. */
export async function opened(url, { method = 'GET', token, headers = {}, body } = {}) {
  const authorization = token && { Authorization: `Bearer ${token}` };
  const sent = request(url, { method, agent: false, headers: { ...authorization, ...headers } }).end(body);
  const [response] = await once(sent, 'response');
  const answer = { status: response.statusCode, headers: response.headers, text: '', close: () => sent.destroy() };
  // A server that stops cuts its streams, which `ended` reports.
  sent.on('error', () => {});
  response.on('error', () => {});
  response.setEncoding('utf8').on('data', (text) => {
    answer.text += text;
  });
  answer.ended = new Promise((resolve) => response.on('close', resolve));
  return answer;
}

export async function asked(url, options) {
  const answer = await opened(url, options);
  await answer.ended;
  return answer;
}

/** The board's feed. `view()` is what a page would hold by now. */
export async function feed({ url }, token) {
  const stream = await opened(`${url}board/feed`, { token });
  const updates = () =>
    stream.text
      .split('\n\n')
      .slice(0, -1)
      .map((event) => JSON.parse(event.slice(6)));
  return Object.assign(stream, { updates, view: () => Object.assign({}, ...updates()) });
}

/** The SDK's client on `/mcp`. `call` gives a result's `structuredContent`. */
export async function connect({ url }, token) {
  const client = new Client({ name: 'test', version: '1' });
  const requestInit = { headers: { Authorization: `Bearer ${token}` } };
  clients.push(client);
  await client.connect(new StreamableHTTPClientTransport(new URL('mcp', url), { requestInit }));
  const call = async (name, args = {}) => (await client.callTool({ name, arguments: args })).structuredContent;
  return { client, call };
}
