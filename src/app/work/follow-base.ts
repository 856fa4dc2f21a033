// What follows from a move of the base: handoffs have landed, and work under way may now conflict with it.
import { timestamp } from '../../core/answers/duration.js';
import type { Handoff } from '../../core/handoff/handoff.js';
import type { Base } from '../../system/git/base.js';
import { resolveName } from '../../system/git/run.js';
import { footprintBetween, hasLanded } from '../../system/git/standing.js';
import { closeTask } from '../handoff/shippers.js';
import { notifyAfterwards } from '../mail/messages.js';
import type { Workspace } from '../workspace.js';
import { FILES_NAMED } from './advice.js';
import { changeInBase, conflictsWithBase } from './compare.js';
import { tellOfConflict } from './news.js';
import { offline } from './pieces.js';
import { survey } from './survey.js';

/** Finishes the handoff's tasks, and tells its author. Of several callers, one does. */
export async function settleLanded(workspace: Workspace, handoff: Handoff, base: Base): Promise<void> {
  const { id, agentId, branch, taskId, workTaskId, hasBundle } = handoff;
  await closeTask(workspace, taskId, 'done', () => false);
  await closeTask(workspace, workTaskId, 'done', (to) => to !== agentId);
  const isFirst = await workspace.store.handoffs.update(({ handoffs }, now) => {
    const open = handoffs.find((one) => one.id === id && !one.landedAt);
    const landed = (one: Handoff): Handoff => ({ ...one, landedAt: timestamp(now), hasBundle: false, receipts: [] });
    return { state: open && { handoffs: handoffs.map((one) => (one === open ? landed(one) : one)) }, result: open };
  });
  if (hasBundle) await workspace.store.bundles.remove(id);
  // Whoever hands off the base's own branch has heard that it is shipped.
  if (!isFirst || !agentId || (handoff.shippedAt && branch === base.branch)) return;
  const text = `Branch ${branch} has landed in ${base.name}${workTaskId ? `, and ${workTaskId} is done` : ''}. For your next piece of work: \`comunicate start <task or title>\``;
  await notifyAfterwards(workspace, [{ to: agentId, text }]);
}

/** `before` is the commit that the base had at the last look. With it, only work near the new changes is read. */
export async function followBase(workspace: Workspace, base: Base, before?: string): Promise<void> {
  const place = offline(workspace.repository);
  const moved =
    before && resolveName(place, `${before}^{commit}`) ? footprintBetween(place, before, base.commit) : undefined;
  for (const piece of (await survey(workspace, base, { paths: moved, everyHandoff: true })).pieces) {
    if (piece.handoff && hasLanded(piece.standing)) await settleLanded(workspace, piece.handoff, base);
    if (workspace.policy.conflicts === 'off' || !piece.agentId || piece.status?.operation) continue;
    const changes = conflictsWithBase(place, piece)
      .slice(0, FILES_NAMED)
      .map((path) => changeInBase(place, base, piece, path));
    await tellOfConflict(workspace, piece, changes, { side: base.branch });
  }
}
