// Which tasks and which entries of shared context go to the archive.
import { type Archiving, leastRecent } from '../records/archive.js';
import { hasOpenHandoff } from '../work/history.js';
import type { ContextEntry } from './context.js';
import { isFinished, numberOf, type Task, type TaskState } from './tasks.js';

const FINISHED_KEPT = 100;
const TASKS_IN_PAGE = 1000;
const ENTRIES_KEPT = 800;
const CONTEXT_PAGES = 16;
/** So that archiving is rare. */
const AT_ONCE = 100;

export const lastNumber = (tasks: Task[]): number => tasks.reduce((most, { id }) => Math.max(most, numberOf(id)), 0);

export const TASK_ARCHIVING: Archiving<Task> = {
  due(tasks) {
    if (tasks.length < FINISHED_KEPT + AT_ONCE) return [];
    // The newest stays, since the next id follows from it. So does whatever unfinished work depends on.
    const needed = new Set(tasks.flatMap((task) => (isFinished(task) ? [] : task.dependencies)));
    const last = lastNumber(tasks);
    const isInUse = ({ stage, unsent, shipTasks }: Task): boolean =>
      hasOpenHandoff(stage) || Boolean(unsent ?? shipTasks);
    const mayGo = (task: Task): boolean =>
      !needed.has(task.id) && !isInUse(task) && numberOf(task.id) > 0 && numberOf(task.id) < last;
    const due = leastRecent(tasks.filter(isFinished), FINISHED_KEPT).filter(mayGo);
    return due.length >= AT_ONCE ? due : [];
  },
  pageOf: (id) => Math.floor(numberOf(id) / TASKS_IN_PAGE),
  order: (a, b) => numberOf(a.id) - numberOf(b.id),
};

/** Archived tasks count too, and "Ship…" tasks do not. Once there can be any, the newest id gives the total. */
export function finishedCount({ tasks }: TaskState): number {
  const finished = tasks.filter(isFinished).length;
  const archived = finished < FINISHED_KEPT / 2 ? 0 : Math.max(0, lastNumber(tasks) - tasks.length);
  return finished + archived - (tasks.find(({ shipTasks }) => shipTasks)?.shipTasks ?? 0);
}

/** Entries are never deleted, so a section with fewer has archived none. */
export const mayHaveArchive = (entries: ContextEntry[]): boolean => entries.length >= ENTRIES_KEPT;

export const CONTEXT_ARCHIVING: Archiving<ContextEntry> = {
  due: (entries) => (entries.length < ENTRIES_KEPT + AT_ONCE ? [] : leastRecent(entries, ENTRIES_KEPT)),
  pageOf: (key) => new TextEncoder().encode(key).reduce((sum, byte) => (sum * 31 + byte) % 65_521, 0) % CONTEXT_PAGES,
};
