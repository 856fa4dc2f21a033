// Reads and writes tasks, archived ones too, and tells those whom a change concerns. An archived task comes back to the
// list when it is changed or depended on, so the rules need only the list.
import { tell } from '../mail/tell.js';
import { lastNumber, TASK_ARCHIVING, withArchived } from '../records/archive.js';
import { numberOf, type Task, type TaskState } from '../records/tasks.js';
import { upgradedTask } from '../records/version-1.js';
import { archived } from '../store/archive.js';
import type { StoreData } from '../store/store.js';
import type { Workspace } from '../team/workspace.js';
import { draftsAboutChange, findTask, taskId } from './task-rules.js';

export interface TaskResult {
  task: Task;
  /** Who could not be told. */
  warnings?: string[];
}

const joined = (state: TaskState, old: Task[]): TaskState =>
  old.length === 0
    ? state
    : { ...state, tasks: withArchived(state.tasks, old.map(upgradedTask), ({ id }) => id, TASK_ARCHIVING.order) };

function missingFrom({ tasks }: TaskState, typed: string[]): string[] {
  if (typed.length === 0) return [];
  const [ids, last] = [new Set(tasks.map(({ id }) => id)), lastNumber(tasks)];
  return typed.map(taskId).filter((id) => !ids.has(id) && numberOf(id) > 0 && numberOf(id) < last);
}

/** The list with those of these tasks that are archived, or with all that are. */
export async function readTasks(store: StoreData, typed: string[] | 'all'): Promise<TaskState> {
  const state = await store.tasks.read();
  if (typed === 'all' && state.tasks.length >= lastNumber(state.tasks)) return state;
  return joined(state, await archived(store, 'tasks', typed === 'all' ? undefined : missingFrom(state, typed)));
}

/** One task, archived or not. Throws if there is none. */
export async function readTask(store: StoreData, typed: string): Promise<Task> {
  return findTask(await readTasks(store, [typed]), typed);
}

/** `store.tasks.update`, on a list that has the tasks `typed` and those that they depend on. */
export async function updateTasks<Result>(
  store: StoreData,
  typed: string[],
  decide: (state: TaskState, now: number) => { state?: TaskState; result: Result },
): Promise<Result> {
  if (typed.length === 0) return store.tasks.update(decide);
  const among = ({ tasks }: TaskState, ids: string[]): Task[] => {
    const wanted = new Set(ids.map(taskId));
    return tasks.filter(({ id }) => wanted.has(id));
  };
  // Those that are in the list now are kept at hand too, in case they are archived before the change.
  const named = among(await readTasks(store, typed), typed);
  const needed = named.flatMap(({ dependencies }) => dependencies);
  const found = [...named, ...among(await readTasks(store, needed), needed)];
  const byId = new Map(found.map((task) => [task.id, task]));
  return store.tasks.update((state, now) => {
    const back = missingFrom(state, [...byId.keys()]).flatMap((id) => byId.get(id) ?? []);
    return decide(joined(state, back), now);
  });
}

/** Tells those whom a change to a task concerns. */
export async function tellOfTask(
  workspace: Workspace,
  state: TaskState,
  change: Parameters<typeof draftsAboutChange>[1],
  isTold: (agentId: string) => boolean = () => true,
): Promise<TaskResult> {
  const drafts = draftsAboutChange(state, change)
    .filter(({ to }) => isTold(to))
    .map((draft) => ({ ...draft, from: change.by, type: 'task_update' as const }));
  return { task: change.task, ...(await tell(workspace, drafts)) };
}
