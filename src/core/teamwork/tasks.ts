import { laxTime, oneOf, optional, type RecordOf, text, texts } from '../records/shape.js';

export const TASK_STATUSES = ['open', 'in_progress', 'blocked', 'done', 'cancelled'] as const;

export type TaskStatus = (typeof TASK_STATUSES)[number];

export interface Task extends RecordOf<typeof TASK> {}
export const TASK = {
  /** `T1`, `T2` and so on. Tasks are never deleted, so an id is never used twice. */
  id: text,
  title: text,
  description: text,
  status: oneOf(TASK_STATUSES),
  /** With none, the task is free. */
  assignee: optional(text),
  /** The ids of the tasks that must be finished first. */
  dependencies: texts,
  /** An agent's id, or `(person)` or `(comunicate)`. */
  createdBy: text,
  createdAt: laxTime,
  updatedAt: laxTime,
};

/** Oldest first. */
export interface TaskState {
  tasks: Task[];
}

export function isFinished({ status }: Task): boolean {
  return status === 'done' || status === 'cancelled';
}

/** Gives a function that tells which of a task's dependencies are not finished. */
export function waitsOn({ tasks }: TaskState): (task: Task) => string[] {
  const finished = new Set(tasks.filter(isFinished).map(({ id }) => id));
  return ({ dependencies }) => dependencies.filter((id) => !finished.has(id));
}

const EDITABLE = ['title', 'description', 'dependencies', 'assignee', 'status'] as const;

export function editedFields(before: Task, after: Task): (typeof EDITABLE)[number][] {
  return EDITABLE.filter((key) => JSON.stringify(before[key]) !== JSON.stringify(after[key]));
}
