// Removes the local branches of tasks, once all that they hold has landed.
import { matcher } from '../../core/paths/patterns.js';
import { isUnderWay } from '../../core/teamwork/tasks.js';
import { landingsOf } from '../../core/work/history.js';
import type { Base } from '../../system/git/base.js';
import { localBranches } from '../../system/git/history.js';
import { tryGit } from '../../system/git/run.js';
import type { Workspace } from '../workspace.js';

/** Git itself keeps a branch that a worktree has checked out, or is rebasing. */
export async function removeLandedBranches({ repository, store, policy }: Workspace, base: Base): Promise<void> {
  const { tasks } = await store.tasks.read();
  const inUse = new Set([
    base.branch,
    ...tasks.filter((task) => isUnderWay(task) && task.stage !== 'landed').map(({ branch }) => branch),
  ]);
  const isProtected = matcher(policy.protectedBranches, false);
  const landings = tasks.flatMap(({ history }) => landingsOf(history));
  for (const { branch, reverted } of landings) if (reverted) inUse.add(branch);
  const landed = landings.filter(({ branch }) => !inUse.has(branch) && !isProtected(branch));
  const tips = landed.length > 0 ? localBranches(repository) : new Map<string, string>();
  const here = landed.filter(({ branch }) => tips.has(branch));
  if (here.length === 0) return;
  const merged = localBranches(repository, `--merged=${base.commit}`);
  const gone = here
    .filter(({ branch, tip }) => tips.get(branch) === tip || merged.has(branch))
    .map(({ branch }) => branch);
  if (gone.length > 0) tryGit(repository, ['branch', '--quiet', '-D', '--', ...new Set(gone)]);
}
