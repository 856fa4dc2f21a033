// Removes a worktree, but only if nothing in it would be lost.

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { isFile } from '../base/disk.js';
import { asFailure } from '../base/failure.js';
import { counted } from '../base/text.js';
import { isSetupCommit } from '../branches/own-commits.js';
import { checkReadable } from '../branches/survey.js';
import { localBase, requireBase } from '../commits/base.js';
import { receiptFinder } from '../commits/receipts.js';
import { compareWithBase, hasLanded } from '../git/comparison.js';
import { type Commit, commitsBeyond } from '../git/history.js';
import { ignoredFiles } from '../git/index-files.js';
import { isAncestor } from '../git/run.js';
import { worktreeStatus } from '../git/uncommitted.js';
import { deleteWorktree, type Worktree } from '../git/worktrees.js';
import type { Workspace } from '../team/workspace.js';

/** What an install or a test run makes again. */
const MADE_BY_TOOLS = [
  ...['node_modules', '.venv', 'venv', '__pycache__', '*.egg-info', '.husky/_'],
  ...['.pytest_cache', '.ruff_cache', '.mypy_cache', '.yarn/cache', '.yarn/unplugged'],
];

/** `git worktree remove` deletes ignored files without a word, such as an edited `.env`. */
function onlyCopyIn(worktree: Worktree, mainRoot: string): string | undefined {
  return ignoredFiles(worktree, MADE_BY_TOOLS).find((file) => {
    const [here, there] = [join(worktree.root, file), join(mainRoot, file)];
    return !isFile(here) || !isFile(there) || !readFileSync(here).equals(readFileSync(there));
  });
}

/** How many commits of a worktree the base lacks. Those that the main checkout has too, and copies of `setup`'s, are not its own. */
export function unlandedCount(workspace: Workspace, head: string, isMain = false): number {
  const { repository } = workspace;
  if (!isMain && isAncestor(repository, head, 'main-worktree/HEAD')) return 0;
  const base = requireBase(localBase(workspace));
  const comparison = compareWithBase(repository, head, base.commit);
  if (hasLanded(comparison)) return 0;
  const receiptsOf = receiptFinder(repository);
  const isCopyOfSetup = (commit: Commit): boolean =>
    receiptsOf(commit.id).some(
      ({ actor, original }) => actor === '(person)' && original && isSetupCommit(repository, commit, [original]),
    );
  return !isMain && commitsBeyond(repository, [head], [base.commit], []).every(isCopyOfSetup) ? 0 : comparison.ahead;
}

/** What a worktree holds that the base lacks, in words. */
export function unlandedIn(
  workspace: Workspace,
  worktree: Worktree,
  isOurEdit = (_file: string) => false,
): string | undefined {
  const { repository } = workspace;
  checkReadable(repository, worktree);
  const { head, operation, ...status } = worktreeStatus(worktree);
  if (operation) return `a ${operation} in progress`;
  const dirty = status.dirty.filter((file) => !isOurEdit(file));
  const found = dirty.length > 0 ? [`${counted(dirty.length, 'uncommitted file')}, such as \`${dirty[0]}\``] : [];
  const count = head ? unlandedCount(workspace, head, worktree.gitDir === repository.commonDir) : 0;
  if (count > 0) found.push(`${counted(count, 'commit')} that \`${requireBase(localBase(workspace)).name}\` lacks`);
  return found.join(' and ') || undefined;
}

/** Returns the reason if the worktree is kept. Its branch is always kept. */
export function removeWorktree(workspace: Workspace, worktree: Worktree): string | undefined {
  const { repository } = workspace;
  if (worktree.gitDir === repository.commonDir) return 'it is the main one';
  if (worktree.gitDir === repository.gitDir) return 'you are in it';
  try {
    const unlanded = unlandedIn(workspace, worktree);
    if (unlanded) return `it has ${unlanded}`;
    const ignored = onlyCopyIn(worktree, repository.mainRoot);
    if (ignored) return `it has ignored files that are nowhere else, such as \`${ignored}\``;
  } catch (error) {
    return asFailure(error).message;
  }
  return deleteWorktree(repository, worktree.root);
}
