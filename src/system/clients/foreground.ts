import { constants } from 'node:os';
import { execa, execaSync } from 'execa';
import { undecided } from '../../core/answers/failure.js';

/** A terminal sends these to every process in it, so passing them on would deliver each twice. */
const FROM_KEYBOARD: NodeJS.Signals[] = ['SIGINT', process.platform === 'win32' ? 'SIGBREAK' : 'SIGQUIT'];
const FROM_OTHERS: NodeJS.Signals[] = ['SIGTERM', 'SIGHUP'];

/** What a program prints for `--help`, or nothing. */
export function helpOf([program = '', ...args]: string[], place: { cwd: string; env: NodeJS.ProcessEnv }): string {
  const options = { ...place, extendEnv: false, stdin: 'ignore', reject: false, timeout: 10_000 } as const;
  return execaSync(program, [...args, '--help'], options).stdout ?? '';
}

/** Runs a command in our place, and gives the exit code that a shell would report for it. */
export async function runInForeground(
  [program = '', ...args]: string[],
  options: { cwd: string; env: NodeJS.ProcessEnv; atTerminal: boolean },
): Promise<number> {
  const { cwd, env, atTerminal } = options;
  const pass = (signal: NodeJS.Signals): void => {
    if (!atTerminal || FROM_OTHERS.includes(signal)) child.kill(signal);
  };
  // The listeners stay, so that a second Ctrl-C cannot cut short the tidying that follows the run.
  for (const signal of [...FROM_KEYBOARD, ...FROM_OTHERS]) process.on(signal, pass);
  const child = execa(program, args, {
    cwd,
    env,
    extendEnv: false,
    stdio: 'inherit',
    reject: false,
    cleanup: false,
    forceKillAfterDelay: false,
  });
  const { exitCode, signal, originalMessage } = await child;
  if (signal) return 128 + constants.signals[signal];
  if (exitCode === undefined) throw undecided(`could not start \`${program}\`: ${originalMessage}`);
  return exitCode;
}
