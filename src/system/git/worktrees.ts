// The worktrees of a repository.
import path from 'node:path';
import { filesIn, textIfPresent } from '../disk.js';
import { gitDirAt, isWorktreeOf, type Repository } from './repository.js';
import { type GitPlace, gitReason, tryGit } from './run.js';

export interface Worktree extends GitPlace {
  gitDir: string;
}

// Settings that last for one command, and a hook's pointers to one worktree. GIT_CONFIG_GLOBAL and the like stay.
const PER_COMMAND =
  /^GIT_(CONFIG(_COUNT|_PARAMETERS|_KEY_\d+|_VALUE_\d+)?|DIR|WORK_TREE|COMMON_DIR|INDEX_FILE|PREFIX)$/;

export function lastingEnvironment(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  return Object.fromEntries(Object.entries(env).filter(([name]) => !PER_COMMAND.test(name)));
}

/** The linked worktrees that git lists, also those whose folder is gone. Starts no git. */
export function linkedWorktrees({ commonDir }: Repository): { root: string; gitDir: string }[] {
  return filesIn(path.join(commonDir, 'worktrees'))
    .sort()
    .flatMap((gitDir) => {
      // /project-backend/.git
      const pointer = textIfPresent(path.join(gitDir, 'gitdir'));
      return pointer === undefined ? [] : { gitDir, root: path.resolve(gitDir, pointer.trim(), '..') };
    });
}

/** The usable worktrees, the current one first. Leaves out deleted ones, and in a copied repository the original's. */
export function worktreesOf(repository: Repository): Worktree[] {
  const { root, gitDir, commonDir, mainRoot } = repository;
  const env = lastingEnvironment(repository.env);
  const others = [{ root: mainRoot, gitDir: commonDir }, ...linkedWorktrees(repository)]
    .filter((other) => other.root !== root && isWorktreeOf(repository, other.root))
    .map((other) => ({ ...other, env }));
  // A working tree with no `.git` in it is known only by these variables.
  const pointers = gitDirAt(root) ? {} : { GIT_DIR: gitDir, GIT_WORK_TREE: root };
  return [{ root, gitDir, env: { ...env, ...pointers } }, ...others];
}

/** Returns git's reason if git refuses. */
export function deleteWorktree({ root, env }: GitPlace, folder: string): string | undefined {
  const { status, stderr } = tryGit({ root, env: lastingEnvironment(env) }, ['worktree', 'remove', folder]);
  return status === 0 ? undefined : gitReason(stderr);
}
