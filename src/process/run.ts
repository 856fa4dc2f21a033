// Runs other people's programs: without a shell, with bounded output, and so that none of their processes outlives us.
import type { ChildProcess, SpawnOptions } from 'node:child_process';
import { once } from 'node:events';
import { logIgnored, timeProgram } from '../base/debug.js';
import { asFailure, undecided } from '../base/failure.js';
import { LIMITS } from '../base/limits.js';
import { closePipes, closePipesSoon, killTree, tieToThisProcess } from './process-tree.js';
import { spawn } from './spawn.js';

/** Each `cat` gets a session of its own first, since the program's group is ended before the last output has passed. */
const THROUGH_CAT = `apart() { until kill -0 -- "-$!" || ! kill -0 "$!"; do :; done 2>/dev/null; }
exec 3> >(exec setsid cat); apart
exec 4> >(exec setsid cat >&2 3>&-); apart
exec "$@" < <(cat 3>&- 4>&-) >&3 2>&4 3>&- 4>&-`;

const WINDOWS = process.platform === 'win32';
/** cmd.exe takes 8,191 characters, and quoting for it can triple a name. */
const ARGUMENT_CHARACTERS = WINDOWS ? 2500 : 60_000;

interface ProgramOptions {
  cwd: string;
  env: NodeJS.ProcessEnv;
  input?: string;
  /** Ends the program and all that it started. The call then throws the signal's reason. */
  signal: AbortSignal;
  /** Lifts the limit on output. The end of the output is put here, even if the call throws, and the result holds none. */
  tail?: { all: string };
}

interface ProgramResult {
  status: number;
  stdout: string;
  stderr: string;
  /** Both streams, in the order in which they arrived. */
  all: string;
}

type Spawn = (program: string, args: string[], options: SpawnOptions) => ChildProcess;

/**
 * The command, such that its output arrives in Codex's sandbox too. Node gives a child sockets for pipes, and on Linux
 * that sandbox forbids asking a socket what it is: a Node program there, such as ESLint, then prints into nothing.
 */
function withRealPipes(command: string[], env: NodeJS.ProcessEnv): string[] {
  const isSandboxed = process.platform === 'linux' && env.CODEX_SANDBOX_NETWORK_DISABLED;
  // Bash would read ~/.bashrc, taking a socket on stdin for a remote login.
  return isSandboxed ? ['bash', '--norc', '-c', THROUGH_CAT, 'bash', ...command] : command;
}

/** On Windows, execa starts `.cmd` programs and quotes for them. Elsewhere it takes too long to load. */
export async function spawner(): Promise<Spawn> {
  if (!WINDOWS) return spawn;
  const { execa } = await import('execa');
  const start = execa({ extendEnv: false, buffer: false, reject: false }) as unknown as Spawn;
  return (program, args, options) => start(program, args, options).once('exit', timeProgram([program, ...args]));
}

/** Throws unless the program ran to an exit status of its own. */
export async function runProgram(
  command: string[],
  { cwd, env, input, signal, tail }: ProgramOptions,
): Promise<ProgramResult> {
  const [program = '', ...args] = withRealPipes(command, env);
  const start = await spawner();
  signal.throwIfAborted();
  const child = start(program, args, {
    cwd,
    env,
    detached: !WINDOWS,
    windowsHide: true,
    stdio: [input ? 'pipe' : 'ignore', 'pipe', 'pipe'],
  });
  const { pid } = child;
  const endGroup = pid ? tieToThisProcess(pid) : undefined;
  // A program need not read its input.
  child.stdin?.on('error', logIgnored).end(input);

  let exited = false;
  child.once('exit', () => {
    exited = true;
    // Processes that the program left running could go on editing files.
    endGroup?.();
    closePipesSoon(child);
  });
  const stop = (): void => {
    if (pid && !exited) killTree(pid);
    closePipes(child);
  };

  const { most, text } = LIMITS.reviewerOutputBytes;
  const printed = { stdout: '', stderr: '', all: '' };
  const chunks: Buffer[] = [];
  let bytes = 0;
  for (const stream of ['stdout', 'stderr'] as const) {
    const decoder = new TextDecoder();
    child[stream]?.on('data', (chunk: Buffer) => {
      bytes += chunk.length;
      if (tail) {
        chunks.push(chunk);
        while (bytes > most) bytes -= chunks.shift()?.length ?? 0;
        return;
      }
      if (bytes > most) return stop();
      const part = decoder.decode(chunk, { stream: true });
      printed[stream] += part;
      printed.all += part;
    });
  }

  signal.addEventListener('abort', stop);
  process.on('exit', stop);
  const startFailure = await once(child, 'close').then(() => undefined, asFailure);
  process.off('exit', stop);
  signal.removeEventListener('abort', stop);
  if (tail) tail.all = Buffer.concat(chunks).toString();

  signal.throwIfAborted();
  if (startFailure) throw undecided(`it could not be started: ${startFailure.message}`);
  if (bytes > most) throw undecided(`it printed too much: ${text}`);
  if (child.exitCode === null) throw undecided(`it was ended by ${child.signalCode}`);
  return { status: child.exitCode, ...printed };
}

/** File names as arguments, in as many lists as a command line needs. No name can be taken for an option. */
export function fileArguments(paths: string[]): string[][] {
  const lists: string[][] = [];
  let room = 0;
  for (const path of paths) {
    if (path.length >= room) {
      lists.push([]);
      room = ARGUMENT_CHARACTERS;
    }
    lists.at(-1)?.push(/^[-@]/.test(path) ? `./${path}` : path);
    room -= path.length + 3;
  }
  return lists;
}
