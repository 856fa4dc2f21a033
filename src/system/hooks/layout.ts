// Where the hooks' files are. The scripts in hooks/ spell the same names.
import path from 'node:path';
import type { Repository } from '../git/repository.js';
import { hookHome } from '../hook-scripts.js';

export interface HookLayout {
  /** Git's own hooks folder. */
  hooks: string;
  /** Hooks that stood where ours do. As deep as `hooks`, so that their relative paths and links still lead right. */
  kept: string;
  home: string;
  /** What `core.hooksPath` names on the dispatcher route. */
  dispatch: string;
  /** Copies of our shims, to put back one that lefthook deletes. */
  spare: string;
}

export function hookLayout(repository: Repository): HookLayout {
  const home = hookHome(repository);
  return {
    hooks: path.join(repository.commonDir, 'hooks'),
    kept: path.join(repository.commonDir, 'hooks-before-comunicate'),
    home,
    dispatch: path.join(home, 'dispatch'),
    spare: path.join(home, 'spare'),
  };
}
