import type { StoreFault } from '../../store/store.js';
import { abandonedFolders } from '../../system/review/kept-folders.js';
import type { Workspace } from '../workspace.js';

/** For `doctor`: the snapshots of this clone that the next review would clear away. */
export function leftoverSnapshots({ repository }: Workspace): StoreFault[] {
  return abandonedFolders(repository)
    .filter(({ clone }) => clone === repository.commonDir)
    .map(({ path, remove }) => ({
      problem: `a review has left its snapshot behind, in \`${path}\``,
      repair: async () => {
        remove();
        return `removed the snapshot in \`${path}\``;
      },
    }));
}
