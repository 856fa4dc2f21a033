// Runs slow local git commands through simple-git, which leaves a server free to answer other calls. The library is too
// slow to load for a hook.
import { simpleGit } from 'simple-git';
import { timeProgram } from '../base/debug.js';
import { type GitPlace, type GitResult, networkEnvironment } from './run.js';

export async function slowGit(place: GitPlace, args: string[]): Promise<GitResult> {
  let result: GitResult = { status: 128, stdout: '', stderr: '' };
  const env = networkEnvironment(place);
  const client = simpleGit({
    baseDir: place.root,
    // simple-git distrusts what it is given. Here that is the user's own environment, such as GIT_SSH_COMMAND.
    allowEnvironment: Object.keys(env),
    allowConfig: ['*'],
    unsafe: { allowUnsafeConfigEnvCount: true, allowAbbreviatedOptions: true },
    errors(_error, { exitCode, stdOut, stdErr }) {
      result = { status: exitCode, stdout: `${Buffer.concat(stdOut)}`, stderr: `${Buffer.concat(stdErr)}` };
      return undefined;
    },
  });
  // What simple-git returns is only a thenable, with no `finally`, whatever its types say.
  await Promise.resolve(client.env(env).raw(args)).finally(timeProgram(['git', ...args]));
  return result;
}
