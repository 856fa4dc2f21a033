// Moves a worktree to another commit. Uncommitted edits stay in their files throughout: there is no stash, which all
// worktrees share.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { logIgnored } from '../base/debug.js';
import { ownStatsOf } from '../base/disk.js';
import { asFailure, undecided, usage } from '../base/failure.js';
import { meets, overlap, selfAndFolders } from '../base/paths.js';
import { shellWord } from '../base/refusal.js';
import { replaceFiles } from '../base/replace-file.js';
import { withoutOwnDrivers } from './attributes.js';
import { footprintBetween } from './comparison.js';
import { moveBranch } from './history.js';
import { mergeCommits, scaffold } from './merges.js';
import { beginMove, endMove, type Move, unfinishedMove } from './move-journal.js';
import { worktreeState } from './places.js';
import { withSlashes } from './program.js';
import type { Repository } from './repository.js';
import { emptyTree, type GitPlace, git, gitFailure, gitReason, joinNul, resolveName, splitNul, tryGit } from './run.js';
import { slowGit } from './simple-git.js';
import { followSubmodules } from './submodules.js';
import {
  type Edit,
  editsBetween,
  indexInfo,
  isFileEntry,
  isSubmodule,
  sameEntry,
  stagedTree,
  type TreeEntry,
  treeWithFiles,
} from './trees.js';
import { type WorktreeStatus, workingTree } from './uncommitted.js';
import { isCutShort, waitForGit } from './unfinished-worktree.js';
import type { Worktree } from './worktrees.js';

/** Git would overwrite an ignored file silently, also where a file takes a folder's place or a folder a file's. */
function ignoredInTheWay(place: GitPlace, head: string, tip: string): string | undefined {
  const isTaken = (file: string, depth: number): boolean => {
    const stats = ownStatsOf(join(place.root, file));
    return stats !== undefined && (depth === 0 || !stats.isDirectory());
  };
  const taken = editsBetween(place, head, tip).flatMap((edit) =>
    edit.before ? [] : selfAndFolders(edit.path).filter(isTaken),
  );
  if (taken.length === 0) return undefined;
  const listing = ['--literal-pathspecs', 'ls-files', '-z', '--others', '--ignored', '--exclude-standard'];
  return splitNul(git(place, [...listing, '--', ...new Set(taken)]))[0];
}

/** Plans moving a worktree from `head` to `tip`, without touching its files. */
export function planMove(worktree: Worktree, { dirty, vacated }: WorktreeStatus, head: string, tip: string): Move {
  const commits: Move['commits'] = [head, tip];
  const incoming = footprintBetween(worktree, head, tip);
  const ignored = ignoredInTheWay(worktree, head, tip);
  if (ignored) {
    throw usage(`the ignored file \`${ignored}\` would be overwritten, so nothing was changed`, 'move it away first');
  }
  if (!overlap([...dirty, ...vacated], incoming)) return { commits, files: commits, index: commits, conflicted: [] };

  const theirs = scaffold(worktree, `${tip}^{tree}`, [head]);
  const carried = (tree: string) => mergeCommits(worktree, scaffold(worktree, tree, [head]), theirs, tip);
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

function stage(place: GitPlace, from: string, to: string): void {
  if (from !== to)
    git(place, ['update-index', '-z', '--index-info'], { input: indexInfo(editsBetween(place, from, to)) });
}

/** Whether a file is as the move found it, as it would leave it, or somewhere between. Any other was edited since. */
function isLeftByMove(place: GitPlace, { path: file, before, after }: Edit, now: TreeEntry | undefined): boolean {
  if (!now || sameEntry(now, before) || sameEntry(now, after)) return true;
  return [before, after].some((entry) => isFileEntry(entry) && isCutShort(place, file, entry.blob));
}

/** Puts files and index as they were before a move that got only part of the way. */
function undoMove(worktree: Worktree, { files, index }: Move): void {
  const edits = editsBetween(worktree, files[0], files[1]).filter(
    (edit) => ![edit.before, edit.after].some(isSubmodule),
  );
  const isFolder = (file: string): boolean => ownStatsOf(join(worktree.root, file))?.isDirectory() === true;
  const present = edits.filter((edit) => ownStatsOf(join(worktree.root, edit.path)) && !isFolder(edit.path));
  const onDisk = treeWithFiles(
    worktree,
    emptyTree(worktree),
    present.map((edit) => edit.path),
  );
  const now = new Map(editsBetween(worktree, emptyTree(worktree), onDisk).map((edit) => [edit.path, edit.after]));
  const changed = edits.filter(
    (edit) => !sameEntry(now.get(edit.path), edit.before) && isLeftByMove(worktree, edit, now.get(edit.path)),
  );
  // Removing comes first, which makes room on a full disk.
  for (const edit of changed) if (now.has(edit.path)) rmSync(join(worktree.root, edit.path));
  stage(worktree, files[1], files[0]);
  const input = joinNul(changed.flatMap((edit) => (edit.before ? edit.path : [])));
  git(worktree, ['checkout-index', '--force', '--index', '-z', '--stdin'], { input });
  stage(worktree, files[0], index[0]);
  endMove(worktree);
}

async function finishMove(worktree: Worktree, { commits, files, index }: Move): Promise<void> {
  stage(worktree, files[1], index[1]);
  const [fault] = await followSubmodules(worktree, commits[0]);
  if (fault) throw undecided(fault, 'mend that, and finish with `comunicate sync`');
  endMove(worktree);
}

/** Ends a move that was cut short: it is undone, unless the branch has moved already. Returns whether there was one. */
export async function recoverMove(worktree: Repository): Promise<boolean> {
  const move = unfinishedMove(worktree);
  if (!move) return false;
  await waitForGit(worktree);
  if (move.hasMovedBranch) await finishMove(worktree, move);
  else undoMove(worktree, move);
  return true;
}

export async function makeMove(worktree: Worktree, branch: string, move: Move): Promise<void> {
  const { commits, files, index } = move;
  beginMove(worktree, branch, move);
  try {
    stage(worktree, index[0], files[0]);
    // Git replaces only a file that is as the index has it, so one that was edited meanwhile stops the move.
    tryGit(worktree, ['update-index', '-q', '--refresh']);
    git(worktree, ['read-tree', '-m', '-u', '--no-recurse-submodules', files[0], files[1]]);
    moveBranch(worktree, branch, { from: commits[0], to: commits[1], why: 'comunicate sync' });
  } catch (error) {
    try {
      undoMove(worktree, move);
    } catch (undoError) {
      logIgnored(undoError);
      throw undecided(
        asFailure(error).message,
        'your edits are saved: remove the cause, and run `comunicate sync` again',
      );
    }
    throw error;
  }
  await finishMove(worktree, move);
}

export function unmergedPaths(place: GitPlace): string[] {
  const rows = splitNul(git(place, ['ls-files', '-z', '--unmerged']));
  return [...new Set(rows.map((row) => row.slice(row.indexOf('\t') + 1)))];
}

/** Git stops at a split folder with no file unmerged, and would then go on as if that were settled. */
function markUnmerged(place: GitPlace, paths: string[]): void {
  const rows = splitNul(git(place, ['--literal-pathspecs', 'ls-files', '-z', '--stage', '--', ...paths]));
  // 100644 5716ca5… 0 TAB lib/new.ts. Mode 0 takes the merged entry out, and stage 3 is "added by them".
  const input = rows.map((row) => `${row.replace(/^\d+/, '0')}\0${row.replace(' 0\t', ' 3\t')}\0`).join('');
  git(place, ['update-index', '-z', '--index-info'], { input });
}

/**
 * Lets git itself rebase `picks`, oldest first, onto a commit, or merge that commit if there are none, so that a
 * conflict leaves git's usual state. `foreseen` are the paths of the first conflict. Returns the conflicted paths. If
 * git stops for another cause, the operation is aborted.
 */
export async function runUntilConflict(
  worktree: Worktree,
  onto: string,
  foreseen: string[],
  picks?: string[],
): Promise<string[]> {
  const plain = ['--interactive', '--empty=drop', '--no-autosquash', '--no-update-refs', '--no-fork-point'];
  const args = picks
    ? ['rebase', '--no-autostash', ...plain, '--onto', onto, 'HEAD']
    : ['merge', '--no-autostash', '--no-edit', '--ff', onto];
  const list = worktreeState(worktree.gitDir, 'picks');
  if (picks) replaceFiles([list], picks.map((id) => `pick ${id}\n`).join(''));
  const place = {
    root: worktree.root,
    env: { ...worktree.env, GIT_SEQUENCE_EDITOR: `cp ${shellWord(withSlashes(list))}` },
  };
  const { status, stdout, stderr } = await slowGit(place, [
    ...withoutOwnDrivers(worktree, onto, foreseen),
    ...args,
  ]).finally(() => rmSync(list, { force: true }));
  if (status !== 0 && stdout.includes('CONFLICT') && unmergedPaths(place).length === 0) markUnmerged(place, foreseen);
  const conflicted = unmergedPaths(place);
  if (status === 0 || conflicted.length > 0) return conflicted;
  tryGit(place, [args[0] ?? '', '--abort']);
  throw gitFailure(args, stderr);
}

/** Makes the branch at `start` unless it exists. Uncommitted edits go along, or it fails and changes nothing. */
export async function switchBranch(place: GitPlace, branch: string, start: string): Promise<void> {
  const target = resolveName(place, `refs/heads/${branch}`) ? [branch] : ['--no-track', '--create', branch, start];
  // Under `submodule.recurse`, git would fail at a submodule that only another worktree has cloned.
  const flags = ['--quiet', '--no-overwrite-ignore', '--no-recurse-submodules'];
  const { status, stderr } = await slowGit(place, ['switch', ...flags, ...target]);
  if (status !== 0) throw usage(`git could not switch to \`${branch}\`: ${gitReason(stderr)}`);
}
