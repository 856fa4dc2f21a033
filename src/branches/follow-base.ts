// When the base has moved: records what has landed, tells agents of new conflicts, and deletes landed branches.

import { logIgnored } from '../base/debug.js';
import { matcher } from '../base/paths.js';
import type { Base } from '../git/base.js';
import { deleteUnusedBranches } from '../git/branches.js';
import { compareWithBase, footprintBetween } from '../git/comparison.js';
import { localBranches, pastTips } from '../git/history.js';
import { offline, resolveName } from '../git/run.js';
import { type Handoff, isSameBranch } from '../records/handoffs.js';
import type { PastLanding } from '../records/history.js';
import { isUnderWay, landingsIn } from '../records/tasks.js';
import { followEvents } from '../tasks/events.js';
import { handoffsOnTheirWay } from '../tasks/handoffs.js';
import type { Workspace } from '../team/workspace.js';
import { FILES_NAMED } from './advice.js';
import { destinationOf } from './carried.js';
import { changeInBase, conflictsWithBase, tellOfConflict } from './compare.js';
import { settleFromBase, watchReverts } from './landed.js';
import { survey, type UnlandedBranch } from './survey.js';

/** Deletes the local branch of each task whose commits have all landed. */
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

/** A handoff for another branch has landed once that branch has it. */
async function settleIfLanded(
  workspace: Workspace,
  handoff: Handoff,
  { comparison }: UnlandedBranch,
  base: Base,
): Promise<void> {
  const destination = await destinationOf(workspace, handoff.baseBranch, base);
  const there =
    destination === base
      ? comparison
      : compareWithBase(offline(workspace.repository), handoff.commit, destination.commit);
  await settleFromBase(workspace, handoff, destination, there, { place: offline(workspace.repository) });
}

/** `before` is the base's commit when it was last followed. With it, only work near the new changes is read. */
export async function followBase(workspace: Workspace, base: Base, before?: string): Promise<void> {
  const place = offline(workspace.repository);
  const moved =
    before && resolveName(place, `${before}^{commit}`) ? footprintBetween(place, before, base.commit) : undefined;
  const returned = (await handoffsOnTheirWay(workspace)).filter((one) => one.returned);
  for (const work of (await survey(workspace, base, { paths: moved, everyHandoff: true })).unlanded) {
    if (work.handoff) await settleIfLanded(workspace, work.handoff, work, base);
    if (workspace.policy.conflicts === 'off' || !work.agentId || work.isCancelled || work.status?.operation) continue;
    // The author of a returned handoff has been told already.
    if (returned.some((one) => isSameBranch(one, work))) continue;
    const changes = conflictsWithBase(place, work)
      .slice(0, FILES_NAMED)
      .map((path) => changeInBase(workspace.repository, base, work, path, true));
    await tellOfConflict(workspace, work, changes, { side: base.branch });
  }
  // A partial clone may lack what this needs. `sync` and `land`, which may fetch, then catch up.
  await watchReverts(workspace, base, place).catch(logIgnored);
  await followEvents(workspace);
  await removeLandedBranches(workspace, base);
}
