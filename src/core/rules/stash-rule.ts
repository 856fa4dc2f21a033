// May this command take this entry off the stash?
import type { Violation } from '../answers/violation.js';
import type { UnstashEffect } from './effects.js';

export interface StashEntry {
  id: string;
  /** The branch on which it was made. */
  branch?: string;
  /** It was made in the worktree where the command runs. */
  isFromHere: boolean;
}

/** `made` entries are put on top by earlier commands of the same call. An entry that is named in no plain way could be any. */
export function entriesRemoved(
  { action, entry = '0' }: UnstashEffect,
  stash: StashEntry[],
  made: number,
): StashEntry[] {
  const number = /^(?:(?:refs\/)?stash@\{)?(\d+)\}?$/.exec(entry)?.[1];
  if (action === 'clear' || number === undefined) return stash;
  const found = stash[Number(number) - made];
  return found ? [found] : [];
}

export function foreignStashViolation({ action }: UnstashEffect, entry: StashEntry, stash: StashEntry[]): Violation {
  const own = stash.findIndex(({ isFromHere }) => isFromHere);
  const where = `in another worktree${entry.branch ? `, on \`${entry.branch}\`` : ''}`;
  const note =
    own < 0
      ? 'all worktrees share the stash, and no entry was made in this one'
      : `all worktrees share the stash; name the entry that was made in this one: 'stash@{${own}}'`;
  return {
    rule: 'destroys-work',
    reason: `\`git stash ${action}\` would remove stash@{${stash.indexOf(entry)}}, which was made ${where}`,
    remedy: `git --no-pager stash list  # ${note}`,
  };
}
