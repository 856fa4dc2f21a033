// Runs the git commands that talk to a remote. They report progress, and time out when the remote is silent.
import { once } from 'node:events';
import { existsSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { closePipesSoon, killTree } from '../process/process-tree.js';
import { spawn } from '../process/spawn.js';
import { scratchFolder } from './repository.js';
import {
  commandOf,
  type GitPlace,
  type GitResult,
  networkEnvironment,
  SILENCE_SECONDS,
  sshWithoutPrompts,
} from './run.js';

export interface Controls {
  signal?: AbortSignal;
  onProgress?: (step: string) => void;
}

/** What `--progress` adds to stderr: counters that end in a carriage return or in `done.`, and two lines of totals. */
const PROGRESS = /[^\r\n]*\r(?!\n)|[^\r\n]*, done\. *\n|^(remote: )?(Total \d|Delta compression).*\n/gm;
/** Writing objects:  40% (2/5) */
const COUNTER = /^(?:remote: )?(\w+)[\w ]*: +(\d+)%/m;

/**
 * When git last showed in its trace that it was alive. A local hook may rightly be silent for long, as one that runs
 * the tests before a push is, so while one runs the answer is now.
 */
function lastTraced(trace: string): number {
  if (!existsSync(trace)) return 0;
  const lines = readFileSync(trace, 'utf8').split('\n');
  // The programs that git starts write here too. Their `sid` holds a slash.
  const children = lines.filter((line) => /^\{"event":"child_(start|exit)","sid":"[^"/]*"/.test(line));
  return children.at(-1)?.includes('"child_class":"hook"') ? Date.now() : statSync(trace).mtimeMs;
}

export async function networkGit(place: GitPlace, args: string[], controls: Controls = {}): Promise<GitResult> {
  const { signal, onProgress } = controls;
  signal?.throwIfAborted();
  const folder = args.includes('push') ? scratchFolder(place) : undefined;
  const trace = folder && join(folder, 'trace');
  const env = {
    ...networkEnvironment(place),
    ...(!place.mayPrompt && sshWithoutPrompts(place)),
    ...(trace && { GIT_TRACE2_EVENT: trace }),
  };
  const child = spawn('git', args, { cwd: place.root, env, stdio: ['ignore', 'pipe', 'pipe'], windowsHide: true });
  // On this signal git removes its lock files.
  const stop = (): void => void (child.pid && killTree(child.pid, 'SIGTERM'));

  const printed = { stdout: '', stderr: '' };
  let [heardAt, shown, hasTimedOut] = [Date.now(), '', false];
  for (const stream of ['stdout', 'stderr'] as const) {
    child[stream].setEncoding('utf8').on('data', (text: string) => {
      printed[stream] += text;
      heardAt = Date.now();
      const [, stage, percent] = COUNTER.exec(text) ?? [];
      const step =
        stage && `git ${commandOf(args)}: ${stage.toLowerCase()}, ${Number(percent) - (Number(percent) % 25)}%`;
      if (step && step !== shown) onProgress?.(step);
      shown = step ?? shown;
    });
  }
  const isSilent = (): boolean => Date.now() - heardAt > SILENCE_SECONDS * 1000;
  const watch = setInterval(() => {
    if (isSilent() && trace) heardAt = Math.max(heardAt, lastTraced(trace));
    if (!isSilent()) return;
    hasTimedOut = true;
    stop();
  }, 500);
  child.once('exit', () => closePipesSoon(child));
  signal?.addEventListener('abort', stop);
  try {
    await once(child, 'close');
  } finally {
    clearInterval(watch);
    signal?.removeEventListener('abort', stop);
    if (folder) rmSync(folder, { recursive: true, force: true });
  }
  signal?.throwIfAborted();
  const stderr = hasTimedOut
    ? `the remote was silent for ${SILENCE_SECONDS} seconds`
    : printed.stderr.replace(PROGRESS, '');
  return { status: child.exitCode ?? 128, stdout: printed.stdout, stderr };
}
