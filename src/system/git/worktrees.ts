// The worktrees of a repository.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { gitDirAt, isWorktreeOf, type Repository } from './repository.js';
import { type GitPlace, gitReason, tryGit } from './run.js';

export interface Worktree extends GitPlace {
  gitDir: string;
}

// Settings that last for one command, and a hook's pointers to one worktree. GIT_CONFIG_GLOBAL and the like stay.
const PASSING = /^GIT_(CONFIG(_COUNT|_PARAMETERS|_KEY_\d+|_VALUE_\d+)?|DIR|WORK_TREE|COMMON_DIR|INDEX_FILE|PREFIX)$/;

export function lastingEnvironment(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  return Object.fromEntries(Object.entries(env).filter(([name]) => !PASSING.test(name)));
}

/** The linked worktrees that git lists, also those whose folder is gone. It asks only the disk. */
export function linkedWorktrees({ commonDir }: Repository): { root: string; gitDir: string }[] {
  const folder = path.join(commonDir, 'worktrees');
  return (existsSync(folder) ? readdirSync(folder) : []).sort().flatMap((name) => {
    const [gitDir, pointer] = [path.join(folder, name), path.join(folder, name, 'gitdir')];
    // /project-backend/.git
    return existsSync(pointer)
      ? { gitDir, root: path.resolve(gitDir, readFileSync(pointer, 'utf8').trim(), '..') }
      : [];
  });
}

/** The current one comes first. Left out are deleted ones, and in a copy of a repository those of the original. */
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

/** Gives git's reason if it refuses. */
export function deleteWorktree({ root, env }: GitPlace, folder: string): string | undefined {
  const { status, stderr } = tryGit({ root, env: lastingEnvironment(env) }, ['worktree', 'remove', folder]);
  return status === 0 ? undefined : gitReason(stderr);
}
