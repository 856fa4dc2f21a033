// Removes the local branches of tasks, once all that they hold has landed.
import { matcher } from '../../core/paths/patterns.js';
import { isUnderWay, landingsIn } from '../../core/teamwork/tasks.js';
import type { PastLanding } from '../../core/work/history.js';
import type { Base } from '../../system/git/base.js';
import { deleteUnusedBranches } from '../../system/git/branches.js';
import { localBranches, pastTips } from '../../system/git/history.js';
import type { Workspace } from '../workspace.js';

export async function removeLandedBranches({ repository, store, policy }: Workspace, base: Base): Promise<void> {
  const { tasks } = await store.tasks.read();
  const inUse = new Set([
    base.branch,
    ...tasks.filter((task) => isUnderWay(task) && task.stage !== 'landed').map(({ branch }) => branch),
  ]);
  const isProtected = matcher(policy.protectedBranches, false);
  const landings = landingsIn({ tasks });
  for (const { branch, reverted } of landings) if (reverted) inUse.add(branch);
  const landed = landings.filter(({ branch }) => !inUse.has(branch) && !isProtected(branch));
  const tips = landed.length > 0 ? localBranches(repository) : new Map<string, string>();
  const here = landed.filter(({ branch }) => tips.has(branch));
  if (here.length === 0) return;
  const merged = localBranches(repository, `--merged=${base.commit}`);
  // A branch that `sync` has moved into the base is still the task's. One that was made anew under its name is not.
  const hasLanded = ({ branch, tip }: PastLanding): boolean =>
    tips.get(branch) === tip || (merged.has(branch) && pastTips(repository, branch).includes(tip));
  deleteUnusedBranches(repository, [...new Set(here.filter(hasLanded).map(({ branch }) => branch))]);
}
