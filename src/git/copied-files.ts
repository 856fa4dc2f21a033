// The ignored files, such as `.env`, that were copied into a worktree. Its branch may not ignore them.
import { addLines, textIfPresent } from '../base/disk.js';
import { patternFor } from '../base/paths.js';
import { replaceFiles } from '../base/replace-file.js';
import { worktreeState } from './places.js';
import { excludeFile, type Repository } from './repository.js';
import { splitNul, tryGit } from './run.js';

const listOf = ({ gitDir }: Repository): string => worktreeState(gitDir, 'copied');

export function copiedFiles(worktree: Repository): string[] {
  return splitNul(textIfPresent(listOf(worktree)) ?? '');
}

export function noteCopies(worktree: Repository, paths: string[]): void {
  const known = copiedFiles(worktree);
  const all = [...new Set([...known, ...paths])];
  if (all.length > known.length) replaceFiles([listOf(worktree)], all.join('\0'));
}

/** Makes this clone ignore the copies that the branch does not ignore, so that `git add -A` skips them. */
export function excludeCopies(worktree: Repository): void {
  const copied = new Set(copiedFiles(worktree));
  if (copied.size === 0) return;
  const untracked = splitNul(tryGit(worktree, ['ls-files', '-z', '--others', '--exclude-standard']).stdout);
  for (const path of untracked.filter((one) => copied.has(one) && /^[ -~]+$/.test(one)))
    addLines(excludeFile(worktree), `${patternFor(path)}\n`);
}
