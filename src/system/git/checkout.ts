// Moves a worktree to another commit. Uncommitted edits stay in their files throughout: there is no stash, which all
// worktrees share.

import path from 'node:path';
import { usage } from '../../core/answers/failure.js';
import { selfAndFolders } from '../../core/paths/paths.js';
import { meets, overlap } from '../../core/work/footprint.js';
import { ownStatsOf } from '../disk.js';
import { slowGit } from './client.js';
import { moveBranch } from './history.js';
import { mergeCommits, scaffold } from './merges.js';
import { type GitPlace, git, gitFailure, gitReason, resolveName, splitNul, tryGit } from './run.js';
import { footprintBetween } from './standing.js';
import { editsBetween, indexInfo, stagedTree } from './trees.js';
import { type WorktreeStatus, workingTree } from './uncommitted.js';
import type { Worktree } from './worktrees.js';

/** Each pair is before and after the move. */
export interface Move {
  commits: [string, string];
  files: [string, string];
  index: [string, string];
  /** Where uncommitted edits conflict. The files would get git's markers there, with the edit first. */
  conflicted: string[];
}

/** Git would overwrite an ignored file without a word, also where a file takes a folder's place or a folder a file's. */
function ignoredInTheWay(place: GitPlace, head: string, tip: string): string | undefined {
  const isTaken = (file: string, depth: number): boolean => {
    const stats = ownStatsOf(path.join(place.root, file));
    return stats !== undefined && (depth === 0 || !stats.isDirectory());
  };
  const taken = editsBetween(place, head, tip).flatMap((edit) =>
    edit.before ? [] : selfAndFolders(edit.path).filter(isTaken),
  );
  if (taken.length === 0) return undefined;
  const listing = ['--literal-pathspecs', 'ls-files', '-z', '--others', '--ignored', '--exclude-standard'];
  return splitNul(git(place, [...listing, '--', ...new Set(taken)]))[0];
}

/** It changes nothing. */
export function planMove(worktree: Worktree, { dirty, vacated }: WorktreeStatus, head: string, tip: string): Move {
  const commits: Move['commits'] = [head, tip];
  const incoming = footprintBetween(worktree, head, tip);
  const ignored = ignoredInTheWay(worktree, head, tip);
  if (ignored) {
    throw usage(`the ignored file \`${ignored}\` would be overwritten, so nothing was changed`, 'move it away first');
  }
  if (!overlap([...dirty, ...vacated], incoming)) return { commits, files: commits, index: commits, conflicted: [] };

  const theirs = scaffold(worktree, `${tip}^{tree}`, [head]);
  const carried = (tree: string) => mergeCommits(worktree, scaffold(worktree, tree, [head]), theirs);
  const [working, staged] = [workingTree(worktree, dirty, meets(incoming)), stagedTree(worktree)];
  const [files, index] = [carried(working), carried(staged)];
  const conflicted = [...new Set([...files.conflicted, ...index.conflicted])];
  return {
    commits,
    files: [working, files.tree],
    index: [staged, index.conflicted.length > 0 ? tip : index.tree],
    conflicted,
  };
}

export function makeMove(place: GitPlace, branch: string, { commits, files, index }: Move): void {
  const stage = (from: string, to: string): void => {
    if (from !== to)
      git(place, ['update-index', '-z', '--index-info'], { input: indexInfo(editsBetween(place, from, to)) });
  };
  // Git replaces only a file that is as the index has it, so one that was edited meanwhile stops the move.
  const checkOut = (from: string, to: string): void => {
    tryGit(place, ['update-index', '-q', '--refresh']);
    git(place, ['read-tree', '-m', '-u', '--no-recurse-submodules', from, to]);
  };
  stage(index[0], files[0]);
  let hasMovedFiles = false;
  try {
    checkOut(files[0], files[1]);
    hasMovedFiles = true;
    moveBranch(place, branch, { from: commits[0], to: commits[1], why: 'comunicate sync' });
  } catch (error) {
    // Left on the old commit, the base's changes would look like the agent's own.
    if (hasMovedFiles) checkOut(files[1], files[0]);
    stage(files[0], index[0]);
    throw error;
  }
  stage(files[1], index[1]);
}

export function unmergedPaths(place: GitPlace): string[] {
  const rows = splitNul(git(place, ['ls-files', '-z', '--unmerged']));
  return [...new Set(rows.map((row) => row.slice(row.indexOf('\t') + 1)))];
}

/**
 * Lets git itself rebase what follows `from`, or without that merge, so that a conflict leaves its usual state. Gives
 * the conflicted paths. If git stops for another cause, all is put back.
 */
export async function runUntilConflict(place: GitPlace, onto: string, from?: string): Promise<string[]> {
  const plain = ['--merge', '--no-autosquash', '--no-update-refs', '--no-fork-point'];
  const args = from
    ? ['rebase', '--no-autostash', ...plain, '--onto', onto, from]
    : ['merge', '--no-autostash', '--no-edit', '--ff', onto];
  const { status, stderr } = await slowGit(place, args);
  const conflicted = unmergedPaths(place);
  if (status === 0 || conflicted.length > 0) return conflicted;
  tryGit(place, [args[0] ?? '', '--abort']);
  throw gitFailure(args, stderr);
}

/** Makes the branch at `start` unless it exists. Uncommitted edits go along, or it fails and changes nothing. */
export async function switchBranch(place: GitPlace, branch: string, start: string): Promise<void> {
  const target = resolveName(place, `refs/heads/${branch}`) ? [branch] : ['--no-track', '--create', branch, start];
  const { status, stderr } = await slowGit(place, ['switch', '--quiet', '--no-overwrite-ignore', ...target]);
  if (status !== 0) throw usage(`git could not switch to \`${branch}\`: ${gitReason(stderr)}`);
}
