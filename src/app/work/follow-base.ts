import { type Handoff, isSameBranch } from '../../core/handoff/handoff.js';
import type { Base } from '../../system/git/base.js';
import { resolveName } from '../../system/git/run.js';
import { compareWithBase, footprintBetween } from '../../system/git/standing.js';
import { destinationOf } from '../handoff/carried.js';
import { handoffsOnTheirWay } from '../handoff/open-handoffs.js';
import { followEvents } from '../handoff/records.js';
import type { Workspace } from '../workspace.js';
import { FILES_NAMED } from './advice.js';
import { changeInBase, conflictsWithBase } from './compare.js';
import { settleFromBase } from './landed.js';
import { removeLandedBranches } from './landed-branches.js';
import { tellOfConflict } from './news.js';
import type { UnlandedBranch } from './pieces.js';
import { offline } from './pieces.js';
import { watchReverts } from './reverts.js';
import { survey } from './survey.js';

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

/** `before` is the commit that the base had at the last look. With it, only work near the new changes is read. */
export async function followBase(workspace: Workspace, base: Base, before?: string): Promise<void> {
  const place = offline(workspace.repository);
  const moved =
    before && resolveName(place, `${before}^{commit}`) ? footprintBetween(place, before, base.commit) : undefined;
  const returned = (await handoffsOnTheirWay(workspace)).filter((one) => one.returned);
  for (const piece of (await survey(workspace, base, { paths: moved, everyHandoff: true })).pieces) {
    if (piece.handoff) await settleIfLanded(workspace, piece.handoff, piece, base);
    if (workspace.policy.conflicts === 'off' || !piece.agentId || piece.isCancelled || piece.status?.operation)
      continue;
    // The author of a returned handoff has been told already.
    if (returned.some((one) => isSameBranch(one, piece))) continue;
    const changes = conflictsWithBase(place, piece)
      .slice(0, FILES_NAMED)
      .map((path) => changeInBase(workspace.repository, base, piece, path, true));
    await tellOfConflict(workspace, piece, changes, { side: base.branch });
  }
  // A partial clone may lack what this needs. `sync` and `land`, which may fetch, then catch up.
  await watchReverts(workspace, base, place).catch(() => {});
  await followEvents(workspace);
  await removeLandedBranches(workspace, base);
}
