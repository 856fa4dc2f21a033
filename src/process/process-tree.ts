// Ends a program together with the processes that it started. Outside Windows, the program leads a process group.
import type { ChildProcess } from 'node:child_process';
import { logIgnored } from '../base/debug.js';
import { undecided } from '../base/failure.js';
import { spawn, spawnSync } from './spawn.js';

const WINDOWS = process.platform === 'win32';
/** How long the pipes of a program that has ended may stay open. A daemon that it started can hold them for ever. */
const LAST_OUTPUT_MS = 200;
const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

function kill(pid: number, signal: NodeJS.Signals = 'SIGKILL'): void {
  try {
    process.kill(pid, signal);
  } catch (error) {
    // The process has ended already.
    logIgnored(error);
  }
}

/** A process that started a session of its own has left the group, and is found only through its parent. */
function withDescendants(pid: number): number[] {
  const { stdout } = spawnSync('ps', ['-A', '-o', 'pid=', '-o', 'ppid='], { stdio: ['ignore', 'pipe', 'ignore'] });
  const rows = String(stdout ?? '').split('\n');
  const table = rows.map((row) => row.trim().split(/\s+/).map(Number));
  const found = new Set([pid]);
  for (const parent of found)
    for (const [child, itsParent] of table) if (child && itsParent === parent) found.add(child);
  return [...found];
}

export function killTree(pid: number, signal?: NodeJS.Signals): void {
  if (WINDOWS) spawnSync('taskkill', ['/pid', String(pid), '/t', '/f'], { stdio: 'ignore', windowsHide: true });
  // The program itself is ended even where taskkill fails, or the wait for it would have no end.
  for (const member of WINDOWS ? [pid] : withDescendants(pid).flatMap((one) => [-one, one])) kill(member, signal);
}

/**
 * Ends the program's group when this process dies, even by `kill -9`: a shell waits for a pipe that only we hold.
 * Returns the function that ends the group at once. On Windows, Node puts its children in a job that ends with it.
 */
export function tieToThisProcess(pid: number): () => void {
  if (WINDOWS) return () => {};
  const watcher = spawn('/bin/sh', ['-c', 'read -r _; kill -s KILL -- "-$0"', String(pid)], {
    cwd: '/',
    env: {},
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  watcher.on('error', () => {});
  return () => {
    kill(-pid);
    watcher.kill('SIGKILL');
  };
}

export function closePipes(child: ChildProcess): void {
  for (const stream of child.stdio) stream?.destroy();
}

/** Timers run before Node reads its pipes, so on a busy machine the last output may still be waiting. */
export function closePipesSoon(child: ChildProcess): void {
  setTimeout(() => setImmediate(closePipes, child), LAST_OUTPUT_MS).unref();
}

/**
 * Holds Ctrl-C back until `work` has ended its processes and tidied up, then lets it take its course. Reviewers run in
 * process groups of their own, which the terminal's signal does not reach.
 */
export async function interruptibly<Result>(work: (signal: AbortSignal) => Promise<Result>): Promise<Result> {
  const controller = new AbortController();
  let received: NodeJS.Signals | undefined;
  const interrupt = (name: NodeJS.Signals): void => {
    received = name;
    controller.abort(undecided('the review was interrupted'));
  };
  for (const name of SIGNALS) process.on(name, interrupt);
  try {
    return await work(controller.signal);
  } finally {
    for (const name of SIGNALS) process.off(name, interrupt);
    if (received && process.listenerCount(received) === 0) process.kill(process.pid, received);
  }
}
