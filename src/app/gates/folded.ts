// A squash by hand would make others' commits look like the agent's own. Loaded only for a commit that follows one.
import { remedy } from '../../core/answers/remedy.js';
import type { Violation } from '../../core/answers/violation.js';
import { parentName } from '../../core/handoff/carried.js';
import type { Actor } from '../../core/team/identity.js';
import { foreignText } from '../../core/work/ownership.js';
import { commitsBeyond, describeCommit, pathsOfCommit } from '../../system/git/history.js';
import { changedPaths, currentBranch } from '../../system/git/run.js';
import { localBase } from '../work/known-base.js';
import { sortBranch, subjectOn } from '../work/own-commits.js';
import type { Workspace } from '../workspace.js';
import type { Change } from './change.js';

/** `folded` is the tip of the commits that `git reset` or `git merge --squash` has turned into the staged change. */
export async function othersFoldedIn(
  workspace: Workspace,
  actor: Actor,
  { head, tree, paths }: Change & { head: string },
  folded: { tip: string; by: 'reset' | 'merge' },
): Promise<Violation[]> {
  const { repository, shell } = workspace;
  const { tip, by } = folded;
  const editedSince = new Set(changedPaths(repository, tip, tree));
  const taken = new Set(paths.filter((path) => by === 'merge' || !editedSince.has(path)));
  const [branch, base] = taken.size > 0 ? [currentBranch(repository), localBase(workspace)] : [];
  if (!branch || !base) return [];
  const isFolded = new Set(commitsBeyond(repository, [tip], [head], []).map(({ id }) => id));
  const sorted = await sortBranch(workspace, tip, base, await subjectOn(workspace, branch, tip, actor));
  const other = sorted.find(
    (one) =>
      (one.kind === 'foreign' || one.kind === 'borrowed') &&
      isFolded.has(one.id) &&
      pathsOfCommit(repository, one).some((path) => taken.has(path)),
  );
  if (other?.kind !== 'foreign' && other?.kind !== 'borrowed') return [];
  const whose = other.kind === 'foreign' ? foreignText(other) : `belongs to ${parentName(other)}`;
  const sync = remedy(shell, 'sync', {
    note: 'puts the commits back, and drops what may not land; then `sync --squash` folds only your own',
  });
  return [
    {
      rule: 'foreign-commit',
      reason: `this would fold in the commit ${describeCommit(repository, other.id)}, which ${whose}`,
      remedy:
        by === 'reset' ? `git reset --soft ${tip.slice(0, 12)} && ${sync}` : 'git reset --merge  # undoes the squash',
    },
  ];
}
