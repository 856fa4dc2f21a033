// Whether the project's own hooks run in a linked worktree.
import path from 'node:path';
import { gitDirAt, type Repository } from '../git/repository.js';
import type { GitPlace } from '../git/run.js';
import { canRun, namesIn } from './hook-files.js';
import { foreignHooksPath } from './hooks-path.js';

/**
 * A relative `core.hooksPath` leads to another folder in each worktree. husky's, `.husky/_`, is ignored and written by
 * the install, and git says nothing where it is missing.
 */
export function silentHooksFolder({ mainRoot }: Repository, worktree: GitPlace): string | undefined {
  if (worktree.root === mainRoot || !gitDirAt(mainRoot)) return undefined;
  const [here, inMain] = [worktree, { ...worktree, root: mainRoot }].map((place) => foreignHooksPath(place)?.folder);
  const hasHooks = (folder: string): boolean => namesIn(folder).some((name) => canRun(path.join(folder, name)));
  return here && inMain && hasHooks(inMain) && !hasHooks(here) ? path.relative(worktree.root, here) : undefined;
}
