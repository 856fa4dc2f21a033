// Reads handoffs together with their tasks. Keep its imports few: the hooks load this file.
import { type Handoff, isOnItsWay, latestHandoffs } from '../records/handoffs.js';
import { hasOpenHandoff } from '../records/history.js';
import type { Workspace } from '../team/workspace.js';

/** Each task's latest handoff, in the order in which they were made. */
export async function readHandoffs({ store }: Workspace): Promise<Handoff[]> {
  // A handoff is stored before its task names it, so the tasks are read first.
  const { tasks } = await store.tasks.read();
  return latestHandoffs((await store.handoffs.read()).handoffs, tasks);
}

export async function handoffOfTask(workspace: Workspace, taskId: string | undefined): Promise<Handoff | undefined> {
  return (await readHandoffs(workspace)).find((one) => one.taskId === taskId);
}

/** The task's latest handoff, if the base is still expected to get it. */
export async function openHandoffOf(workspace: Workspace, taskId: string): Promise<Handoff | undefined> {
  const handoff = await handoffOfTask(workspace, taskId);
  return hasOpenHandoff(handoff?.stage) ? handoff : undefined;
}

export async function handoffsOnTheirWay(workspace: Workspace): Promise<Handoff[]> {
  if ((await workspace.store.handoffs.read()).handoffs.every(({ endedAt }) => endedAt)) return [];
  return (await readHandoffs(workspace)).filter((handoff) => isOnItsWay(handoff, Date.now()));
}
