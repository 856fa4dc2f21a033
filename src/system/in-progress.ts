// Which operation git is committing for. A hook's arguments do not say, so this reads git's state files.
import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { resolveName, splitLines } from './git.js';
import type { Repository } from './repository.js';

export interface InProgress {
  operation: 'merge' | 'rebase' | 'cherry-pick';
  /** The commits that it brings in. */
  commits: string[];
}

function stateLines({ gitDir }: Repository, file: string): string[] | undefined {
  const full = path.join(gitDir, file);
  return existsSync(full) ? splitLines(readFileSync(full, 'utf8')) : undefined;
}

function rebaseStep(repository: Repository): string | undefined {
  // `pick 1a2b… subject` or `fixup -C 1a2b… subject`. After `exec` or `break` a commit is the agent's own.
  const step = stateLines(repository, 'rebase-merge/done')?.at(-1) ?? '';
  const [, command = '', commit] =
    /^\s*(pick|reword|edit|fixup|squash|[prefs]) (?:-[cC] )?([0-9a-f]{4,})\b/.exec(step) ?? [];
  if (!commit) return stateLines(repository, 'rebase-apply/original-commit')?.[0];
  // Stopped to amend, the step is committed already. A fixup or squash has this file while it is still to be made.
  const isDone = !/^[fs]/.test(command) && existsSync(path.join(repository.gitDir, 'rebase-merge/amend'));
  return isDone ? undefined : resolveName(repository, `${commit}^{commit}`);
}

export function inProgress(repository: Repository): InProgress | undefined {
  const merged = stateLines(repository, 'MERGE_HEAD');
  const rebasing = existsSync(path.join(repository.gitDir, 'rebase-merge'));
  if (merged) return { operation: 'merge', commits: merged };
  // With reftable this ref is no file.
  const picked = existsSync(path.join(repository.commonDir, 'reftable'))
    ? resolveName(repository, 'CHERRY_PICK_HEAD')
    : stateLines(repository, 'CHERRY_PICK_HEAD')?.[0];
  if (picked) return { operation: rebasing ? 'rebase' : 'cherry-pick', commits: [picked] };
  const step = rebaseStep(repository);
  return step ? { operation: 'rebase', commits: [step] } : undefined;
}
