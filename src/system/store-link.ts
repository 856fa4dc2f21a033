import { lstatSync, symlinkSync, unlinkSync } from 'node:fs';
import path from 'node:path';
import { STORE_LINK } from '../core/rules/protected.js';
import { addLines, removeLines } from './added-lines.js';
import { excludeFile, homeOf, type Repository } from './git/repository.js';

/** Git then ignores the link in every worktree of this clone, and nowhere else. */
const EXCLUSION = `/${STORE_LINK}\n`;

/** `.comunicate`, for people to read. The code never needs it, so a file system without links does without. */
export function linkStore(repository: Repository): void {
  const link = path.join(repository.mainRoot, STORE_LINK);
  if (!repository.isGit || lstatSync(link, { throwIfNoEntry: false })) return;
  try {
    // On Windows a junction needs no privilege.
    symlinkSync(path.relative(repository.mainRoot, homeOf(repository)), link, 'junction');
  } catch {
    return;
  }
  addLines(excludeFile(repository), EXCLUSION);
}

/** Takes the link away, so that `store.dir` can put a real folder in its place and commit it. */
export function unlinkStore(repository: Repository): void {
  const link = path.join(repository.mainRoot, STORE_LINK);
  if (!lstatSync(link, { throwIfNoEntry: false })?.isSymbolicLink()) return;
  unlinkSync(link);
  removeLines(excludeFile(repository), EXCLUSION);
}
