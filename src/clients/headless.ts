// Starts an agent's program with nobody watching.
import type { EventReader, Usage } from '../policy/clients/driver.js';
import type { Workspace } from '../team/workspace.js';
import { clientStart } from './start.js';

export interface HeadlessRequest {
  command: string[];
  /** A private folder that lasts as long as the run. */
  folder: string;
  /** The conversation to go on with, and what it has used so far. */
  resume?: Usage & { session: string };
}

export interface HeadlessStart {
  /** To be started at the worktree's top, with the prompt on stdin. */
  command: string[];
  /** Added to the run's environment. */
  env: Record<string, string>;
  reader: EventReader;
}

/** `workspace.repository` is the agent's worktree. Throws if the client would run unguarded there. */
export function headlessStart({ repository }: Workspace, { command }: HeadlessRequest): HeadlessStart {
  const started = clientStart(repository, { command, cwd: repository.root, canAsk: false }, () => {});
  return { command: started.command, env: {}, reader: { read: (line) => line, isInCall: false, end: () => ({}) } };
}

/** Asked in the person's checkout, before any worktree exists: why the program would run unguarded, or not at all. */
export function headlessFault(
  _workspace: Workspace,
  _command: string[],
): { problem: string; help: string } | undefined {
  return undefined;
}

export function reportsCost(_command: string[]): boolean {
  return false;
}
