// Where a piece of work stands.
import { MINUTE } from '../answers/duration.js';
import type { Handoff } from '../handoff/handoff.js';
import { isFinished, type Task } from '../teamwork/tasks.js';

export type Stage = 'working' | 'handed-off' | 'returned' | 'shipped' | 'landed';

/** After this long, a shipped branch that is not in the base is taken for a pull request that was closed. */
const SHIPPED_FOLLOWED = 14 * 24 * 60 * MINUTE;

export function stageOf(handoff: Handoff | undefined): Stage {
  if (!handoff) return 'working';
  if (handoff.landedAt) return 'landed';
  if (handoff.shippedAt) return 'shipped';
  return handoff.returned ? 'returned' : 'handed-off';
}

/** Whether its commits are still expected in the base. */
export function isOnItsWay({ landedAt, shippedAt }: Handoff, now: number): boolean {
  return !landedAt && !(shippedAt && now - Date.parse(shippedAt) > SHIPPED_FOLLOWED);
}

/** Only a task with a branch has a stage. A finished one keeps it for as long as its handoff is kept. */
export function stageOfTask(task: Task, handoffs: Handoff[]): Stage | undefined {
  const handoff = handoffs.findLast(({ workTaskId }) => workTaskId === task.id);
  return handoff || (task.branch && !isFinished(task)) ? stageOf(handoff) : undefined;
}
