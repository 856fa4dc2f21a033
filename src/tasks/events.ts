// Records what happens to a task's work. The event is one write, and all that follows from it can be made again, so a
// command that was killed is finished by the next.
import { randomUUID } from 'node:crypto';
import { logIgnored } from '../base/debug.js';
import { MINUTE, timestamp } from '../base/text.js';
import { tell, withdraw } from '../mail/tell.js';
import {
  type Handoff,
  isFollowed,
  mustLeaveQueue,
  type StoredHandoff,
  withoutOldest,
  withStage,
} from '../records/handoffs.js';
import { hasOpenHandoff, type OwedMessage, type TaskEvent } from '../records/history.js';
import { PRODUCT_SENDER } from '../records/messages.js';
import type { Task } from '../records/tasks.js';
import type { Workspace } from '../team/workspace.js';
import { revertedEvents } from './revert-rules.js';
import { afterEvent, isBeingPushed } from './stage-rules.js';
import { readTask, tellOfTask, updateTasks } from './stored.js';
import { findTask } from './task-rules.js';

const PUSH_MARKED_MS = 30_000;
/** A handoff that no task names is left by a killed command, unless it is being made just now. */
const UNNAMED_KEPT_MS = 60 * MINUTE;

interface EventOptions {
  /** Makes the message for the work's author, from the task as it is after the event. */
  message?(task: Task): Omit<OwedMessage, 'to'> | undefined;
  /** Throws to keep the event from being recorded. */
  check?(task: Task, now: number): void;
}

function changeTasks({ store }: Workspace, change: (task: Task, now: number) => Task): Promise<Task[]> {
  return store.tasks.update((state, now) => {
    const tasks = state.tasks.map((task) => change(task, now));
    return { state: tasks.some((task, at) => task !== state.tasks[at]) ? { tasks } : undefined, result: tasks };
  });
}

export function changeHandoff({ store }: Workspace, id: string, fields: Partial<StoredHandoff>): Promise<void> {
  return store.handoffs.update(({ handoffs }) => ({
    state: { handoffs: handoffs.map((one) => (one.id === id ? { ...one, ...fields } : one)) },
    result: undefined,
  }));
}

/** Names the notice of a handoff, which is withdrawn once nobody has to act on it. */
export function offerTopic(handoffId: string): string {
  return `handoff ${handoffId}`;
}

/** Whoever has the task now, or else the agent that handed it off. */
function authorOf({ assignee, history }: Task): string | undefined {
  const by = assignee ?? history.findLast(({ event }) => event === 'handed-off')?.by;
  return by?.startsWith('(') ? undefined : by;
}

/** The task that a revert takes back, once that has landed. Its author is told. */
function afterRevert(target: Task, revert: Task, landed: TaskEvent): Task {
  const events = revertedEvents(revert, landed);
  const after = events.reduce((task, event) => afterEvent(task, event) ?? task, target);
  const to = authorOf(after);
  const text = `${after.id} is not done: ${events[0]?.summary}\nIf a person asks you to redo it, use a fresh branch: \`comunicate start ${after.id}\``;
  return to && after !== target ? { ...after, unsent: { to, text, priority: 'high' } } : after;
}

/** Returns the task after the event, or nothing if the event cannot happen now, or was recorded before. */
export async function recordEvent(
  workspace: Workspace,
  taskId: string,
  event: Omit<TaskEvent, 'at'>,
  { message, check }: EventOptions = {},
): Promise<Task | undefined> {
  const { store } = workspace;
  // A revert's landing is recorded for both tasks in one write.
  const undone = event.event === 'landed' ? (await readTask(store, taskId)).reverts?.taskId : undefined;
  const change = await updateTasks(store, undone ? [taskId, undone] : [taskId], (old, now) => {
    const before = findTask(old, taskId);
    check?.(before, now);
    const dated = { at: timestamp(now), ...event };
    const after = afterEvent(before, dated);
    if (!after) return { result: undefined };
    const [to, said] = [authorOf(after), message?.(after)];
    const { pushing: _, ...unmarked } = after;
    const task = {
      ...(isBeingPushed(after, now) ? after : unmarked),
      ...(to && said && to !== event.by && { unsent: { to, ...said } }),
    };
    const other = (each: Task): Task => (each.id === undone ? afterRevert(each, task, dated) : each);
    const state = { tasks: old.tasks.map((each) => (each === before ? task : other(each))) };
    return { state, result: { state, before, task } };
  });
  if (!change) return undefined;
  const { state, before, task } = change;
  await tellOfTask(workspace, state, { before, task, by: event.by ?? PRODUCT_SENDER }, (to) => to !== task.unsent?.to);
  return task;
}

/** A message that cannot be delivered stays owed, and the next call tries again. */
async function sendOwed(workspace: Workspace, tasks: Task[]): Promise<void> {
  const sent = new Map<string, OwedMessage>();
  const runs = tasks.some(({ unsent }) => unsent) ? (await workspace.store.runs.read()).agentRuns : [];
  for (const { id, history, unsent, stage } of tasks) {
    // A return would call the agent away from the task that `work` has given it since. It goes out with the next attempt.
    if (stage !== 'landed' && runs.some((run) => run.agentId === unsent?.to && run.taskId && run.taskId !== id))
      continue;
    const event = history.findLast((one) => (one.handoffId && one.event !== 'handed-off') || one.event === 'returned');
    const key = `${id} ${event?.event} ${event?.at}`;
    if (unsent && !(await tell(workspace, [{ ...unsent, key }])).warnings) sent.set(id, unsent);
  }
  if (sent.size === 0) return;
  await changeTasks(workspace, (task) => {
    const { unsent, ...rest } = task;
    return unsent && unsent.text === sent.get(task.id)?.text ? rest : task;
  });
}

/** After events: sends the messages that they owe, withdraws notices that no longer hold, and ends the handoffs that are over. */
export async function followEvents(workspace: Workspace): Promise<void> {
  const { store } = workspace;
  const [{ tasks }, now] = [await store.tasks.read(), await store.now()];
  await sendOwed(workspace, tasks);
  const byId = new Map(tasks.map((task) => [task.id, task]));
  const { handoffs: all } = await store.handoffs.read();
  for (const one of all) {
    const task = byId.get(one.taskId ?? '');
    // A person may have queued its request since GitHub was last asked. We ask only once, since the handoff is ended below.
    const isTakenBack = !one.endedAt && isFollowed(one) && one.request?.wait?.kind !== 'ended' && !withStage(one, task);
    if (isTakenBack || mustLeaveQueue(one, task))
      await (await import('./merge-queue.js')).leaveMergeQueue(workspace, one);
  }
  const known = all
    .filter(({ endedAt }) => !endedAt)
    .map((stored) => ({ ...stored, stage: withStage(stored, byId.get(stored.taskId ?? ''))?.stage }))
    .filter(
      ({ id, taskId = '', createdAt }) =>
        byId.get(taskId)?.history.some(({ handoffId }) => handoffId === id) ||
        now - Date.parse(createdAt) > UNNAMED_KEPT_MS,
    );
  const ended = known.filter(({ stage }) => !hasOpenHandoff(stage));
  await withdraw(
    workspace,
    ended.map(({ id }) => ({ topic: offerTopic(id) })),
  );
  if (ended.length === 0) return;
  for (const { id, hasBundle } of ended) if (hasBundle) await store.bundles.remove(id);
  const [ids, over] = [
    new Set(ended.map(({ id }) => id)),
    { endedAt: timestamp(now), hasBundle: false, receipts: [], evidence: undefined },
  ];
  await store.handoffs.update(({ handoffs }) => ({
    state: { handoffs: withoutOldest(handoffs.map((one) => (ids.has(one.id) ? { ...one, ...over } : one))) },
    result: undefined,
  }));
}

/**
 * Runs `push` while nobody can withdraw or cancel these handoffs. Gives nothing, and runs nothing, if one of them is no
 * longer as it was read.
 */
export async function whilePushing<Result>(
  workspace: Workspace,
  handoffs: Handoff[],
  push: () => Promise<Result>,
): Promise<Result | undefined> {
  const [id, ids] = [randomUUID(), new Set(handoffs.map(({ taskId }) => taskId))];
  const marked = (task: Task, now: number): Task => ({
    ...task,
    pushing: { id, until: timestamp(now + PUSH_MARKED_MS) },
  });
  const isUnchanged = await workspace.store.tasks.update(({ tasks }, now) => {
    const isAsRead = (one: Handoff): boolean => {
      const current = withStage(
        one,
        tasks.find((task) => task.id === one.taskId),
      );
      return current?.stage === one.stage && current.returns === one.returns;
    };
    if (!handoffs.every(isAsRead)) return { result: false };
    return { state: { tasks: tasks.map((task) => (ids.has(task.id) ? marked(task, now) : task)) }, result: true };
  });
  if (!isUnchanged) return undefined;
  const renew = () =>
    changeTasks(workspace, (task, now) => (task.pushing?.id === id ? marked(task, now) : task)).catch(logIgnored);
  const timer = setInterval(renew, PUSH_MARKED_MS / 3).unref();
  try {
    return await push();
  } finally {
    clearInterval(timer);
    await changeTasks(workspace, (task) => {
      const { pushing, ...rest } = task;
      return pushing?.id === id ? rest : task;
    });
  }
}
