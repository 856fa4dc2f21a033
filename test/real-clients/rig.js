// A project set up as the README says, with one real client in it. It refuses to load outside run.js's namespace.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, mkdirSync, mkdtempSync, readFileSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { createInterface } from 'node:readline';
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { guarded, ok, PROGRAM, PROJECT } from '../support/sandbox.js';
import { codex, TOOLS } from './drivers.js';
import { startModel } from './model.js';

const interfaces = readFileSync('/proc/net/dev', 'utf8').match(/\S+(?=:)/g);
assert.equal(interfaces, ['lo'], 'a real client must have only loopback: use `npm run test:clients`');

export const model = await startModel();

/** Packets that were aimed off loopback. */
function strayPackets() {
  const [names, values] = readFileSync('/proc/net/snmp', 'utf8')
    .split('\n', 2)
    .map((line) => line.split(' '));
  return Number(values[names.indexOf('OutNoRoutes')]);
}

export function scenario(name, play) {
  if (!name.includes(process.env.ONLY)) return;
  test(name, async () => {
    const began = Date.now();
    try {
      await play();
    } finally {
      console.log(`${name} (${Math.round((Date.now() - began) / 1000)} s)`);
      assert.is(strayPackets(), 0, 'a client reached beyond loopback');
      checkSteps();
    }
  });
}

export function checkSteps() {
  const [failure] = model.failures.splice(0);
  if (failure) throw failure;
}

/** A step that checks what the model has just heard. */
export const hears =
  (...texts) =>
  (heard) => {
    for (const text of texts) assert.ok(heard.includes(text), `expected ${text} in:\n${heard.slice(-3000)}`);
  };

/** The command with which Gemini CLI is told to turn git's hooks on. */
export const remedyIn = (heard) => /\[hook-bypass\]\n\s*(.*)/.exec(heard)[1];

export async function until(isSo, what) {
  for (const end = Date.now() + 240_000; !isSo(); await sleep(200)) {
    checkSteps();
    assert.ok(Date.now() < end, `timed out waiting for ${typeof what === 'function' ? what() : what}`);
  }
}

/** Like `Shell.run`, but the model goes on answering meanwhile. */
export async function started({ cwd, env }, [program, ...args], input) {
  const stdio = [input ? 'pipe' : 'ignore', 'pipe', 'pipe'];
  const child = spawn(program, args, { cwd, env, stdio, timeout: 240_000 });
  child.stdin?.end(input);
  let all = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => (all += chunk));
  const closed = once(child, 'close');
  const [code] = await once(child, 'exit');
  // The last output may still be in the pipes, which a daemon can hold open for ever. Node reads them before `nextTurn`.
  await Promise.race([closed, sleep(500).then(nextTurn)]);
  return { code, all };
}

/** Starts the client through `comunicate run`, and plays the script to its end. */
export async function play(shell, driver, script, { as = ['backend', '--worktree'], args = [] } = {}) {
  const result = ok(
    await started(shell, ['comunicate', 'run', ...as, '--', driver.program, ...args, ...driver.args(script.prompt)]),
  );
  checkSteps();
  assert.is(script.steps.length, 0, `the client ended early:\n${result.all}\n${script.heard.at(-1)}`);
  return result;
}

/** One start on the client's driver, in the agent's worktree, under `run`. Gives what the reader made of it. */
export async function drive(repo, driver, script, resume) {
  const request = { command: [driver.program], folder: mkdtempSync(path.join(repo.env.TMPDIR, 'run-')), resume };
  const run = [
    'comunicate',
    'run',
    'backend',
    '--worktree',
    '--',
    'node',
    path.join(PROJECT, 'test/real-clients/headless-start.js'),
    JSON.stringify(request),
  ];
  const { all } = ok(await started(repo, run, script.prompt));
  checkSteps();
  const ending = JSON.parse(/^ENDING (.*)/m.exec(all)[1]);
  assert.is(script.steps.length, 0, `the client ended early:\n${all}\n${script.heard.at(-1)}`);
  return ending;
}

/** Codex's app server, started by `command`. `ask` sends it one request. */
export async function appServer({ cwd, env }, command = [codex.program]) {
  const [program, ...args] = [...command, 'app-server'];
  const child = spawn(program, args, { cwd, env, stdio: ['pipe', 'pipe', 'ignore'] });
  const waiting = [];
  createInterface(child.stdout).on('line', (line) => {
    const message = JSON.parse(line);
    if (!message.method) waiting[message.id](message);
  });
  async function ask(method, params) {
    child.stdin.write(`${JSON.stringify({ id: waiting.length, method, params })}\n`);
    const { result, error } = await new Promise((resolve) => waiting.push(resolve));
    assert.not.ok(error, JSON.stringify(error));
    return result;
  }
  await ask('initialize', { clientInfo: { name: 'test', version: '1' } });
  return { ask, stop: () => child.stdin.end() && once(child, 'exit') };
}

/** What the person does in Codex's `/hooks`. */
export async function trustCodexHooks(repo) {
  const server = await appServer(repo);
  const { data } = await server.ask('hooks/list', { cwds: [repo.cwd] });
  await server.stop();
  const trust = data[0].hooks.map((hook) => `[hooks.state."${hook.key}"]\ntrusted_hash = "${hook.currentHash}"\n`);
  appendFileSync(path.join(repo.env.HOME, '.codex/config.toml'), trust.join(''));
  return data[0].hooks;
}

/** The shell of a person who has installed us, `gh` and the client. */
export function withClient(plain, driver) {
  const { HOME } = plain.env;
  const [bin, TMPDIR] = ['bin', 'tmp'].map((name) => path.join(HOME, name));
  for (const folder of [bin, TMPDIR]) mkdirSync(folder);
  symlinkSync(PROGRAM, path.join(bin, 'comunicate'));
  symlinkSync(path.join(TOOLS, 'conda/bin/gh'), path.join(bin, 'gh'));
  const shellVariables = { PATH: `${bin}:${plain.env.PATH}`, TMPDIR, SHELL: '/bin/bash', TERM: 'xterm' };
  const gh = {
    GH_HOST: 'github.localhost',
    GH_REPO: 'team/app',
    GH_TOKEN: 'fake',
    GH_NO_UPDATE_NOTIFIER: '1',
    GH_TELEMETRY: 'false',
  };
  const repo = plain.with({ ...shellVariables, ...gh, LC_ALL: undefined, LANG: 'C.UTF-8', ...driver.env(model.url) });
  repo.in(HOME).write({
    ...driver.home(model.url, repo.cwd),
    '.config/gh/config.yml': `version: "1"\nhttp_unix_socket: ${HOME}/github.sock\n`,
    // A profile that sets PATH afresh, as Debian's does.
    '.profile': `PATH=${shellVariables.PATH}\n`,
  });
  return repo;
}

/** Gives the person's shell. `connect` names the clients to connect. Without `onPath`, the MCP server's entry cannot use our name. */
export async function project(driver, { connect = [driver.id], trusted = true, onPath = true, ...options } = {}) {
  const plain = guarded({ remote: true, ...options });
  const repo = withClient(plain, driver);
  for (const id of connect) ok((onPath ? repo : plain).cli('connect', id));
  ok(repo.git('add', '-A'));
  ok(repo.git('commit', '-qm', 'Connect the client', '--allow-empty'));
  ok(repo.git('push', '-q'));
  if (driver === codex && trusted) await trustCodexHooks(repo);
  return repo;
}
