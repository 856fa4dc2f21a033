import path from 'node:path';
import { type GitPlace, tryGit } from '../git/run.js';
import { withSlashes } from '../program.js';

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
