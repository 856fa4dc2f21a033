// What can be said of a waiting handoff: whose it is now, what is built on it, and why it does not move.
import { type Carried, parentName, parentText } from '../branches/carried-rules.js';
import { type Handoff, isWaiting } from '../records/handoffs.js';
import type { Task } from '../records/tasks.js';

/** For showing only. A handoff records what was offered, and its task may have been renamed or reassigned since. */
export function asItsTaskIs(handoff: Handoff, tasks: Task[]): Handoff {
  const task = isWaiting(handoff) ? tasks.find(({ id }) => id === handoff.taskId) : undefined;
  return task ? { ...handoff, title: task.title, agentId: task.assignee ?? handoff.agentId } : handoff;
}

/** The waiting handoffs that hold commits of this one. */
export function stackedOn({ id, taskId, branch, own }: Handoff, handoffs: Handoff[]): Handoff[] {
  const borrows = ({ borrowed = [] }: Handoff): boolean =>
    borrowed.some((one) => own?.includes(one.commit) || (one.taskId ? one.taskId === taskId : one.branch === branch));
  return handoffs.filter((one) => one.id !== id && isWaiting(one) && borrows(one));
}

export function stackedText(above: Pick<Handoff, 'branch' | 'taskId'>[]): string {
  const [verb, them] = above.length > 1 ? ['build', 'they'] : ['builds', 'it'];
  return `${above.map(parentName).join(', ')} ${verb} on this work, so ${them} cannot land without it`;
}

/** Why a handoff cannot land, given the work beneath it that must land first. */
export function behindText(parent: Carried['parents'][number]): string {
  const state = { held: 'waits for approval', returned: 'was returned' }[String(parent.handoff?.stage)];
  return `it builds on ${state ? `${parentName(parent)}, which ${state}` : parentText(parent)}`;
}
