// Starts the person's `notify.command`, and leaves it to itself.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { safe } from '../core/answers/arguments.js';
import { usage } from '../core/answers/failure.js';
import type { Need } from '../core/person/needs.js';
import { NAME_VARIABLES } from '../core/team/identity.js';
import type { Repository } from './git/repository.js';
import { lastingEnvironment } from './git/worktrees.js';
import { findProgram } from './programs/find-program.js';

const AGENTS_OWN = ['COMUNICATE_TOKEN', 'COMUNICATE_ADMIN_TOKEN', ...NAME_VARIABLES];

/** The notifier runs in the main working tree, so an agent's own worktree cannot put another program in its place. */
export function notifierProgram({ mainRoot, env }: Repository, [program = '']: string[]): string | undefined {
  return findProgram(program, mainRoot, env);
}

/** Resolves once the program has started and has been given its line. Not execa, which takes longer to load than a commit. */
export async function startNotifier(repository: Repository, command: string[], need: Need): Promise<void> {
  const program = notifierProgram(repository, command);
  if (!program) throw usage(`the program \`${command[0]}\` was not found`);
  const inherited = Object.entries(lastingEnvironment(repository.env)).filter(([name]) => !AGENTS_OWN.includes(name));
  const child = spawn(program, command.slice(1), {
    cwd: repository.mainRoot,
    // Without the caller's token or name the notifier would pass for a person, which an agent's action must never lead to.
    env: { ...Object.fromEntries(inherited), AI_AGENT: 'notify', COMUNICATE_EVENT: JSON.stringify(need) },
    // An inherited stream would keep whoever reads the caller's output waiting.
    stdio: ['pipe', 'ignore', 'ignore'],
    detached: true,
    windowsHide: true,
  });
  await once(child, 'spawn');
  child.unref();
  // A program that reads nothing may have ended already. One line fits the pipe, so this waits for no reader.
  await new Promise((resolve) =>
    child.stdin.on('error', resolve).end(`${safe(need.text)}\n`, () => resolve(undefined)),
  );
}
