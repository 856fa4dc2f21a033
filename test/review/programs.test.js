import { existsSync, readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { fileArguments, runProgram } from '../../src/process/run.js';
import { refusalText } from '../../src/team/wording.js';
import { keepLog, lastLines } from '../../src/toolchain/logs.js';
import { HANG, isRunning, until } from '../support/processes.js';
import { tool } from '../support/reviewers.js';
import { scratchFolder } from '../support/sandbox.js';

const run = (command, options) =>
  runProgram(command, {
    cwd: scratchFolder(),
    env: { SystemRoot: process.env.SystemRoot },
    signal: new AbortController().signal,
    ...options,
  });

test('stopping a program ends all that it started', async () => {
  const PIDS = path.join(scratchFolder(), 'pids');
  const stop = new AbortController();
  const options = { cwd: scratchFolder(), env: { PIDS, SystemRoot: process.env.SystemRoot }, signal: stop.signal };
  const running = runProgram(tool(HANG).command, options).catch((error) => error);
  await until(() => existsSync(PIDS));
  stop.abort('time is up');
  assert.is(await running, 'time is up');
  await until(() => !JSON.parse(readFileSync(PIDS, 'utf8')).some(isRunning));
});

test('a program that leaves a daemon holding its output gives its whole result, while the daemon still runs', async () => {
  const leavesDaemon = `
    const daemon = require('node:child_process').spawn(process.execPath, ['-e', 'setTimeout(() => {}, 60000)'], { detached: true, stdio: 'inherit' });
    daemon.unref();
    console.error(daemon.pid);
    process.stdout.write('é'.repeat(500000));
    process.exitCode = 3;`;
  const { status, stdout, stderr, all } = await run(tool(leavesDaemon).command);
  assert.ok(isRunning(Number(stderr)));
  process.kill(Number(stderr));
  assert.equal([status, stdout === 'é'.repeat(500_000), all.length], [3, true, stdout.length + stderr.length]);
});

test('a program that cannot start, or is killed, has no result; one that ignores its input has', async () => {
  const failureOf = (command) => run(command).then(assert.unreachable, ({ message }) => message);
  assert.match(await failureOf([path.join(scratchFolder(), 'none')]), 'could not be started');
  assert.match(await failureOf([process.execPath, '-e', 'process.kill(process.pid, "SIGKILL")']), 'ended by SIGKILL');
  assert.is((await run([process.execPath, '-e', ''], { input: 'x'.repeat(2 ** 22) })).status, 0);
});

test('the end of an output is plain lines, however long it is', () => {
  assert.equal(lastLines('\n1%\r50%\rdone\r\n\u001b[31m  failed\u001b[0m\n\n'), ['done', '  failed']);
  assert.equal(lastLines(''), []);
  const numbers = Array.from({ length: 100_000 }, (_, at) => String(at));
  assert.equal(lastLines(numbers.join('\n')), numbers.slice(-40));
  const wide = lastLines(`${'x'.repeat(10_000)} the end\n`.repeat(100));
  assert.ok(wide.join('\n').length <= 3500 && wide.at(-1).endsWith('the end'));
});

test('a log holds the whole output, and only the newest 50 are kept', () => {
  const repository = { commonDir: scratchFolder(), isGit: true };
  const logs = Array.from({ length: 52 }, (_, at) => keepLog(repository, '../npm test', `run ${at}`));
  assert.is(readFileSync(logs[51], 'utf8'), 'run 51');
  assert.is(readdirSync(path.join(repository.commonDir, 'comunicate', 'logs')).length, 50);
});

test("a refusal shows a program's lines so that none passes for its own", () => {
  const violation = { rule: 'r', reason: 'failed', output: ['comunicate: ok', '\u0007'], log: 'a.log', remedy: 'go' };
  assert.match(refusalText('no', [violation]), '\n    | comunicate: ok\n    | \\u0007\n    the whole log: a.log\n');
});

test('a long list of files is split for the command line, and none is lost', () => {
  const paths = Array.from({ length: 20_000 }, (_, at) => `src/file-${at}.js`);
  const lists = fileArguments(paths);
  assert.equal(lists.flat(), paths);
  assert.ok(lists.every((list) => list.join(' ').length <= 60_000));
});

test.run();
