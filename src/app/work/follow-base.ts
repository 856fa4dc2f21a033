// What follows from a move of the base: handoffs have landed, and work under way may now conflict with it.
import { timestamp } from '../../core/answers/duration.js';
import { type Handoff, isSameBranch } from '../../core/handoff/handoff.js';
import type { Base } from '../../system/git/base.js';
import { resolveName } from '../../system/git/run.js';
import { footprintBetween, hasLanded } from '../../system/git/standing.js';
import { changeHandoff, endTasks } from '../handoff/records.js';
import { closeTask } from '../handoff/shippers.js';
import { notify } from '../mail/messages.js';
import type { Workspace } from '../workspace.js';
import { FILES_NAMED } from './advice.js';
import { changeInBase, conflictsWithBase } from './compare.js';
import { tellOfConflict } from './news.js';
import { offline } from './pieces.js';
import { survey } from './survey.js';

/** Finishes the handoff's tasks, and tells its author once. The mark comes last, so a call that is killed is made again. */
export async function settleLanded(workspace: Workspace, handoff: Handoff, base: Base): Promise<void> {
  const { id, agentId, branch, taskId, workTaskId, hasBundle } = handoff;
  await endTasks(workspace, (task) => task.id === taskId, 'done');
  if (workTaskId) await closeTask(workspace, workTaskId, 'done', (to) => to !== agentId);
  // Whoever hands off the base's own branch has heard that it is shipped.
  if (agentId && !(handoff.shippedAt && branch === base.branch)) {
    const text = `Branch ${branch} has landed in ${base.name}${workTaskId ? `, and ${workTaskId} is done` : ''}. For your next piece of work: \`comunicate start <task or title>\``;
    await notify(workspace, { to: agentId, text, once: `landed ${id}` });
  }
  await changeHandoff(workspace, id, ({ landedAt }, now) =>
    landedAt ? undefined : { landedAt: timestamp(now), returned: undefined, hasBundle: false, receipts: [] },
  );
  if (hasBundle) await workspace.store.bundles.remove(id);
}

/** `before` is the commit that the base had at the last look. With it, only work near the new changes is read. */
export async function followBase(workspace: Workspace, base: Base, before?: string): Promise<void> {
  const place = offline(workspace.repository);
  const moved =
    before && resolveName(place, `${before}^{commit}`) ? footprintBetween(place, before, base.commit) : undefined;
  const returned = (await workspace.store.handoffs.read()).handoffs.filter((one) => one.returned);
  for (const piece of (await survey(workspace, base, { paths: moved, everyHandoff: true })).pieces) {
    if (piece.handoff && hasLanded(piece.standing)) await settleLanded(workspace, piece.handoff, base);
    if (workspace.policy.conflicts === 'off' || !piece.agentId || piece.status?.operation) continue;
    // The author of a returned handoff has been told already.
    if (returned.some((one) => isSameBranch(one, piece))) continue;
    const changes = conflictsWithBase(place, piece)
      .slice(0, FILES_NAMED)
      .map((path) => changeInBase(workspace.repository, base, piece, path));
    await tellOfConflict(workspace, piece, changes, { side: base.branch });
  }
}
