// Whether a hook file leads to the guard, going by its text. This check is quick; `probe.ts` runs the hook to prove it.
import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { Repository } from '../git/repository.js';
import { type GitPlace, hooksFolder } from '../git/run.js';
import { lastingEnvironment } from '../git/worktrees.js';
import { authorOf, canRun, type HookLayout, hookLayout, textOf } from './hook-files.js';
import { HOOK_EVENTS } from './scripts.js';
import { slotFor } from './shims.js';

export const LEFTHOOK_SCRIPT = 'comunicate-hooks/lefthook-rc.sh';

/** The line for a hook that we cannot write ourselves. It does nothing in a clone without comunicate. */
export function manualLine(event: string): string {
  const guard = '"$(git rev-parse --git-common-dir)/comunicate-hooks/guard.sh"';
  return `g=${guard}; [ ! -f "$g" ] || sh "$g" ${event} "$@" || exit`;
}

/** Whether a value of lefthook's `rc` is our script, or a file that sources it. */
export function leadsToUs({ root, env }: GitPlace, rc: string): boolean {
  const file = rc.startsWith('~/') ? join(env.HOME ?? '', rc.slice(2)) : resolve(root, rc);
  return rc.includes(LEFTHOOK_SCRIPT) || textOf(file).includes(LEFTHOOK_SCRIPT);
}

/** Whether a hook is ours, or is lefthook's and runs the guard before anything else. */
export function startsWithGuard(layout: HookLayout, worktree: GitPlace, file: string): boolean {
  const author = authorOf(file);
  if (author !== 'lefthook') return author === 'comunicate';
  // [ -f ./env.sh ] && . ./env.sh
  const rc = /^\[ -f (.+) \] && \. /m.exec(textOf(file))?.[1];
  return rc !== undefined && existsSync(join(layout.home, 'lefthook-rc.sh')) && leadsToUs(worktree, rc);
}

function lostFrom(folder: string, layout: HookLayout, worktree: GitPlace): string[] {
  return HOOK_EVENTS.filter((event) => {
    const file = slotFor(folder, event);
    return !canRun(file) || !(startsWithGuard(layout, worktree, file) || textOf(file).includes(manualLine(event)));
  });
}

/** The events for which another tool has replaced or removed our hook. None where the hooks were never installed. */
export function lostHooks(repository: Repository): string[] {
  const layout = hookLayout(repository);
  if (!repository.isGit || !existsSync(layout.home)) return [];
  const worktree = { root: repository.root, env: lastingEnvironment(repository.env) };
  return lostFrom(hooksFolder(worktree), layout, worktree);
}

/** Sees what a hook manager does without starting git, and so misses a `core.hooksPath` in the user's own config. */
export function mayHaveLostHooks(repository: Repository): boolean {
  const layout = hookLayout(repository);
  if (existsSync(layout.dispatch)) return lostFrom(layout.dispatch, layout, repository).length > 0;
  const isElsewhere = /hookspath/i.test(textOf(join(repository.commonDir, 'config')));
  return isElsewhere || lostFrom(layout.hooks, layout, repository).length > 0;
}
