// Runs a command of the config in a checkout: a check, the setup, or one that regenerates files.
import { asFailure } from '../../core/answers/failure.js';
import type { Breakage } from '../../core/land/returns.js';
import type { Controls } from '../git/client.js';
import type { Repository } from '../git/repository.js';
import { keepLog, lastLines } from '../programs/logs.js';
import { runProgram } from '../programs/process.js';
import { childEnvironment, located } from '../programs/tools.js';

export interface CommandControls extends Controls {
  /** Ends the command, which then counts as timed out. `signal` ends the whole call. */
  deadline?: AbortSignal;
}

export interface Site {
  /** Where it runs. */
  checkout: Repository;
  /** Whose folder of logs is used. */
  repository: Repository;
}

/** As a reviewer runs: with no shell, no identity, and no right to commit or push. `name` is for people. */
export async function runCommand(
  { checkout, repository }: Site,
  { name, command }: { name: string; command: string[] },
  { signal, deadline, onProgress }: CommandControls,
): Promise<Breakage | undefined> {
  onProgress?.(`running ${name}`);
  const [cwd, env] = [checkout.root, childEnvironment(checkout)];
  const printed = { all: '' };
  const broken = (how: string, isInconclusive: boolean): Breakage => {
    const output = printed.all.trim()
      ? { output: lastLines(printed.all), log: keepLog(repository, name, printed.all) }
      : {};
    return { reason: 'checks-failed', summary: `${name} ${how}`, command, isInconclusive, ...output };
  };
  try {
    const ended = AbortSignal.any([signal ?? [], deadline ?? []].flat());
    const { status } = await runProgram(located(command, cwd, env), { cwd, env, signal: ended, tail: printed });
    return status === 0 ? undefined : broken(`failed with exit code ${status}`, false);
  } catch (error) {
    signal?.throwIfAborted();
    return broken(deadline?.aborted ? 'timed out' : `could not run: ${asFailure(error).message}`, true);
  }
}
