// Runs the built CLI many times in one process, so that setting up a repository does not load zod, execa and the rest
// anew for each command. Only fixtures use it: a command under test gets a process of its own.
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { fileURLToPath } from 'node:url';
import { isMainThread } from 'node:worker_threads';

const require = createRequire(import.meta.url);
const SELF = fileURLToPath(import.meta.url);
let ask;

/** Runs a command with `--json` in a sandbox shell's folder and environment, and gives `{ code, stdout, all }`. */
export function warmCli({ cwd, env }, args) {
  ask ??= require('synckit').createSyncFn(SELF, { execArgv: [] });
  return ask({ cwd, env, args });
}

/** Fixtures are synchronous and a thread cannot change its folder, so a thread waits on a process. */
function relay() {
  let child;
  require('synckit').runAsWorker(async (request) => {
    child ??= fork(SELF, { env: request.env, cwd: tmpdir(), stdio: ['ignore', 'ignore', 'inherit', 'ipc'] });
    const answered = new AbortController();
    const next = (event) => once(child, event, { signal: answered.signal });
    const died = next('exit').then(() => Promise.reject(new Error(`\`${request.args.join(' ')}\` crashed`)));
    child.send(request);
    const [result] = await Promise.race([next('message'), died]).finally(() => answered.abort());
    return result;
  });
}

function serve() {
  const CLI = require.resolve('../../dist/cli.cjs');
  process.setMaxListeners(0).stdout.setMaxListeners(0);
  console.error = () => {};
  process.on('message', async ({ cwd, env, args }) => {
    process.chdir(cwd);
    for (const name of Object.keys(process.env)) delete process.env[name];
    Object.assign(process.env, env);
    process.argv.splice(2, Infinity, ...args, '--json');
    const printed = new Promise((resolve) => {
      console.log = resolve;
    });
    delete require.cache[CLI];
    require(CLI);
    const stdout = await printed;
    // Windows cannot remove a folder that a process is in.
    process.chdir(tmpdir());
    process.send({ code: process.exitCode, stdout, all: stdout });
  });
}

if (!isMainThread) relay();
else if (process.argv[1] === SELF) serve();
