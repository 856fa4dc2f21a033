import path from 'node:path';
import { isWorktreeOf, type Repository } from '../git/repository.js';
import { type GitPlace, git, splitNul, tryGit } from '../git/run.js';
import { withSlashes } from '../program.js';

// Settings that last for one command, and a hook's pointers to one worktree. GIT_CONFIG_GLOBAL and the like stay.
const PASSING = /^GIT_(CONFIG(_COUNT|_PARAMETERS|_KEY_\d+|_VALUE_\d+)?|DIR|WORK_TREE|COMMON_DIR|INDEX_FILE|PREFIX)$/;

export function lastingEnvironment(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  return Object.fromEntries(Object.entries(env).filter(([name]) => !PASSING.test(name)));
}

/** The current one comes first. */
export function worktreesOf(repository: Repository): GitPlace[] {
  // worktree /path NUL HEAD 1234… NUL branch refs/heads/main NUL NUL
  const listed = splitNul(git(repository, ['worktree', 'list', '--porcelain', '-z']))
    .filter((field) => field.startsWith('worktree '))
    .map((field) => path.resolve(field.slice('worktree '.length)))
    // Git also lists deleted worktrees, a bare or a submodule's git dir, and in a copy the worktrees of the original.
    .filter((root) => isWorktreeOf(repository, root));
  const env = lastingEnvironment(repository.env);
  return [...new Set([repository.root, ...listed])].map((root) => ({ root, env }));
}

export interface HooksPath {
  /** `system`, `global`, `local`, `worktree` or `command`. */
  scope: string;
  folder: string;
  ours: boolean;
}

/** Every value of `core.hooksPath`. The last is in force. */
export function hooksPaths(place: GitPlace): HooksPath[] {
  // local NUL .husky/_ NUL
  const { stdout } = tryGit(place, ['config', '-z', '--show-scope', '--type=path', '--get-all', 'core.hooksPath']);
  return [...stdout.matchAll(/([^\0]*)\0([^\0]*)\0/g)].map(([, scope = '', value = '']) => ({
    scope,
    folder: path.resolve(place.root, value),
    ours: withSlashes(value).endsWith('/comunicate-hooks/dispatch'),
  }));
}

/** The value that would be in force without ours. */
export function foreignHooksPath(place: GitPlace): HooksPath | undefined {
  return hooksPaths(place)
    .filter(({ ours }) => !ours)
    .at(-1);
}
