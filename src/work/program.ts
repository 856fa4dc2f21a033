// An agent's program while it runs: its output, and ending all that it started.
import type { ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import type { Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { logIgnored } from '../base/debug.js';
import type { HeadlessStart } from '../clients/headless.js';
import { closePipesSoon, killTree, Offspring, type ProcessInfo, tieToThisProcess } from '../process/process-tree.js';
import { spawner } from '../process/run.js';
import type { Exit } from './ending-rules.js';
import type { AttemptLog } from './log.js';

const WINDOWS = process.platform === 'win32';
/** A longer line is logged, and only its start is read. An event with an image in it takes a few MiB. */
const LONGEST_LINE = 8 * 1024 * 1024;
/** After SIGINT, Claude Code still prints what the run has cost. */
const LAST_EVENT_MS = 2000;

interface Launch extends HeadlessStart {
  cwd: string;
  /** A text that only this program's environment holds. */
  mark: string;
  prompt: string;
  log: AttemptLog;
}

function eachLine(stream: Readable, take: (line: string) => void): void {
  const decoder = new TextDecoder();
  let partial = '';
  stream.on('data', (chunk: Buffer) => {
    const [first = '', ...rest] = decoder.decode(chunk, { stream: true }).split('\n');
    const lines = [partial.length < LONGEST_LINE ? partial + first : partial, ...rest];
    partial = lines.pop() ?? '';
    for (const line of lines) take(line);
  });
  stream.on('close', () => partial && take(partial));
}

export class Program {
  /** How many lines have shown progress, and the latest of them. */
  lines = 0;
  doing?: string;
  /** Resolves once the program itself has ended. */
  readonly exited: Promise<unknown>;
  private readonly closed: Promise<unknown>;
  private readonly offspring: Offspring;
  private readonly endGroup: () => void;

  /** Throws if the program cannot be started. */
  static async start(launch: Launch): Promise<Program> {
    const {
      command: [program = '', ...args],
      cwd,
      env,
    } = launch;
    const child = (await spawner())(program, args, { cwd, env, detached: !WINDOWS, windowsHide: true, stdio: 'pipe' });
    if (!child.pid) await once(child, 'spawn');
    return new Program(child, child.pid ?? 0, launch);
  }

  private constructor(
    private readonly child: ChildProcess,
    private readonly pid: number,
    private readonly launch: Launch,
  ) {
    const { reader, log, mark, prompt } = launch;
    this.endGroup = tieToThisProcess(pid);
    this.offspring = new Offspring(pid, mark);
    this.exited = once(child, 'exit').catch(logIgnored);
    this.closed = once(child, 'close').catch(logIgnored);
    // A program need not read its prompt.
    child.stdin?.on('error', logIgnored).end(prompt);
    for (const name of ['stdout', 'stderr'] as const) {
      const stream = child[name] as Readable;
      stream.on('data', (chunk: Buffer) => log.write(chunk));
      eachLine(stream, (line) => {
        const doing = reader.read(line, name);
        if (doing === undefined) return;
        this.lines++;
        if (line.trim()) this.doing = doing;
      });
    }
  }

  get isRunning(): boolean {
    return this.child.exitCode === null && this.child.signalCode === null;
  }

  /** A subshell shows its parent's command line, so it is left out with the program itself. */
  children(): ProcessInfo[] {
    const all = this.offspring.describe();
    const own = all.find(({ pid }) => pid === this.pid);
    return all.filter(({ args }) => args !== own?.args);
  }

  /** Ends the program, if it still runs, and all that it started. */
  async end(): Promise<Exit> {
    const { child, offspring, pid } = this;
    const wasRunning = this.isRunning;
    if (wasRunning && WINDOWS) killTree(pid);
    else if (wasRunning && this.launch.reader.session) {
      offspring.find();
      child.kill('SIGINT');
      await Promise.race([this.exited, sleep(LAST_EVENT_MS, undefined, { ref: false })]);
    }
    await offspring.end().finally(this.endGroup);
    await this.exited;
    closePipesSoon(child);
    await this.closed;
    const exitCode = wasRunning ? undefined : (child.exitCode ?? undefined);
    const ending = this.launch.reader.end(exitCode);
    const lastWords = ending.error ?? ending.lastWords ?? this.doing;
    return { ...ending, lastWords, exitCode, signal: child.signalCode ?? undefined };
  }
}
