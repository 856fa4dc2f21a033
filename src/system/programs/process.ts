// Runs other people's programs: without a shell, with bounded output, and so that none of their processes outlives us.
import { execa, execaSync } from 'execa';
import { undecided } from '../../core/answers/failure.js';
import { LIMITS } from '../../core/answers/limits.js';

export interface ProgramOptions {
  cwd: string;
  env: NodeJS.ProcessEnv;
  input?: string;
  /** Ends the program and all that it started. The call then throws the signal's reason. */
  signal: AbortSignal;
}

const WINDOWS = process.platform === 'win32';

function kill(pid: number): void {
  try {
    process.kill(pid, 'SIGKILL');
  } catch {
    // It has ended already.
  }
}

/** A process that started a session of its own has left the group, and is found only through its parent. */
function withDescendants(pid: number): number[] {
  const { stdout = '' } = execaSync('ps', ['-A', '-o', 'pid=', '-o', 'ppid='], { reject: false });
  const table = stdout.split('\n').map((row) => row.trim().split(/\s+/).map(Number));
  const found = new Set([pid]);
  for (const parent of found)
    for (const [child, itsParent] of table) if (child && itsParent === parent) found.add(child);
  return [...found];
}

function killTree(pid: number): void {
  if (WINDOWS) execaSync('taskkill', ['/pid', String(pid), '/t', '/f'], { reject: false });
  // The program itself is ended even where taskkill fails, or the wait for it would have no end.
  for (const member of WINDOWS ? [pid] : withDescendants(pid).flatMap((one) => [-one, one])) kill(member);
}

/** Throws unless the program ran to an exit status of its own. execa starts `.cmd` programs, and quotes for them. */
export async function runProgram(
  [program = '', ...args]: string[],
  { cwd, env, input = '', signal }: ProgramOptions,
): Promise<{ status: number; stdout: string; stderr: string }> {
  signal.throwIfAborted();
  const { most, text } = LIMITS.reviewerOutputBytes;
  const child = execa(program, args, {
    cwd,
    env,
    extendEnv: false,
    input,
    detached: !WINDOWS,
    buffer: false,
    reject: false,
  });
  const { pid } = child;
  let exited = false;
  const stop = (): void => {
    if (pid && !exited) killTree(pid);
    child.stdout.destroy();
    child.stderr.destroy();
  };
  child.once('exit', () => {
    exited = true;
    // What it left running would hold its pipes open, and could go on editing files.
    if (pid && !WINDOWS) kill(-pid);
  });

  const printed = { stdout: [] as Buffer[], stderr: [] as Buffer[] };
  let bytes = 0;
  for (const stream of ['stdout', 'stderr'] as const) {
    child[stream].on('data', (chunk: Buffer) => {
      bytes += chunk.length;
      if (bytes > most) stop();
      else printed[stream].push(chunk);
    });
  }

  signal.addEventListener('abort', stop);
  process.on('exit', stop);
  const result = await child;
  process.off('exit', stop);
  signal.removeEventListener('abort', stop);

  signal.throwIfAborted();
  if (bytes > most) throw undecided(`it printed too much: ${text}`);
  if (result.signal) throw undecided(`it was ended by ${result.signal}`);
  if (result.exitCode === undefined) throw undecided(`it could not be started: ${result.originalMessage}`);
  const decode = (chunks: Buffer[]): string => new TextDecoder().decode(Buffer.concat(chunks));
  return { status: result.exitCode, stdout: decode(printed.stdout), stderr: decode(printed.stderr) };
}

/** cmd.exe takes 8,191 characters, and quoting for it can triple a name. */
const ARGUMENT_CHARACTERS = WINDOWS ? 2500 : 60_000;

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
