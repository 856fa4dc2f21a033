// Makes, changes and lists tasks.

import type { Outcome } from '../base/refusal.js';
import { checkText } from '../base/text.js';
import { PRODUCT_SENDER } from '../records/messages.js';
import { isFinished, type Task, type TaskStatus, waitsOn } from '../records/tasks.js';
import { findAgent } from '../team/agents.js';
import { asAdmin, asMember, audit, listTeam, type Member } from '../team/caller.js';
import { actorName } from '../team/identity-rules.js';
import type { Workspace } from '../team/workspace.js';
import { followEvents } from './events.js';
import { readTasks, type TaskResult, tellOfTask, updateTasks } from './stored.js';
import {
  addTask,
  changeTask,
  findTask,
  type NewTask,
  type TaskChange,
  type TaskFacts,
  unlandedViolation,
} from './task-rules.js';

interface TaskFilter {
  id?: string;
  /** By default, all that are not done or cancelled. */
  status?: TaskStatus | 'all';
  /** Empty for the free tasks. */
  assignee?: string;
}

export interface ListedTask extends Task {
  /** Its dependencies that are not done. */
  waitsOn: string[];
}

/** Throws if `assignee` is no agent. */
async function taskFacts(workspace: Workspace, by: string, assignee?: string): Promise<Omit<TaskFacts, 'now'>> {
  const agents = await listTeam(workspace);
  if (assignee) findAgent(agents, assignee, 'assignee');
  return { by, agentIds: agents.map(({ id }) => id), shell: workspace.shell };
}

/** `by` is an agent's id, `(person)`, or by default the product. */
export async function openTask(workspace: Workspace, fields: NewTask, by = PRODUCT_SENDER): Promise<TaskResult> {
  const facts = await taskFacts(workspace, by, fields.assignee);
  const { state, result: task } = await updateTasks(workspace.store, fields.dependencies ?? [], (before, now) => {
    const decision = addTask(before, fields, { ...facts, now });
    return { state: decision.state, result: decision };
  });
  return tellOfTask(workspace, state, { task, by });
}

/** No rule refuses `(person)`, or the product, which is the default. A change that finishes the task needs `work`. */
export async function alterTask(
  workspace: Workspace,
  id: string,
  change: TaskChange,
  by = PRODUCT_SENDER,
  { isTold, work }: { isTold?: (agentId: string) => boolean; work?: TaskFacts['work'] } = {},
): Promise<Outcome<TaskResult>> {
  const { note } = change;
  checkText('note', note ?? '', 'textBytes');
  const facts = { ...(await taskFacts(workspace, by, change.assignee)), work };
  const { state, outcome } = await updateTasks(workspace.store, [id, ...(change.dependencies ?? [])], (before, now) => {
    const decision = changeTask(before, id, change, { ...facts, now });
    return { state: decision.state, result: { state: decision.state ?? before, outcome: decision.result } };
  });
  if (!outcome.ok) return outcome;
  if (work) await followEvents(workspace);
  const { task, warnings = [] } = await tellOfTask(workspace, state, { ...outcome, by, note }, isTold);
  const unlanded =
    task.status === 'done' && outcome.before.status !== 'done' && unlandedViolation(outcome.before, facts);
  if (unlanded) warnings.push(`warning: ${unlanded.reason} [${unlanded.rule}]`);
  return { ok: true, task, ...(warnings.length > 0 && { warnings }) };
}

/** Any member may make or change a task. Its paths widen a domain, so those take a person or the admin token. */
export function asEditor(
  workspace: Workspace,
  action: string,
  { paths }: TaskChange,
  work: (actor: Member) => Promise<Outcome<TaskResult>>,
): Promise<Outcome<TaskResult>> {
  return paths
    ? asAdmin(workspace, { action: 'task --paths' }, () => work({ kind: 'person' }))
    : asMember(workspace, action, work);
}

export async function createTask(workspace: Workspace, actor: Member, fields: NewTask): Promise<Outcome<TaskResult>> {
  const result = await openTask(workspace, fields, actorName(actor));
  await audit(workspace, actor, { action: 'create a task', subjects: [result.task.id] });
  return { ok: true, ...result };
}

/** Oldest first. */
export async function findTasks(
  { store }: Workspace,
  { id, status, assignee }: TaskFilter = {},
): Promise<ListedTask[]> {
  const mayBeArchived = status === 'all' || status === 'done' || status === 'cancelled';
  const state = await readTasks(store, id ? [id] : mayBeArchived ? 'all' : []);
  const wanted = (task: Task): boolean =>
    (status ? status === 'all' || task.status === status : !isFinished(task)) &&
    (assignee === undefined || (task.assignee ?? '') === assignee);
  const waiting = waitsOn(state);
  const found = id ? [findTask(state, id)] : state.tasks.filter(wanted);
  return found.map((task) => ({ ...task, waitsOn: waiting(task) }));
}

export async function listTasks(workspace: Workspace, filter: TaskFilter): Promise<Outcome<{ tasks: ListedTask[] }>> {
  const tasks = await findTasks(workspace, filter);
  // An agent that is gone may still have tasks, but a name that is mistyped must not pass for one with none.
  if (tasks.length === 0 && filter.assignee) findAgent(await listTeam(workspace), filter.assignee, 'assignee');
  return { ok: true, tasks };
}
