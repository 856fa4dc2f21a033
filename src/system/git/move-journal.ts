// The record of a move of a worktree's files that is under way. All that it names is in git's objects, so a move that
// was cut short can be undone from there.
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { undecided } from '../../core/answers/failure.js';
import { worktreeState } from '../places.js';
import { replaceFiles } from '../replace-file.js';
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

/** Nothing if the worktree has gone on to another branch or commit since. */
export function unfinishedMove(worktree: Worktree): (Move & { hasMovedBranch: boolean }) | undefined {
  if (!existsSync(journalOf(worktree))) return undefined;
  const { branch, ...move }: Move & { branch: string } = JSON.parse(readFileSync(journalOf(worktree), 'utf8'));
  const at = currentBranch(worktree) === branch ? move.commits.indexOf(resolveName(worktree, 'HEAD') ?? '') : -1;
  if (at < 0) endMove(worktree);
  return at < 0 ? undefined : { ...move, hasMovedBranch: at === 1 };
}

/** Half of the base's files would pass for the agent's own work. */
export function checkNoUnfinishedMove(worktree: Worktree): void {
  if (unfinishedMove(worktree))
    throw undecided('a `sync` was cut short in this worktree', 'finish it: `comunicate sync`');
}
