// Starts the command of `comunicate run` in the foreground. An agent client gets the flags that it needs.
import { constants } from 'node:os';
import { basename } from 'node:path';
import { execa, execaSync } from 'execa';
import { timeProgram } from '../base/debug.js';
import { undecided, usage } from '../base/failure.js';
import { shellWord } from '../base/refusal.js';
import { readUserFile } from '../git/project-files.js';
import type { Repository } from '../git/repository.js';
import { hasHooks } from '../hooks/scripts.js';
import type { Client, ClientStart } from '../policy/clients/client.js';
import { CLIENTS } from '../policy/clients/index.js';
import { readSettings } from '../policy/clients/settings-file.js';
import { Offspring } from '../process/process-tree.js';
import { homeSettings, trustFaults } from './connect.js';
import { hidePlaceholders } from './placeholders.js';

/** A terminal sends these to every process in it, so passing them on would deliver each twice. */
const FROM_KEYBOARD: NodeJS.Signals[] = ['SIGINT', process.platform === 'win32' ? 'SIGBREAK' : 'SIGQUIT'];
const FROM_OTHERS: NodeJS.Signals[] = ['SIGTERM', 'SIGHUP'];
/** Programs whose arguments name the one that matters. */
const STARTERS = /^(npx|bunx|pnpx|npm|pnpm|yarn|node|env|nice|time)(\.\w+)?$/;

/** What a program prints for `--help`, or nothing. */
function helpOf([program = '', ...args]: string[], place: { cwd: string; env: NodeJS.ProcessEnv }): string {
  const options = { ...place, extendEnv: false, stdin: 'ignore', reject: false, timeout: 60_000 } as const;
  const ended = timeProgram([program, ...args, '--help']);
  const { stdout = '' } = execaSync(program, [...args, '--help'], options);
  ended();
  return stdout;
}

/**
 * Runs a command in our place, and gives the exit code that a shell would report for it. If a signal ends the command,
 * all that it started ends first: Copilot CLI's launcher dies alone, and its agent would work on. `mark` is a text
 * that only this command's environment holds. Without one, what it started is meant to outlive it.
 */
export async function runInForeground(
  [program = '', ...args]: string[],
  options: { cwd: string; env: NodeJS.ProcessEnv; atTerminal: boolean; mark?: string },
): Promise<number> {
  const { cwd, env, atTerminal, mark } = options;
  let isStopped = false;
  const pass = (signal: NodeJS.Signals): void => {
    if (atTerminal && !FROM_OTHERS.includes(signal)) return;
    isStopped = true;
    offspring?.find();
    child.kill(signal);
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
  const offspring = mark && child.pid ? new Offspring(child.pid, mark) : undefined;
  const { exitCode, signal, originalMessage } = await child.finally(timeProgram([program]));
  if (isStopped || signal) await offspring?.end();
  if (signal) return 128 + constants.signals[signal];
  if (exitCode === undefined) throw undecided(`could not start \`${program}\`: ${originalMessage}`);
  return exitCode;
}

/** The client that a command starts, and the place of the word that names it. */
export function clientIn(command: string[]): { client: Client; at: number } | undefined {
  const names = command.map((word) => basename(word));
  for (const [at, name] of names.slice(0, STARTERS.test(names[0] ?? '') ? undefined : 1).entries()) {
    const id = name.replace(/(-code|-cli)?(\.(exe|cmd|js)|@.*)?$/, '');
    const client = CLIENTS.find((known) => known.id === id);
    if (client) return { client, at };
  }
  return undefined;
}

/** Throws if the client, started so, would skip our hooks in silence. */
export function checkedStart(
  { root, env, commonDir, gitDir }: Repository,
  client: Client,
  { program, args, cwd, canAsk }: { program: string[]; args: string[]; cwd: string; canAsk: boolean },
): ClientStart {
  const start: ClientStart = {
    args,
    env,
    root,
    canAsk,
    gitFolders: [...new Set([commonDir, gitDir])],
    settings: () => [
      homeSettings(client, env),
      readSettings(readUserFile(root, client.server.file), client.server.file),
    ],
    help: () => helpOf(program, { cwd, env }),
  };
  const skipped = client.skipsHooks?.(start);
  if (skipped) throw usage(`${client.title} would run none of our hooks: ${skipped.why}`, skipped.step);
  return start;
}

/** The folder and the words with which to start the command, so that a client in it is guarded and can work. */
export function clientStart(
  repository: Repository,
  asked: { command: string[]; cwd: string; canAsk: boolean },
  notify: (notice: string) => void,
): { command: string[]; cwd: string; detaches?: boolean } {
  const { root } = repository;
  const { command, cwd, canAsk } = asked;
  const found = clientIn(command);
  if (!found) {
    const blind = CLIENTS.filter((client) => cwd !== root && client.startsAtRoot && hasHooks(root, client));
    for (const { title } of blind)
      notify(`if this command starts ${title}, run it from ${root}: in a subfolder that loads no hooks`);
    return asked;
  }
  const { client, at } = found;
  const [program, args] = [command.slice(0, at + 1), command.slice(at + 1)];
  const start = checkedStart(repository, client, { program, args, cwd, canAsk });
  hidePlaceholders(repository, client);
  const added = client.runArguments?.(start) ?? [];
  for (const { args: words, why } of added)
    notify(`${client.title} gets \`${words.map(shellWord).join(' ')}\`: ${why}`);
  for (const { problem, help } of trustFaults(repository, client)) notify(`${problem}. ${help}`);
  const moves = client.startsAtRoot && cwd !== root;
  if (moves) notify(`${client.title} starts in ${root}, since in a subfolder it loads no hooks`);
  const whole = [...program, ...added.flatMap((extra) => extra.args), ...args];
  return { command: whole, cwd: moves ? root : cwd, detaches: client.detaches?.(args) };
}
