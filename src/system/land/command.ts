// Runs a command of the config in a checkout: a check, the setup, or one that regenerates files.
import { asFailure } from '../../core/answers/failure.js';
import type { Breakage } from '../../core/land/returns.js';
import type { Controls } from '../git/client.js';
import type { Repository } from '../git/repository.js';
import { isolatedFrom } from '../programs/isolation.js';
import { keepLog, lastLines, withoutSecrets } from '../programs/logs.js';
import { runProgram } from '../programs/process.js';
import { childEnvironment, located } from '../programs/tools.js';

export interface CommandControls extends Controls {
  /** Ends the command, which then counts as timed out. `signal` ends the whole call. */
  deadline?: AbortSignal;
}

export interface Site {
  /** Where it runs. */
  checkout: Repository;
  /** The project, whose folder of logs is used. */
  repository: Repository;
  /** Added to the environment. */
  env?: NodeJS.ProcessEnv;
}

export function environmentAt({ checkout, repository, env }: Site): NodeJS.ProcessEnv {
  const usual = childEnvironment(checkout);
  // In the caller's own worktree the environment is the caller's choice.
  return { ...(checkout === repository ? usual : isolatedFrom(repository, checkout.root, usual)), ...env };
}

/** Runs a command like a reviewer: with no shell, no identity, and no right to commit or push. `name` is for people. */
export async function runCommand(
  site: Site,
  { name, command }: { name: string; command: string[] },
  { signal, deadline, onProgress }: CommandControls,
): Promise<Breakage | undefined> {
  onProgress?.(`running ${name}`);
  const { repository } = site;
  const [cwd, env] = [site.checkout.root, environmentAt(site)];
  const printed = { all: '' };
  const broken = async (how: string, isInconclusive: boolean): Promise<Breakage> => {
    const text = await withoutSecrets(printed.all, { root: cwd, env: repository.env });
    const output = text.trim() ? { output: lastLines(text), log: keepLog(repository, name, text) } : {};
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
