// Starts `notify.command` once for each new item on the person's list.

import { once } from 'node:events';
import { asFailure, usage } from '../base/failure.js';
import { safe, timestamp } from '../base/text.js';
import { withoutRuns } from '../claims/runs.js';
import type { Repository } from '../git/repository.js';
import { lastingEnvironment } from '../git/worktrees.js';
import { findProgram } from '../process/find-program.js';
import { spawner } from '../process/run.js';
import type { Notified } from '../records/needs.js';
import { audit } from '../team/caller.js';
import { NAME_VARIABLES } from '../team/identity-rules.js';
import type { Workspace } from '../team/workspace.js';
import { listNeeds } from './needs.js';
import type { Need } from './needs-rules.js';

const CALLER_VARIABLES = ['COMUNICATE_TOKEN', 'COMUNICATE_ADMIN_TOKEN', ...NAME_VARIABLES];
/** The rest are started by the next call. */
const MOST_AT_ONCE = 10;

/** The notifier runs in the main working tree, so an agent's own worktree cannot put another program in its place. */
export function notifierProgram({ mainRoot, env }: Repository, [program = '']: string[]): string | undefined {
  return findProgram(program, mainRoot, env);
}

/** Resolves once the program has started and has been given its line. */
async function startNotifier(repository: Repository, command: string[], need: Need): Promise<void> {
  const program = notifierProgram(repository, command);
  if (!program) throw usage(`the program \`${command[0]}\` was not found`);
  const inherited = Object.entries(lastingEnvironment(repository.env)).filter(
    ([name]) => !CALLER_VARIABLES.includes(name),
  );
  const child = (await spawner())(program, command.slice(1), {
    cwd: repository.mainRoot,
    // Without the caller's token or name the notifier would pass for a person, which an agent's action must never lead to.
    env: {
      ...withoutRuns(repository, Object.fromEntries(inherited)),
      AI_AGENT: 'notify',
      COMUNICATE_EVENT: JSON.stringify(need),
    },
    // An inherited stream would keep whoever reads the caller's output waiting.
    stdio: ['pipe', 'ignore', 'ignore'],
    detached: true,
    windowsHide: true,
  });
  await once(child, 'spawn');
  child.unref();
  // A program that reads nothing may have ended already. One line fits the pipe, so this waits for no reader.
  await new Promise((resolve) =>
    child.stdin?.on('error', resolve).end(`${safe(need.text)}\n`, () => resolve(undefined)),
  );
}

/** Keeps a mark made after `readAt`: its item may be newer than `needs`. */
function compare(notified: Notified[], needs: Need[], readAt: number): { kept: Notified[]; fresh: Need[] } {
  const [known, waiting] = [new Set(notified.map(({ id }) => id)), new Set(needs.map(({ id }) => id))];
  return {
    kept: notified.filter(({ id, at }) => waiting.has(id) || Date.parse(at) >= readAt),
    fresh: needs.filter(({ id }) => !known.has(id)).slice(0, MOST_AT_ONCE),
  };
}

export async function notifyPerson(workspace: Workspace): Promise<void> {
  const { store, policy, repository } = workspace;
  const readAt = await store.now();
  // The reader is not the caller, and is at the root.
  const needs = await listNeeds({ ...workspace, shell: { program: workspace.shell.program, folder: '' } }, true);
  const { notified } = await store.needs.read();
  const seen = compare(notified, needs, readAt);
  if (!policy.notify || (seen.fresh.length === 0 && seen.kept.length === notified.length)) return;
  const fresh = await store.needs.update((state, now) => {
    const { kept, fresh } = compare(state.notified, needs, readAt);
    const marks = fresh.map(({ id }) => ({ id, at: timestamp(now) }));
    return { state: { ...state, notified: [...kept, ...marks] }, result: fresh };
  });
  for (const need of fresh) {
    await startNotifier(repository, policy.notify.command, need).catch((error) => {
      const subjects = [need.id, asFailure(error).message];
      return audit(workspace, { kind: 'person' }, { action: 'notify', subjects, outcome: 'failed' });
    });
  }
}
