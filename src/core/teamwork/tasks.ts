import { flag, laxTime, oneOf, optional, type RecordOf, text, texts } from '../records/shape.js';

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
  /** The latest note that came with an update. */
  note: optional(text),
  /** Where its work is done. */
  branch: optional(text),
  /** Its work has been handed off, so tasks that depend on it can start from that. */
  handedOff: optional(flag),
  /** An agent's id, or `(person)` or `(comunicate)`. */
  createdBy: text,
  createdAt: laxTime,
  updatedAt: laxTime,
};

/** Oldest first. */
export interface TaskState {
  tasks: Task[];
}

/** 7 for `T7`, and 0 for an id of another form. */
export function numberOf(id: string): number {
  return /^T[1-9]\d{0,14}$/.test(id) ? Number(id.slice(1)) : 0;
}

export function isFinished({ status }: Task): boolean {
  return status === 'done' || status === 'cancelled';
}

/** Whether the tasks that depend on it may start. */
export function canBeBuiltOn(task: Task): boolean {
  return isFinished(task) || task.handedOff === true;
}

/** Not under `agent/<id>/`, which git rules out beside the branch `agent/<id>`. */
export function branchFor({ id, title }: Task, agentId: string): string {
  const words =
    title
      .normalize('NFKD')
      .replace(/\p{M}/gu, '')
      .toLowerCase()
      .match(/[a-z0-9]+/g) ?? [];
  return [`agent/${agentId}`, id.toLowerCase(), ...words.slice(0, 5).map((word) => word.slice(0, 16))].join('-');
}

/** The task that `start` made the branch for, or else the only one that its agent has in progress without a branch. */
export function taskOfBranch({ tasks }: TaskState, branch: string, agentId: string | undefined): Task | undefined {
  const own = tasks.filter(({ assignee }) => agentId === undefined || assignee === agentId);
  const tied = own.filter((task) => task.branch === branch);
  const loose = own.filter((task) => agentId && task.status === 'in_progress' && !task.branch);
  const markedDone = tied.findLast(({ status, handedOff }) => status === 'done' && !handedOff);
  return tied.findLast((task) => !isFinished(task)) ?? (loose.length === 1 ? loose[0] : markedDone);
}

/** Gives a function that tells which of a task's dependencies are not finished, or do not meet another test. */
export function waitsOn({ tasks }: TaskState, isMet = isFinished): (task: Task) => string[] {
  // One that is not among them is in the archive, and so finished.
  const pending = new Set(tasks.filter((task) => !isMet(task)).map(({ id }) => id));
  return ({ dependencies }) => dependencies.filter((id) => pending.has(id));
}

const EDITABLE = ['title', 'description', 'dependencies', 'assignee', 'status'] as const;

export function editedFields(before: Task, after: Task): (typeof EDITABLE)[number][] {
  return EDITABLE.filter((key) => JSON.stringify(before[key]) !== JSON.stringify(after[key]));
}
