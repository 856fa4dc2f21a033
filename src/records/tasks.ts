// The stored tasks and shared context, and what can be read from them.
import { hasOpenHandoff, landingsOf, OWED_MESSAGE, type PastLanding, PUSHING, STAGES, TASK_EVENT } from './history.js';
import type { Approval } from './needs.js';
import { AGENT_RUN } from './runs.js';
import {
  count,
  flag,
  lax,
  laxTime,
  listOf,
  oneOf,
  optional,
  type RecordOf,
  record,
  text,
  texts,
  time,
} from './shape.js';

export const TASK_STATUSES = ['open', 'in_progress', 'blocked', 'done', 'cancelled'] as const;

export type TaskStatus = (typeof TASK_STATUSES)[number];

export interface Task extends RecordOf<typeof TASK> {}
export const TASK = {
  /** `T1`, `T2` and so on. The newest task is never deleted or archived, so an id is never used twice. */
  id: text,
  title: text,
  description: text,
  status: oneOf(TASK_STATUSES),
  /** With none, the task is free. */
  assignee: optional(text),
  /** The ids of the tasks that must be finished first. */
  dependencies: texts,
  /** Where it is expected to work, as patterns like a domain's. They are its holder's domain meanwhile. */
  paths: optional(texts),
  /** The GitHub issue that it was made from, which its pull request closes. */
  issue: optional(record({ number: count, url: text })),
  /** Its title in the backlog that it came from, by which a later import knows it even once it is renamed. */
  importedAs: optional(text),
  /** Set by `task revert`: the task and the landings that this one takes back. It is the person's, and no agent takes it. */
  reverts: optional(record({ taskId: text, handoffIds: texts, builtOn: text })),
  /** The latest note that came with an update. */
  note: optional(text),
  /** Where its work is done. */
  branch: optional(text),
  /** Only `afterEvent` changes these. A task that nobody has started has no stage. */
  stage: optional(oneOf(STAGES)),
  /** The commit that its branch began at, and the commit of the base that landed it. */
  startedFrom: optional(text),
  landedCommit: optional(text),
  /** Oldest first. A task of version 1 has none until it is upgraded. */
  history: lax(listOf(record(TASK_EVENT))),
  /** The runs that `work` gave it, once they have ended. Oldest first. */
  attempts: optional(listOf(record(AGENT_RUN))),
  unsent: optional(record(OWED_MESSAGE)),
  pushing: optional(record(PUSHING)),
  /** Version 1 made a "Ship…" task for each handoff. The newest of them says how many there are. */
  isShipTask: optional(flag),
  shipTasks: optional(count),
  /** An agent's id, or `(person)` or `(comunicate)`. */
  createdBy: text,
  createdAt: laxTime,
  updatedAt: laxTime,
};

/** Oldest first. */
export interface TaskState {
  tasks: Task[];
}

/** In the `started` event of a task that nobody planned. */
export const MADE_BY_HANDOFF = 'made by its first handoff';

const EDITABLE = ['title', 'description', 'dependencies', 'paths', 'assignee', 'status'] as const;

export type Landed = PastLanding & { taskId: string };

export const CONTEXT_SECTIONS = ['api-contracts', 'decisions', 'progress'] as const;
export type ContextSection = (typeof CONTEXT_SECTIONS)[number];

export interface ContextEntry extends RecordOf<typeof CONTEXT_ENTRY> {}
export const CONTEXT_ENTRY = {
  key: text,
  /** Empty once the entry is removed. The entry stays, so that its version never starts again. */
  value: text,
  author: text,
  /** Rises by one with each write, from 1. */
  version: count,
  updatedAt: time,
};

export interface ContextState {
  entries: ContextEntry[];
}

/** 7 for `T7`, and 0 for an id of another form. */
export function numberOf(id: string): number {
  return /^T[1-9]\d{0,14}$/.test(id) ? Number(id.slice(1)) : 0;
}

export function isFinished({ status }: Task): boolean {
  return status === 'done' || status === 'cancelled';
}

/** Whether the tasks that depend on this one may be finished. A cancelled task never gives them what they wait for. */
export function isDone({ status, isShipTask }: Task): boolean {
  return status === 'done' || isShipTask === true;
}

/** Whether the tasks that depend on this one may start. */
export function canBeBuiltOn(task: Task): boolean {
  return isDone(task) || hasOpenHandoff(task.stage);
}

/** A name that the task has not had. Not under `agent/<id>/`, which git rules out beside the branch `agent/<id>`. */
export function branchFor(task: Task, agentId: string): string {
  const words =
    task.title
      .normalize('NFKD')
      .replace(/\p{M}/gu, '')
      .toLowerCase()
      .match(/[a-z0-9]+/g) ?? [];
  const parts = [task.id.toLowerCase(), ...words.slice(0, 5).map((word) => word.slice(0, 16))];
  const [name, earlier] = [[`agent/${agentId}`, ...parts].join('-'), branchesOf(task)];
  return earlier.includes(name) ? `${name}-${earlier.length + 1}` : name;
}

export function isMadeByHandoff({ history }: Task): boolean {
  return history[0]?.summary === MADE_BY_HANDOFF;
}

/** Every branch that the task's work has been on. */
export function branchesOf({ branch, history }: Task): string[] {
  return [...new Set([branch, ...history.map((one) => one.branch)])].filter((one) => one !== undefined);
}

/** Whether more commits on its branch are still its own. Reverted work goes on only on a fresh branch. */
export function isUnderWay(task: Task): boolean {
  return task.branch !== undefined && task.stage !== 'reverted' && (!isFinished(task) || hasOpenHandoff(task.stage));
}

/**
 * The task that a handoff of the branch belongs to: the branch's own, else the only one that the agent has in progress
 * without a branch. An agent never gets another's task, so agents that share a branch each have one.
 */
export function taskOfBranch({ tasks }: TaskState, branch: string, agentId: string | undefined): Task | undefined {
  const isOwn = ({ assignee }: Task): boolean => agentId === undefined || assignee === agentId;
  const tied = tasks.filter((task) => task.branch === branch && isUnderWay(task));
  const loose = tasks.filter((task) => agentId && isOwn(task) && task.status === 'in_progress' && !task.branch);
  return (
    tied.findLast(isOwn) ?? tied.findLast(({ assignee }) => !assignee) ?? (loose.length === 1 ? loose[0] : undefined)
  );
}

/** Whether a person made the task's latest handoff, and no agent has been given it since. */
export function isPersonsWork({ history, assignee }: Task): boolean {
  return !assignee && history.findLast(({ event }) => event === 'handed-off')?.by === '(person)';
}

/** The task whose work waits for this approval. The agent that asked may be one that only pushes the work. */
export function taskOfApproval(
  state: TaskState,
  { branch, agentId, commits }: Omit<Approval, 'id' | 'at'>,
): Task | undefined {
  const isOffered = ({ stage, history }: Task): boolean =>
    hasOpenHandoff(stage) &&
    history.some(({ event, commit = '' }) => event === 'handed-off' && commits.includes(commit));
  return (
    taskOfBranch(state, branch, agentId) ?? taskOfBranch(state, branch, undefined) ?? state.tasks.findLast(isOffered)
  );
}

/** Returns a function that tells which of a task's dependencies are not done, or do not meet another test. */
export function waitsOn({ tasks }: TaskState, isMet = isDone): (task: Task) => string[] {
  // A dependency of an unfinished task is never archived.
  const pending = new Set(tasks.filter((task) => !isMet(task)).map(({ id }) => id));
  return ({ dependencies }) => dependencies.filter((id) => pending.has(id));
}

export function editedFields(before: Task, after: Task): (typeof EDITABLE)[number][] {
  return EDITABLE.filter((key) => JSON.stringify(before[key]) !== JSON.stringify(after[key]));
}

export function landingsIn({ tasks }: TaskState): Landed[] {
  return tasks.flatMap(({ id, history }) => landingsOf(history).map((one) => ({ ...one, taskId: id })));
}
