// Which tasks and entries of shared context move to the archive: pages that are read only when someone asks for an old
// item.
import { hasOpenHandoff } from './history.js';
import { type ContextEntry, isFinished, numberOf, type Task, type TaskState } from './tasks.js';

export interface Dated {
  updatedAt: string;
}

/** Declared with a list of the catalogue. */
export interface Archiving<Item = Dated> {
  /** The items to move now. Usually none, and then many at once. */
  due(items: Item[]): Item[];
  /** The page that holds the item with this key, if any does. */
  pageOf(key: string): number;
  /** The order of a listing that has both kinds. By default the archived come first. */
  order?(a: Item, b: Item): number;
}

const FINISHED_KEPT = 100;
const TASKS_IN_PAGE = 1000;
const ENTRIES_KEPT = 800;
const CONTEXT_PAGES = 16;
/** Items move in batches of at least this many, so that archiving is rare. */
const AT_ONCE = 100;

/** All but the `kept` that changed last. */
function leastRecent<Item extends Dated>(items: Item[], kept: number): Item[] {
  const oldestFirst = [...items].sort((a, b) => Date.parse(a.updatedAt) - Date.parse(b.updatedAt));
  return oldestFirst.slice(0, Math.max(0, items.length - kept));
}

/** A page with these items too. A writer that was held up must not put an older copy over a newer one. */
export function pageWith<Item extends Dated>(page: Item[], items: Item[], keyOf: (item: Item) => string): Item[] {
  const byKey = new Map(page.map((item) => [keyOf(item), item]));
  for (const item of items) {
    const held = byKey.get(keyOf(item));
    if (!held || Date.parse(held.updatedAt) <= Date.parse(item.updatedAt)) byKey.set(keyOf(item), item);
  }
  return [...byKey.values()];
}

/** If both the list and the archive hold an item, the list's copy counts. */
export function withArchived<Item>(
  items: Item[],
  archived: Item[],
  keyOf: (item: Item) => string,
  order?: (a: Item, b: Item) => number,
): Item[] {
  if (archived.length === 0) return items;
  const keys = new Set(items.map(keyOf));
  const all = [...archived.filter((item) => !keys.has(keyOf(item))), ...items];
  return order ? all.sort(order) : all;
}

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
