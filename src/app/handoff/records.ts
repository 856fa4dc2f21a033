// Changes to stored handoffs and their tasks. Each can be made twice, so a command that was killed is simply run again.

import { timestamp } from '../../core/answers/duration.js';
import { type Handoff, isWaiting } from '../../core/handoff/handoff.js';
import { isFinished, type Task } from '../../core/teamwork/tasks.js';
import { withdrawTopics } from '../mail/messages.js';
import type { Workspace } from '../workspace.js';

const DROPPED_KEPT = 500;

/** Gives the changed handoff. Nothing if it is gone, or if `change` gives nothing. */
export function changeHandoff(
  { store }: Workspace,
  id: string,
  change: (handoff: Handoff, now: number) => Partial<Handoff> | undefined,
): Promise<Handoff | undefined> {
  return store.handoffs.update(({ handoffs }, now) => {
    const before = handoffs.find((one) => one.id === id);
    const fields = before && change(before, now);
    const result = before && fields && { ...before, ...fields };
    return { state: result && { handoffs: handoffs.map((one) => (one === before ? result : one)) }, result };
  });
}

/** Names the notice of a handoff by the task of shipping it, with which it ends. */
export function offerTopic(taskId: string | undefined): string {
  return `handoff of ${taskId}`;
}

/** For the tasks of shipping, which end without a message: the handoff's own says all. */
export async function endTasks(
  workspace: Workspace,
  isMeant: (task: Task) => boolean,
  status: 'done' | 'cancelled',
): Promise<void> {
  const ends = (task: Task): boolean => !isFinished(task) && isMeant(task);
  const { store } = workspace;
  const ending = (await store.tasks.read()).tasks.filter(ends);
  if (ending.length === 0) return;
  const topics = ending.map(({ id }) => offerTopic(id));
  await withdrawTopics(workspace, topics);
  await store.tasks.update((state, now) => {
    const tasks = state.tasks.map((task) => (ends(task) ? { ...task, status, updatedAt: timestamp(now) } : task));
    return { state: { ...state, tasks }, result: undefined };
  });
}

/** Remembers a commit that no longer waits to land, since another handoff may be built on it. */
export async function noteDropped({ store }: Workspace, { commit, branch, agentId }: Handoff): Promise<void> {
  await store.landing.update((state, now) => {
    const dropped = [
      ...state.dropped.filter((one) => one.commit !== commit),
      { commit, branch, agentId, at: timestamp(now) },
    ];
    return { state: { ...state, dropped: dropped.slice(-DROPPED_KEPT) }, result: undefined };
  });
}

/** Takes out each waiting handoff whose task was cancelled: that of its work, or that of shipping it. */
export async function dropCancelled(workspace: Workspace): Promise<void> {
  const { store } = workspace;
  const waiting = (await store.handoffs.read()).handoffs.filter(isWaiting);
  if (waiting.length === 0) return;
  const { tasks } = await store.tasks.read();
  const cancelled = new Set<string | undefined>(tasks.flatMap(({ id, status }) => (status === 'cancelled' ? id : [])));
  for (const one of waiting)
    if (cancelled.has(one.taskId) || cancelled.has(one.workTaskId)) await dropHandoff(workspace, one);
}

export async function dropHandoff(workspace: Workspace, handoff: Handoff): Promise<void> {
  const { store } = workspace;
  await endTasks(workspace, ({ id }) => id === handoff.taskId, 'cancelled');
  await noteDropped(workspace, handoff);
  if (handoff.hasBundle) await store.bundles.remove(handoff.id);
  await store.handoffs.update(({ handoffs }) => ({
    state: { handoffs: handoffs.filter((one) => one.id !== handoff.id || !isWaiting(one)) },
    result: undefined,
  }));
}
