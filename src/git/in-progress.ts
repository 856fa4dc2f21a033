// Which operation git is committing for. A hook's arguments do not say, so this reads git's state files.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { textIfPresent } from '../base/disk.js';
import { readHead, rebasedBranch } from './history.js';
import type { Repository } from './repository.js';
import { currentBranch, resolveName, splitLines, tryGit } from './run.js';

interface InProgress {
  operation: 'merge' | 'rebase' | 'cherry-pick';
  /** The commits that it brings in. */
  commits: string[];
}

function stateLines({ gitDir }: Repository, file: string): string[] | undefined {
  const text = textIfPresent(join(gitDir, file));
  return text === undefined ? undefined : splitLines(text);
}

/** Git keeps a stopped step on its list after a `git commit` has made it. */
function isCommitted(repository: Repository, command: string): boolean {
  const has = (file: string): boolean => existsSync(join(repository.gitDir, file));
  // A fixup or squash has the `amend` file while it is still to be made.
  if (!/^[fs]/.test(command) && has('rebase-merge/amend')) return true;
  if (!has('rebase-merge/stopped-sha') || has('MERGE_MSG')) return false;
  // `git reset` and `git stash` remove MERGE_MSG too.
  const last = tryGit(repository, ['log', '--walk-reflogs', '-1', '--no-show-signature', '--format=%gs', 'HEAD', '--']);
  return last.stdout.startsWith('commit');
}

function rebaseStep(repository: Repository): string | undefined {
  // `pick 1a2b… subject` or `fixup -C 1a2b… subject`. After `exec` or `break` a commit is the agent's own.
  const step = stateLines(repository, 'rebase-merge/done')?.at(-1) ?? '';
  const [, command = '', listed] =
    /^\s*(pick|reword|edit|fixup|squash|[prefs]) (?:-[cC] )?([0-9a-f]{4,})\b/.exec(step) ?? [];
  const commit = listed ?? stateLines(repository, 'rebase-apply/original-commit')?.[0];
  // A rebase detaches HEAD. If a branch is checked out, the rebase was left without `--abort`.
  if (!commit || currentBranch(repository) || (listed && isCommitted(repository, command))) return undefined;
  return resolveName(repository, `${commit}^{commit}`);
}

export function inProgress(repository: Repository): InProgress | undefined {
  const merged = stateLines(repository, 'MERGE_HEAD');
  const rebasing = existsSync(join(repository.gitDir, 'rebase-merge'));
  if (merged) return { operation: 'merge', commits: merged };
  // With reftable this ref is no file.
  const picked = existsSync(join(repository.commonDir, 'reftable'))
    ? resolveName(repository, 'CHERRY_PICK_HEAD')
    : stateLines(repository, 'CHERRY_PICK_HEAD')?.[0];
  if (picked) return { operation: rebasing ? 'rebase' : 'cherry-pick', commits: [picked] };
  const step = rebaseStep(repository);
  return step ? { operation: 'rebase', commits: [step] } : undefined;
}

/** The branch that the next commit is made for, and in a rebase the commit that it copies. Usually starts no git. */
export function whereCommitted(repository: Repository): { branch?: string; original?: string } {
  const checkedOut = /^refs\/heads\/(.+)/.exec(readHead(repository.gitDir))?.[1];
  // With reftable, HEAD's file names no real branch.
  const branch = checkedOut === '.invalid' ? currentBranch(repository) : checkedOut;
  if (branch) return { branch };
  const carried = inProgress(repository);
  return {
    branch: rebasedBranch(repository.gitDir),
    original: carried?.operation === 'rebase' ? carried.commits[0] : undefined,
  };
}

/** What a rebase that has stopped is putting the branch on. */
export function rebaseTarget(repository: Repository): string | undefined {
  return (stateLines(repository, 'rebase-merge/onto') ?? stateLines(repository, 'rebase-apply/onto'))?.[0];
}
