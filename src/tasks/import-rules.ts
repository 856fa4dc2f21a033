// Which items of a backlog are new, and the tasks that they become.
import { groupBy } from '../base/collections.js';
import { asFailure, type Failure, usage } from '../base/failure.js';
import { checkLimit, LIMITS } from '../base/limits.js';
import { fitted, quoted, shortList } from '../base/text.js';
import { lastNumber, TASK_ARCHIVING, withArchived } from '../records/archive.js';
import { isFinished, type Task, type TaskState } from '../records/tasks.js';
import { checkedPaths, newTask, taskId } from './task-rules.js';

const NAMED = 10;

export interface BacklogItem {
  title: string;
  description: string;
  paths?: string[];
  /** Each names one or more items or tasks, by title or id, with commas between. */
  after?: string[];
  /** Such an item is known by its url, whatever its title. Text that is too long for a task is cut. */
  issue?: Task['issue'];
  /** Where it is in its file, for errors. */
  line?: number;
  /** A ticked item makes no task, but `after` may name it. */
  isDone?: boolean;
}

export interface Imported {
  /** Those that were added. */
  tasks: Task[];
  /** The ids of the tasks that the other items are already. */
  known: string[];
  notices: string[];
}

/** An item with the id of its task. `task` is set if that exists already. */
interface NumberedItem {
  item: BacklogItem;
  id: string;
  task?: Task;
}

/** The form in which two titles are compared: as people read them, whatever their case, spacing and markup. */
function titleKey(title: string): string {
  return title
    .normalize('NFC')
    .toLowerCase()
    .replace(/[`"'“”‘’]|\*\*|\\(?=\p{P})/gu, '')
    .replace(/\s+/g, ' ')
    .replace(/ ?, ?/g, ',')
    .trim();
}

function placeOf({ line, issue, title }: BacklogItem): string {
  return line ? `line ${line}` : issue ? `issue #${issue.number}` : quoted(title);
}

const fault = (item: BacklogItem, message: string, help?: string): Failure =>
  usage(`${placeOf(item)}: ${message}`, help);

/** Gives new items the ids that follow the last task's. Of several tasks with one title, the newest counts. */
function entriesOf(items: BacklogItem[], all: Task[], byTitle: Map<string, Task>): NumberedItem[] {
  const byUrl = new Map(all.flatMap((task) => (task.issue ? [[task.issue.url, task]] : [])));
  const seen = new Map<string, BacklogItem>();
  let number = lastNumber(all);
  return items.flatMap((item) => {
    const key = item.issue?.url ?? titleKey(item.title);
    const earlier = seen.get(key);
    // An issue can come twice when the list shifts between two pages.
    if (earlier && item.issue) return [];
    if (earlier) throw fault(item, `the title ${quoted(item.title)} repeats that of ${placeOf(earlier)}`);
    seen.set(key, item);
    const task = (item.issue ? byUrl : byTitle).get(key);
    return { item, task, id: task?.id ?? `T${++number}` };
  });
}

/** A title may hold commas, so the longest titles are taken that leave a rest which can be read too. */
function namesIn(item: BacklogItem, typed: string, isName: (key: string) => boolean): string[] {
  const parts = typed.split(',').filter((part) => part.trim() !== '');
  const keys = parts.map(titleKey);
  /** For each part, where the name that starts there ends, if all that follows can be read. */
  const ends = new Map([[parts.length, parts.length]]);
  for (let start = parts.length - 1; start >= 0; start--) {
    let name = keys[start] ?? '';
    for (let end = start + 1; end <= parts.length && name.length <= LIMITS.titleBytes.most; name += `,${keys[end++]}`)
      if (ends.has(end) && isName(name)) ends.set(start, end);
  }
  if (!ends.has(0)) {
    const unknown = parts.filter((_, at) => !isName(keys[at] ?? '')).join(',');
    const help = 'give the whole title of an item, or the title or id of a task';
    throw fault(item, `\`after\` names ${quoted(unknown.trim())}, which is no item and no task`, help);
  }
  const names: string[] = [];
  for (let at = 0; at < parts.length; at = ends.get(at) ?? parts.length)
    names.push(keys.slice(at, ends.get(at)).join(','));
  return names;
}

function checkNoCircle(entries: NumberedItem[], dependencies: Map<string, string[]>): void {
  const waiting = new Map(
    [...dependencies].map(([id, ids]) => [id, new Set(ids.filter((one) => dependencies.has(one)))]),
  );
  const dependents = groupBy([...waiting], ([, ids]) => [...ids]);
  const free = new Set([...waiting].flatMap(([id, ids]) => (ids.size === 0 ? id : [])));
  for (const id of free)
    for (const [other, ids] of dependents.get(id) ?? []) if (ids.delete(id) && ids.size === 0) free.add(other);
  // Each that is left waits on another that is left, so a walk among them comes round.
  const walked = new Set<string>();
  let id = entries.find((entry) => !free.has(entry.id))?.id;
  for (; id !== undefined && !walked.has(id); [id] = waiting.get(id) ?? []) walked.add(id);
  if (id === undefined) return;
  const items = new Map(entries.map((entry) => [entry.id, entry.item]));
  const [first, ...rest] = [...walked].slice([...walked].indexOf(id)).flatMap((one) => items.get(one) ?? []);
  const through = rest.length > 0 ? `, through ${shortList(rest.map(placeOf), NAMED)}` : '';
  if (first) throw fault(first, `\`after\` makes a circle: ${quoted(first.title)} would wait on itself${through}`);
}

/** Each entry's dependencies, by its id. A ticked item that never was a task leaves nothing to wait for. */
function dependenciesOf(entries: NumberedItem[], done: BacklogItem[], all: Task[], byTitle: Map<string, Task>) {
  const listed = groupBy(entries, ({ item }) => [titleKey(item.title)]);
  const [ticked, ids] = [new Set(done.map(({ title }) => titleKey(title))), new Set(all.map(({ id }) => id))];
  const idsOf = (key: string): string[] | undefined => {
    if (listed.has(key)) return listed.get(key)?.map(({ id }) => id);
    const task = byTitle.get(key);
    if (ticked.has(key)) return task && task.status !== 'cancelled' ? [task.id] : [];
    // A bare number may mean an item's place in the list, or an issue.
    return task ? [task.id] : /^t\d+$/.test(key) && ids.has(taskId(key)) ? [taskId(key)] : undefined;
  };
  const named = (item: BacklogItem): string[] =>
    (item.after ?? [])
      .flatMap((typed) => namesIn(item, typed, (key) => idsOf(key) !== undefined))
      .flatMap((key) => idsOf(key) ?? []);
  return new Map(entries.map(({ id, item }) => [id, [...new Set(named(item))]]));
}

function taskOf({ id, item }: NumberedItem, dependencies: string[], facts: { by: string; now: number }): Task {
  const { issue, paths } = item;
  const [title, description] = issue
    ? [fitted(item.title, 'titleBytes'), fitted(item.description, 'textBytes')]
    : [item.title, item.description];
  try {
    const task = newTask(id, { title, description, paths }, facts);
    return { ...task, dependencies, ...(issue ? { issue } : { importedAs: task.title }) };
  } catch (error) {
    const { message, help } = asFailure(error);
    throw fault(item, message, help);
  }
}

/** Names the items that differ from their tasks, since whoever edited them may expect the import to update the tasks. */
function editNotices(entries: NumberedItem[], dependencies: Map<string, string[]>): string[] {
  const edited = entries.flatMap(({ item, task }) => {
    if (!task || isFinished(task) || item.issue) return [];
    const isSame =
      task.description === item.description &&
      `${task.paths ?? ''}` === `${checkedPaths(item.paths ?? [])}` &&
      (dependencies.get(task.id) ?? []).every((id) => task.dependencies.includes(id));
    return isSame ? [] : `${task.id} (${placeOf(item)})`;
  });
  return edited.length > 0
    ? [
        `an import changes no task, so these differ from their items: ${shortList(edited, NAMED)}; see \`comunicate task update --help\``,
      ]
    : [];
}

/** `archived` are the tasks that `state` lacks. One that a new task depends on comes back to the list. */
export function addItems(
  state: TaskState,
  archived: Task[],
  items: BacklogItem[],
  facts: { by: string; now: number },
): { state?: TaskState; result: Imported } {
  const byNumber = (tasks: Task[]): Task[] => withArchived(state.tasks, tasks, ({ id }) => id, TASK_ARCHIVING.order);
  const all = byNumber(archived);
  const byTitle = new Map(
    all.flatMap((task) => [task.title, task.importedAs ?? task.title].map((title) => [titleKey(title), task] as const)),
  );
  const [done, open] = [items.filter(({ isDone }) => isDone), items.filter(({ isDone }) => !isDone)];
  const entries = entriesOf(open, all, byTitle);
  const added = entries.filter(({ task }) => !task);
  const unfinished = state.tasks.filter((task) => !isFinished(task)).length;
  if (added.length > 0) checkLimit('tasks', unfinished + added.length, 'the number of unfinished tasks');
  const dependencies = dependenciesOf(entries, done, all, byTitle);
  checkNoCircle(entries, dependencies);
  const tasks = added.map((entry) => taskOf(entry, dependencies.get(entry.id) ?? [], facts));
  const known = entries.flatMap(({ task }) => task?.id ?? []);
  const result = { tasks, known, notices: editNotices(entries, dependencies) };
  if (tasks.length === 0) return { result };
  const needed = new Set(tasks.flatMap((task) => task.dependencies));
  return { state: { tasks: [...byNumber(archived.filter(({ id }) => needed.has(id))), ...tasks] }, result };
}
