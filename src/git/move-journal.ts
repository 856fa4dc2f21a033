// The record of a move of a worktree's files that is under way. All that it names is in git's objects, so a move that
// was cut short can be undone from there.
import { rmSync } from 'node:fs';
import { textIfPresent } from '../base/disk.js';
import { undecided } from '../base/failure.js';
import { replaceFiles } from '../base/replace-file.js';
import { worktreeState } from './places.js';
import { currentBranch, resolveName } from './run.js';
import type { Worktree } from './worktrees.js';

/** Each pair is before and after the move. */
export interface Move {
  commits: [string, string];
  files: [string, string];
  index: [string, string];
  /** Where uncommitted edits conflict. The files would get git's markers there, with the edit first. */
  conflicted: string[];
}

const journalOf = ({ gitDir }: Worktree): string => worktreeState(gitDir, 'move');

export function beginMove(worktree: Worktree, branch: string, move: Move): void {
  replaceFiles([journalOf(worktree)], JSON.stringify({ branch, ...move }));
}

export function endMove(worktree: Worktree): void {
  rmSync(journalOf(worktree), { force: true });
}

/** Returns nothing, and drops the journal, if the worktree has since changed its branch or commit. */
export function unfinishedMove(worktree: Worktree): (Move & { hasMovedBranch: boolean }) | undefined {
  const journal = textIfPresent(journalOf(worktree));
  if (journal === undefined) return undefined;
  const { branch, ...move }: Move & { branch: string } = JSON.parse(journal);
  const at = currentBranch(worktree) === branch ? move.commits.indexOf(resolveName(worktree, 'HEAD') ?? '') : -1;
  if (at < 0) endMove(worktree);
  return at < 0 ? undefined : { ...move, hasMovedBranch: at === 1 };
}

/** After half a move, the base's files would look like the agent's own work. */
export function checkNoUnfinishedMove(worktree: Worktree): void {
  if (unfinishedMove(worktree))
    throw undecided('a `sync` was cut short in this worktree', 'finish it: `comunicate sync`');
}
