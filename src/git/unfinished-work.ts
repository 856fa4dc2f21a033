// Keeps what an agent left uncommitted in a commit on its branch. No guard has seen that commit, so it is undone when
// the work goes on, and the agent's own commit is judged as usual.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { filesIn } from '../base/disk.js';
import { putBranch } from './branches.js';
import { recoverMove } from './checkout.js';
import { moveBranch, subjectOf } from './history.js';
import { resetIndex } from './index-files.js';
import type { Repository } from './repository.js';
import { currentBranch, git, gitFailure, isAncestor, resolveName } from './run.js';
import { slowGit } from './simple-git.js';
import { followSubmodules } from './submodules.js';
import { treeOf } from './trees.js';
import { workingTree, worktreeStatus } from './uncommitted.js';

const SUBJECT = 'Unfinished work, saved by comunicate';
const MESSAGE = `${SUBJECT}\n\n\`comunicate start\` turns this commit back into uncommitted changes.\n`;

/** A commit of the worktree's files on top of HEAD, or HEAD itself if they are the same. */
function snapshot(worktree: Repository, dirty: string[]): string {
  const head = resolveName(worktree, 'HEAD') ?? '';
  const tree = dirty.length > 0 && workingTree(worktree, dirty, () => true);
  if (!tree || tree === treeOf(worktree, head)) return head;
  return git(worktree, ['commit-tree', '--no-gpg-sign', tree, '-p', head], { input: MESSAGE }).trim();
}

/**
 * Commits the worktree's changes, and then leaves its branch for `base`, so that another worktree can have the branch.
 * Nothing else may be working there. `ignored` are files that were there before the work. Changes that lie on no branch,
 * as in a rebase, get a new one whose name starts with `name`. Returns the branches that got changes.
 */
export async function saveUnfinished(
  worktree: Repository,
  { name, base, ignored }: { name: string; base: string; ignored: ReadonlySet<string> },
): Promise<string[]> {
  const { gitDir, commonDir } = worktree;
  const onBranch = currentBranch(worktree);
  const locks = [...filesIn(gitDir), ...(onBranch ? [join(commonDir, 'refs', 'heads', `${onBranch}.lock`)] : [])];
  for (const file of locks) if (file.endsWith('.lock')) rmSync(file, { force: true });
  await recoverMove(worktree);
  const saved: string[] = [];
  const aside = (commit: string): void => {
    const branch = `${name}-unfinished-${commit.slice(0, 8)}`;
    putBranch(worktree, branch, commit);
    saved.push(branch);
  };
  const changes = (dirty: string[]): string[] => dirty.filter((path) => !ignored.has(path));
  let status = worktreeStatus(worktree);
  if (status.operation) {
    aside(snapshot(worktree, changes(status.dirty)));
    // A merge refuses to abort over files that were edited after it stopped.
    git(worktree, ['reset', '--quiet', '--hard']);
    if (worktreeStatus(worktree).operation) git(worktree, [status.operation, '--abort']);
    status = worktreeStatus(worktree);
  }
  const { branch, head = '', dirty } = status;
  const commit = snapshot(worktree, changes(dirty));
  if (!branch) {
    if (!isAncestor(worktree, commit, base)) aside(commit);
    git(worktree, ['update-ref', '--no-deref', 'HEAD', commit]);
  } else if (commit !== head) {
    moveBranch(worktree, branch, { from: head, to: commit, why: 'comunicate: save unfinished work' });
    saved.push(branch);
  }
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
  return true;
}
