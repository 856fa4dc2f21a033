// Ends a program together with the processes that it started. Outside Windows, the program leads a process group.
import type { ChildProcess } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { logIgnored } from '../base/debug.js';
import { undecided } from '../base/failure.js';
import { spawn, spawnSync } from './spawn.js';

const WINDOWS = process.platform === 'win32';
/** How long the pipes of a program that has ended may stay open. A daemon that it started can hold them for ever. */
const LAST_OUTPUT_MS = 200;
/** How long a process may tidy up after SIGTERM. */
const GRACE_MS = 5000;
const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

function kill(pid: number, signal: NodeJS.Signals = 'SIGKILL'): void {
  try {
    process.kill(pid, signal);
  } catch (error) {
    // The process has ended already.
    logIgnored(error);
  }
}

/** Each running process, with its parent. A zombie has ended. */
function parents(): Map<number, number> {
  const columns = ['-o', 'pid=', '-o', 'ppid=', '-o', 'stat='];
  const { stdout } = spawnSync('ps', ['-A', ...columns], { stdio: ['ignore', 'pipe', 'ignore'] });
  const rows = String(stdout ?? '').matchAll(/^ *(\d+) +(\d+) +[^Z\s]/gm);
  return new Map([...rows].map(([, pid, parent]) => [Number(pid), Number(parent)]));
}

/** A process that started a session of its own has left the group, and is found only through its parent. */
function withDescendants(pids: number[], table = parents()): number[] {
  const found = new Set(pids);
  for (const parent of found) for (const [child, itsParent] of table) if (itsParent === parent) found.add(child);
  return [...found];
}

export function killTree(pid: number, signal?: NodeJS.Signals): void {
  if (WINDOWS) spawnSync('taskkill', ['/pid', String(pid), '/t', '/f'], { stdio: 'ignore', windowsHide: true });
  // The program itself is ended even where taskkill fails, or the wait for it would have no end.
  for (const member of WINDOWS ? [pid] : withDescendants([pid]).flatMap((one) => [-one, one])) kill(member, signal);
}

function environmentHolds(pid: number, mark: string): boolean {
  try {
    return process.platform === 'linux' && readFileSync(`/proc/${pid}/environ`).includes(mark);
  } catch (error) {
    // The process has ended, or is another user's.
    logIgnored(error);
    return false;
  }
}

export interface ProcessInfo {
  pid: number;
  seconds: number;
  args: string;
}

/**
 * A program, and all that it has started. A process whose parent has ended is known only by `mark`,
 * a text in the environment that it inherited. Only Linux shows that.
 */
export class Offspring {
  private known: number[];
  private readonly signalled = new Set<number>();
  private readonly mark: string;

  constructor(pid: number | undefined, mark: string) {
    this.known = pid ? [pid] : [];
    this.mark = mark;
  }

  /** Call it before the program ends: its children then get another parent. */
  find(): number[] {
    if (WINDOWS) return [];
    const table = parents();
    const ours = [...table.keys()].filter((pid) => this.known.includes(pid) || environmentHolds(pid, this.mark));
    this.known = withDescendants(ours, table);
    return this.known;
  }

  /** What each of them runs, and the processor time that it has used. */
  describe(): ProcessInfo[] {
    const pids = this.find().join(',');
    const columns = ['-o', 'pid=', '-o', 'time=', '-o', 'args='];
    const listed =
      pids && spawnSync('ps', ['-ww', ...columns, '-p', pids], { stdio: ['ignore', 'pipe', 'ignore'] }).stdout;
    // 1234 00:01:02 npm test. On macOS the time is 1:02.50.
    return [...String(listed ?? '').matchAll(/^ *(\d+) +(?:\d+-)?([\d:.]+) +(.*)/gm)].map(
      ([, pid, time = '', args = '']) => ({
        pid: Number(pid),
        seconds: time.split(':').reduce((sum, part) => sum * 60 + Number(part), 0),
        args,
      }),
    );
  }

  /** Asks those that are running to end, each once, and kills those that outlast `GRACE_MS`. */
  async end(): Promise<void> {
    for (const start = Date.now(); this.find().length > 0; await sleep(100)) {
      const waited = Date.now() - start;
      // A process of another user, as under sudo, takes no signal from us.
      if (waited > 2 * GRACE_MS)
        throw undecided(`these processes of the command would not end: ${this.known.join(', ')}`);
      for (const pid of this.known) {
        if (waited > GRACE_MS) kill(pid);
        else if (!this.signalled.has(pid)) kill(pid, 'SIGTERM');
        this.signalled.add(pid);
      }
    }
  }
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
  watcher.on('error', logIgnored);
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
