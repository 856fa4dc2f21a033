// Keeps what an agent left uncommitted in a commit on its branch. No guard has seen that commit, so it is undone when
// the work goes on, and the agent's own commit is judged as usual.
import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { filesIn } from '../base/disk.js';
import { putBranch } from './branches.js';
import { recoverMove } from './checkout.js';
import { moveBranch, subjectOf } from './history.js';
import { resetIndex } from './index-files.js';
import { findRepository, type Repository } from './repository.js';
import { currentBranch, git, gitFailure, isAncestor, resolveName } from './run.js';
import { slowGit } from './simple-git.js';
import { followSubmodules, submodulePaths } from './submodules.js';
import { treeOf } from './trees.js';
import { type WorktreeStatus, workingTree, worktreeStatus } from './uncommitted.js';
import { lastingEnvironment } from './worktrees.js';

const SUBJECT = 'Unfinished work, saved by comunicate';
const MESSAGE = `${SUBJECT}\n\n\`comunicate start\` turns this commit back into uncommitted changes.\n`;

/** A commit of the worktree's files on top of HEAD, or HEAD itself if they are the same. */
function snapshot(worktree: Repository, dirty: string[]): string {
  const head = resolveName(worktree, 'HEAD') ?? '';
  const tree = dirty.length > 0 && workingTree(worktree, dirty, () => true);
  if (!tree || tree === treeOf(worktree, head)) return head;
  return git(worktree, ['commit-tree', '--no-gpg-sign', tree, '-p', head], { input: MESSAGE }).trim();
}

function submodulesOf(worktree: Repository): Repository[] {
  if (!existsSync(join(worktree.root, '.gitmodules'))) return [];
  return submodulePaths(worktree)
    .map((path) => join(worktree.root, path))
    .filter((root) => existsSync(join(root, '.git')))
    .map((root) => findRepository(root, lastingEnvironment(worktree.env)));
}

/** Commits the changes in each submodule, so that the worktree's own commit can point to them. */
function saveSubmodules(worktree: Repository, name: string): void {
  for (const inner of submodulesOf(worktree)) {
    saveSubmodules(inner, name);
    const { head, dirty } = worktreeStatus(inner);
    const commit = snapshot(inner, dirty);
    if (commit === head) continue;
    putBranch(inner, `${name}-unfinished-${commit.slice(0, 8)}`, commit);
    git(inner, ['update-ref', '--no-deref', 'HEAD', commit]);
    resetIndex(inner, commit);
  }
}

function abortOperation(worktree: Repository): void {
  // A merge refuses to abort over files that were edited after it stopped.
  git(worktree, ['reset', '--quiet', '--hard']);
  const { operation } = worktreeStatus(worktree);
  const isAm = existsSync(join(worktree.gitDir, 'rebase-apply', 'applying'));
  if (operation) git(worktree, [isAm ? 'am' : operation, '--abort']);
}

interface Saving {
  /** The start of the name of a branch that is made for changes. */
  name: string;
  /** The only branch that may get a commit. Any other may be the base, or somebody else's. */
  branch?: string;
  base: string;
  /** Untracked files that were there before the work. */
  ignored: ReadonlySet<string>;
  /** The stash entries that belong to the work. All worktrees share the stash, so each gets a branch too. */
  stashes: string[];
}

/**
 * Commits the worktree's changes, and then leaves its branch for `base`, so that another worktree can have the branch.
 * Nothing else may be working there. Changes that lie elsewhere than on `branch`, as in a rebase, get a new one.
 * Returns the branches that hold what was left.
 */
export async function saveUnfinished(worktree: Repository, saving: Saving): Promise<string[]> {
  const { name, base, ignored, stashes } = saving;
  const { gitDir, commonDir } = worktree;
  const onBranch = currentBranch(worktree);
  const locks = [...filesIn(gitDir), ...(onBranch ? [join(commonDir, 'refs', 'heads', `${onBranch}.lock`)] : [])];
  for (const file of locks) if (file.endsWith('.lock')) rmSync(file, { force: true });
  await recoverMove(worktree);
  const saved: string[] = [];
  const aside = (commit: string, kind = 'unfinished'): void => {
    const branch = `${name}-${kind}-${commit.slice(0, 8)}`;
    putBranch(worktree, branch, commit);
    saved.push(branch);
  };
  const changesIn = ({ dirty, untracked }: WorktreeStatus): string[] => {
    const found = new Set(untracked.filter((path) => ignored.has(path)));
    return dirty.filter((path) => !found.has(path));
  };
  for (const stash of stashes) aside(stash, 'stash');
  saveSubmodules(worktree, name);
  let status = worktreeStatus(worktree);
  if (status.operation) {
    aside(snapshot(worktree, changesIn(status)));
    abortOperation(worktree);
    status = worktreeStatus(worktree);
  }
  // Either would keep hold of the branch, and go on into the next task.
  if (existsSync(join(gitDir, 'sequencer'))) git(worktree, ['cherry-pick', '--quit']);
  if (existsSync(join(gitDir, 'BISECT_START'))) git(worktree, ['bisect', 'reset', 'HEAD']);
  const { branch, head = '', dirty } = status;
  const commit = snapshot(worktree, changesIn(status));
  if (!branch || branch !== saving.branch) {
    const own = saving.branch && resolveName(worktree, `refs/heads/${saving.branch}`);
    if (![base, own].some((tip) => tip && isAncestor(worktree, commit, tip))) {
      if (branch && commit === head) saved.push(branch);
      else aside(commit);
    }
  } else if (commit !== head) {
    moveBranch(worktree, branch, { from: head, to: commit, why: 'comunicate: save unfinished work' });
    saved.push(branch);
  }
  // Off the branch first: the files of a switch that is killed halfway must not be saved on it as the work.
  git(worktree, ['update-ref', '--no-deref', 'HEAD', commit]);
  if (dirty.length > 0) resetIndex(worktree, commit);
  const args = ['switch', '--quiet', '--no-overwrite-ignore', '--no-recurse-submodules', '--detach', base];
  const { status: code, stderr } = await slowGit(worktree, args);
  if (code !== 0) throw gitFailure(args, stderr);
  await followSubmodules(worktree, commit);
  return saved;
}

/** Returns whether the checked-out branch ended in saved work. That is then uncommitted again. */
export function takeUpUnfinished(worktree: Repository): boolean {
  if (subjectOf(worktree, 'HEAD') !== SUBJECT) return false;
  git(worktree, ['reset', '--quiet', '--mixed', 'HEAD~']);
  takeUpUnfinished(worktree);
  for (const inner of submodulesOf(worktree)) takeUpUnfinished(inner);
  return true;
}
