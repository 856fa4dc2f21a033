// Runs git while this process does other work. Worth it only for a call that walks a whole working tree.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { undecided } from '../../core/answers/failure.js';
import { type GitPlace, gitFailure, networkEnvironment } from './run.js';

/** Starts git at once, and resolves to its whole output. */
export async function gitInBackground(place: GitPlace, args: string[]): Promise<string> {
  const env = networkEnvironment(place);
  const child = spawn('git', args, { cwd: place.root, env, stdio: ['ignore', 'pipe', 'pipe'], windowsHide: true });
  const printed = { stdout: '', stderr: '' };
  for (const stream of ['stdout', 'stderr'] as const) {
    child[stream]?.setEncoding('utf8').on('data', (text: string) => {
      printed[stream] += text;
    });
  }
  const [status] = await once(child, 'close').catch((error: Error) => {
    throw undecided(`could not run git in \`${place.root}\`: ${error.message}`, 'check that git is on PATH');
  });
  if (status !== 0) throw gitFailure(args, printed.stderr);
  return printed.stdout;
}

/** Like `Promise.all`, but rejects only once every job has ended, so that none still works in a folder being removed. */
export async function allFinished<Jobs extends readonly unknown[] | []>(jobs: Jobs) {
  await Promise.allSettled(jobs);
  return Promise.all(jobs);
}
