// Runs the git commands that take a while, through simple-git: they report progress, can be stopped, and leave a
// server free to answer other calls. Too slow to load for a hook.
import { simpleGit } from 'simple-git';
import type { GitPlace, GitResult } from './run.js';

export interface Controls {
  signal?: AbortSignal;
  onProgress?: (step: string) => void;
}

/** What `--progress` adds to stderr: counters that end in a carriage return or in `done.`, and two lines of totals. */
const PROGRESS = /[^\r\n]*\r(?!\n)|[^\r\n]*, done\. *\n|^(remote: )?(Total \d|Delta compression).*\n/gm;

export async function slowGit(place: GitPlace, args: string[], controls: Controls = {}): Promise<GitResult> {
  const { signal, onProgress } = controls;
  let result: GitResult = { status: 128, stdout: '', stderr: '' };
  let shown = '';
  const client = simpleGit({
    baseDir: place.root,
    abort: signal,
    // simple-git distrusts what it is given. Here that is the user's own environment, such as GIT_SSH_COMMAND.
    allowEnvironment: Object.keys(place.env),
    allowConfig: ['*'],
    unsafe: { allowUnsafeConfigEnvCount: true, allowAbbreviatedOptions: true },
    progress:
      onProgress &&
      (({ method, stage, progress }) => {
        const step = `git ${method}: ${stage}, ${progress - (progress % 25)}%`;
        if (step !== shown) onProgress(step);
        shown = step;
      }),
    errors(_error, { exitCode, stdOut, stdErr }) {
      const stderr = `${Buffer.concat(stdErr)}`.replace(PROGRESS, '');
      result = { status: exitCode, stdout: `${Buffer.concat(stdOut)}`, stderr };
      return undefined;
    },
  });
  await client.env(place.env).raw(args);
  signal?.throwIfAborted();
  return result;
}
