import { checkChoice, checkText } from '../../core/answers/arguments.js';
import type { Outcome } from '../../core/answers/violation.js';
import { PRODUCT_SENDER } from '../../core/mail/messages.js';
import { taskNews } from '../../core/teamwork/task-news.js';
import {
  addTask,
  changeTask,
  findTask,
  type NewTask,
  type TaskChange,
  type TaskFacts,
} from '../../core/teamwork/task-rules.js';
import {
  isFinished,
  TASK_STATUSES,
  type Task,
  type TaskState,
  type TaskStatus,
  waitsOn,
} from '../../core/teamwork/tasks.js';
import { type Stage, stageOfTask } from '../../core/work/stage.js';
import { audit } from '../audit.js';
import { dropCancelled } from '../handoff/records.js';
import { notifyAfterwards } from '../mail/messages.js';
import { callPerson } from '../person/call.js';
import { listTeam } from '../team/caller.js';
import { asMember } from '../team/member.js';
import type { Workspace } from '../workspace.js';
import { readTasks, updateTasks } from './archived-tasks.js';

export interface TaskResult {
  task: Task;
  /** Who could not be told. */
  warnings?: string[];
}

export type TaskUpdate = TaskChange;

/** Gives the ids of the team. */
async function checkAssignee(workspace: Workspace, assignee?: string): Promise<string[]> {
  const agents = await listTeam(workspace);
  const ids = agents.map(({ id }) => id);
  // Loaded only for its error, since hooks make tasks too.
  if (assignee && !ids.includes(assignee)) (await import('../team/agents.js')).findAgent(agents, assignee, 'assignee');
  return ids;
}

async function taskFacts(workspace: Workspace, by: string, assignee?: string): Promise<Omit<TaskFacts, 'now'>> {
  return { by, agentIds: await checkAssignee(workspace, assignee), shell: workspace.shell };
}

async function tell(
  workspace: Workspace,
  state: TaskState,
  change: Parameters<typeof taskNews>[1],
  isTold: (agentId: string) => boolean = () => true,
): Promise<TaskResult> {
  const notes = taskNews(state, change)
    .filter(({ to }) => isTold(to))
    .map((news) => ({ ...news, from: change.by, type: 'task_update' as const }));
  if ([change.before?.status, change.task.status].includes('blocked')) await callPerson(workspace);
  return { task: change.task, ...(await notifyAfterwards(workspace, notes)) };
}

/** With no check on the caller. `by` is an agent's id, `(person)`, or by default the product. */
export async function openTask(workspace: Workspace, fields: NewTask, by = PRODUCT_SENDER): Promise<TaskResult> {
  const facts = await taskFacts(workspace, by, fields.assignee);
  const { state, result: task } = await updateTasks(workspace.store, fields.dependencies ?? [], (before, now) => {
    const decision = addTask(before, fields, { ...facts, now });
    return { state: decision.state, result: decision };
  });
  return tell(workspace, state, { task, by });
}

/** With no check on the caller. No rule refuses `(person)`, or the product, which is the default. */
export async function alterTask(
  workspace: Workspace,
  id: string,
  change: TaskUpdate,
  by = PRODUCT_SENDER,
  isTold?: (agentId: string) => boolean,
): Promise<Outcome<TaskResult>> {
  const { note } = change;
  checkText('note', note ?? '', 'textBytes');
  const facts = await taskFacts(workspace, by, change.assignee);
  const { state, outcome } = await updateTasks(workspace.store, [id, ...(change.dependencies ?? [])], (before, now) => {
    const decision = changeTask(before, id, change, { ...facts, now });
    return { state: decision.state, result: { state: decision.state ?? before, outcome: decision.result } };
  });
  return outcome.ok ? { ok: true, ...(await tell(workspace, state, { ...outcome, by, note }, isTold)) } : outcome;
}

/** Records where a task's work is, and tells whoever can now build on it. With no check on the caller. */
export async function tieTask(
  workspace: Workspace,
  id: string,
  work: Pick<Task, 'branch' | 'handedOff'>,
  by: string,
): Promise<TaskResult> {
  const { state, ...change } = await updateTasks(workspace.store, [id], (old) => {
    const before = findTask(old, id);
    const task = { ...before, ...work };
    const state = { ...old, tasks: old.tasks.map((each) => (each === before ? task : each)) };
    return { state, result: { state, before, task } };
  });
  return tell(workspace, state, { ...change, by });
}

export function createTask(workspace: Workspace, fields: NewTask): Promise<Outcome<TaskResult>> {
  return asMember(workspace, 'create a task', async ({ name, actor }) => {
    const result = await openTask(workspace, fields, name);
    await audit(workspace, actor, { action: 'create a task', subjects: [result.task.id] });
    return { ok: true, ...result };
  });
}

export function updateTask(workspace: Workspace, id: string, update: TaskUpdate): Promise<Outcome<TaskResult>> {
  return asMember(workspace, 'update a task', async ({ name, actor }) => {
    const outcome = await alterTask(workspace, id, update, name);
    if (outcome.ok && outcome.task.status === 'cancelled') await dropCancelled(workspace);
    if (outcome.ok) await audit(workspace, actor, { action: 'update a task', subjects: [outcome.task.id] });
    return outcome;
  });
}

export interface TaskFilter {
  id?: string;
  /** By default, all that are not done or cancelled. */
  status?: TaskStatus | 'all';
  /** Empty for the free tasks. */
  assignee?: string;
}

export interface ListedTask extends Task {
  /** Its dependencies that are not finished. */
  waitsOn: string[];
  stage?: Stage;
}

/** Oldest first, with no check on the caller. */
export async function findTasks(
  { store }: Workspace,
  { id, status, assignee }: TaskFilter = {},
): Promise<ListedTask[]> {
  if (status !== undefined) checkChoice('status', status, [...TASK_STATUSES, 'all']);
  const mayBeArchived = status === 'all' || status === 'done' || status === 'cancelled';
  const state = await readTasks(store, id ? [id] : mayBeArchived ? 'all' : []);
  const wanted = (task: Task): boolean =>
    (status ? status === 'all' || task.status === status : !isFinished(task)) &&
    (assignee === undefined || (task.assignee ?? '') === assignee);
  const waiting = waitsOn(state);
  const found = id ? [findTask(state, id)] : state.tasks.filter(wanted);
  const { handoffs = [] } = found.some(({ branch }) => branch) ? await store.handoffs.read() : {};
  return found.map((task) => ({
    ...task,
    waitsOn: waiting(task),
    ...(task.branch && { stage: stageOfTask(task, handoffs) }),
  }));
}

export function listTasks(workspace: Workspace, filter?: TaskFilter): Promise<Outcome<{ tasks: ListedTask[] }>> {
  return asMember(workspace, 'list tasks', async () => {
    const tasks = await findTasks(workspace, filter);
    // An agent that is gone may still have tasks, but a name that is mistyped must not pass for one with none.
    if (tasks.length === 0) await checkAssignee(workspace, filter?.assignee);
    return { ok: true, tasks };
  });
}
