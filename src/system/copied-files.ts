// The ignored files, such as `.env`, that were copied into a worktree. Its branch may not ignore them.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { patternFor } from '../core/paths/paths.js';
import { addLines } from './added-lines.js';
import { excludeFile, type Repository } from './git/repository.js';
import { splitNul, tryGit } from './git/run.js';
import { replaceFiles } from './replace-file.js';

const listOf = ({ gitDir }: Repository): string => join(gitDir, 'comunicate-copied');

export function copiedFiles(worktree: Repository): string[] {
  return existsSync(listOf(worktree)) ? splitNul(readFileSync(listOf(worktree), 'utf8')) : [];
}

export function noteCopies(worktree: Repository, paths: string[]): void {
  const known = copiedFiles(worktree);
  const all = [...new Set([...known, ...paths])];
  if (all.length > known.length) replaceFiles([listOf(worktree)], all.join('\0'));
}

/** Has this clone ignore those that the branch does not, so that `git add -A` passes them by. */
export function excludeCopies(worktree: Repository): void {
  const copied = new Set(copiedFiles(worktree));
  if (copied.size === 0) return;
  const untracked = splitNul(tryGit(worktree, ['ls-files', '-z', '--others', '--exclude-standard']).stdout);
  for (const path of untracked.filter((one) => copied.has(one) && /^[ -~]+$/.test(one)))
    addLines(excludeFile(worktree), `${patternFor(path)}\n`);
}
