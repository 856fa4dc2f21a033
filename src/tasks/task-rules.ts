// Making and changing tasks, and who is told of a change.
import { badArgument, badValue, type Failure, usage } from '../base/failure.js';
import { checkLimit } from '../base/limits.js';
import { patternFault, tidyPath } from '../base/paths.js';
import type { CallerShell, Outcome, Violation } from '../base/refusal.js';
import { askPersonRemedy, askRemedy, refuse, remedy, shellWord } from '../base/refusal.js';
import { checkText, quoted, timestamp } from '../base/text.js';
import { lastNumber } from '../records/archive.js';
import { hasOpenHandoff, isQueued } from '../records/history.js';
import type { Draft } from '../records/messages.js';
import type { Task, TaskState, TaskStatus } from '../records/tasks.js';
import { canBeBuiltOn, editedFields, isDone, isFinished, waitsOn } from '../records/tasks.js';
import { afterEvent, isBeingPushed } from './stage-rules.js';

export interface NewTask {
  title: string;
  description?: string;
  assignee?: string;
  dependencies?: string[];
  /** Only for a caller that may run admin commands. An empty list names none. */
  paths?: string[];
}

/** An empty `assignee` frees the task. */
export interface TaskChange extends Partial<NewTask> {
  /** Become its assignee and start it, unless another agent has it. */
  take?: boolean;
  status?: TaskStatus;
  /** The note is kept on the task, and sent to those concerned. */
  note?: string;
}

export interface TaskFacts {
  /** An agent's id, or `(person)` or `(comunicate)`, whom no rule refuses. */
  by: string;
  agentIds: string[];
  now: number;
  shell: CallerShell;
  /** For a task that is being finished: where its work is, and whether commits of its own have yet to land. */
  work?: {
    branch: string;
    tip?: string;
    isUnlanded: boolean;
    /** Brings back commits that reached the base with no handoff, and were reverted there. */
    redo?: string;
  };
}

/** Takes `T7`, `t7`, `#7` and `7`. */
export function taskId(typed: string): string {
  return typed.trim().replace(/^[t#]?(?=\d)/i, 'T');
}

export function findTask({ tasks }: TaskState, typed: string, argument = 'id'): Task {
  const id = taskId(typed);
  const task = tasks.find((each) => each.id === id);
  if (task) return task;
  const help = 'see them: `comunicate task list` (MCP: list_tasks)';
  throw badValue(argument, `there is no task ${quoted(typed)}`, help);
}

function checkNoCycle({ tasks }: TaskState, id: string, dependencies: string[]): void {
  const byId = new Map(tasks.map((task) => [task.id, task]));
  const reached = new Set(dependencies);
  for (const each of reached) for (const next of byId.get(each)?.dependencies ?? []) reached.add(next);
  if (reached.has(id)) throw badValue('dependencies', `${id} would wait on itself`);
}

/** Paths as they are typed, with commas between. A comma in `{ts,js}` is the glob's. */
export function splitPaths(typed: string): string[] {
  return (typed.match(/(?:\{[^{}]*\}|`[^`]*`|[^,])+/g) ?? []).map((path) => path.trim()).filter(Boolean);
}

/** Returns the paths in the form in which they are stored. */
export function checkedPaths(paths: string[]): string[] {
  checkText('paths', paths.join(), 'textBytes');
  for (const path of paths) {
    const fault = patternFault(path);
    if (fault) throw badValue('paths', `${quoted(path)} cannot be used: ${fault}`);
  }
  return [...new Set(paths.map((path) => tidyPath(path.trim())))];
}

function withFields(state: TaskState, task: Task, change: TaskChange): Task {
  const { title = task.title, description = task.description, status = task.status } = change;
  checkText('title', title, 'titleBytes');
  if (title.trim() === '') throw badArgument('title', 'is empty');
  checkText('description', description, 'textBytes');
  const named =
    change.dependencies && [...new Set(change.dependencies)].map((id) => findTask(state, id, 'dependencies').id);
  if (named) checkNoCycle(state, task.id, named);
  const { assignee: before, paths: earlier = [], ...rest } = task;
  const paths = change.paths ? checkedPaths(change.paths) : earlier;
  const assignee = change.assignee ?? before;
  const dependencies = named ? [...new Set(named)] : task.dependencies;
  return {
    ...rest,
    title: title.trim(),
    description,
    status,
    dependencies,
    ...(paths.length > 0 && { paths }),
    ...(assignee && { assignee }),
  };
}

/** `state` holds the tasks that it depends on. */
export function newTask(
  id: string,
  fields: NewTask,
  { by, now }: Pick<TaskFacts, 'by' | 'now'>,
  state: TaskState = { tasks: [] },
): Task {
  const blank: Task = {
    id,
    title: '',
    description: '',
    status: 'open',
    dependencies: [],
    history: [],
    createdBy: by,
    createdAt: timestamp(now),
    updatedAt: timestamp(now),
  };
  const { title, description, assignee, dependencies, paths } = fields;
  return withFields(state, blank, { title, description, assignee, dependencies, paths });
}

export function addTask(state: TaskState, fields: NewTask, facts: TaskFacts): { state: TaskState; result: Task } {
  const unfinished = state.tasks.filter((task) => !isFinished(task));
  checkLimit('tasks', unfinished.length + 1, 'the number of unfinished tasks');
  const task = newTask(`T${lastNumber(state.tasks) + 1}`, fields, facts, state);
  return { state: { tasks: [...state.tasks, task] }, result: task };
}

/** A task is its assignee's. Its creator may still edit, reassign or close it, but not take it. */
function takenViolation(task: Task, taking: boolean, { by, agentIds, shell }: TaskFacts): Violation | undefined {
  const { id, assignee } = task;
  if (!assignee || assignee === by || !agentIds.includes(assignee)) return undefined;
  if (task.createdBy === by && !taking) return undefined;
  return {
    rule: 'task-taken',
    reason: `${id} is assigned to \`${assignee}\``,
    remedy: askRemedy(shell, assignee, 'ask for it', 'or take a free one: list_tasks'),
  };
}

/** A person's handoff has a task with no assignee, and so has the handoff of an agent that was removed. */
function queuedViolation({ id, assignee, stage, reverts }: Task, { shell }: TaskFacts): Violation | undefined {
  if (assignee || !(isQueued(stage) || reverts)) return undefined;
  return {
    rule: 'task-taken',
    reason: reverts ? `${id} is a person's revert of ${reverts.taskId}` : `${id} is ${stage}, and waits to land`,
    remedy: askPersonRemedy(shell, `Please give me ${id}: <why>`, 'or take a free one: list_tasks'),
  };
}

function blockedViolation(state: TaskState, task: Task, { shell }: TaskFacts): Violation | undefined {
  const waiting = waitsOn(state, task.status === 'done' ? isDone : canBeBuiltOn)(task);
  if (waiting.length === 0) return undefined;
  const cancelled = state.tasks.find(({ id, status }) => status === 'cancelled' && waiting.includes(id));
  const note = cancelled ? 'the person has been told: take another task meanwhile' : 'that must be finished first';
  return {
    rule: 'task-blocked',
    reason: `${task.id} waits on ${cancelled ? `${cancelled.id}, which was cancelled` : waiting.join(', ')}`,
    remedy: remedy(shell, `task show ${cancelled?.id ?? waiting[0]}`, { tool: 'list_tasks', note }),
  };
}

export function unlandedViolation(
  { id, stage }: Task,
  { work, shell }: Pick<TaskFacts, 'work' | 'shell'>,
): Violation | undefined {
  if (!work?.isUnlanded) return undefined;
  const note = 'the task is done by itself once its work lands';
  if (stage === 'reverted') {
    const redo = remedy(shell, `start ${id}`, {
      tool: 'start_task',
      note: 'redo it, or leave it to the person, who has been told',
    });
    return { rule: 'unlanded-work', reason: `the work of ${id} was reverted`, remedy: redo };
  }
  const handOff = remedy(shell, 'handoff', { tool: 'handoff', note });
  const toBranch = `git switch ${shellWord(work.branch)}`;
  if (work.redo)
    return {
      rule: 'unlanded-work',
      reason: `the base has reverted commits of ${id}`,
      remedy: `${toBranch} && ${work.redo} && ${handOff}`,
    };
  return {
    rule: 'unlanded-work',
    reason: `${id} has commits on \`${work.branch}\` that have not landed${isQueued(stage) ? `, though it is ${stage}` : ''}`,
    remedy: isQueued(stage)
      ? remedy(shell, `task show ${id}`, { tool: 'list_tasks', note })
      : `${toBranch} && ${handOff}`,
  };
}

export function tooLate({ id, branch }: Task): Failure {
  return usage(
    `it is too late to take \`${branch}\` back: it is being pushed`,
    `see how that ends with \`comunicate task show ${id}\`; if the push fails, try again`,
  );
}

/** Finishing a task by hand ends the work on it. */
function withWorkEnded(task: Task, { by, now, work }: TaskFacts): Task {
  if (!task.stage && !work?.isUnlanded) return task;
  const isCancelled = task.status === 'cancelled';
  if (isCancelled && isBeingPushed(task, now)) throw tooLate(task);
  const event = isCancelled
    ? { event: 'cancelled' as const, branch: work?.branch, commit: work?.tip }
    : { event: 'closed' as const };
  return afterEvent(task, { at: timestamp(now), by, ...event }) ?? task;
}

export function changeTask(
  state: TaskState,
  id: string,
  asked: TaskChange,
  facts: TaskFacts,
): { state?: TaskState; result: Outcome<{ before: Task; task: Task }> } {
  const { by } = facts;
  const before = findTask(state, id);
  if (before.isShipTask) throw usage(`${before.id} only stood for shipping a handoff, and cannot be changed`);
  const isAgent = facts.agentIds.includes(by);
  if (asked.take && !isAgent) throw usage('only an agent can take a task', 'name an assignee instead');
  if (asked.take && (asked.assignee ?? by) !== by)
    throw badArgument('assignee', 'cannot name another agent when you take the task');
  const starts = asked.status === 'in_progress' && asked.assignee === undefined;
  const taking = isAgent && Boolean(asked.take || starts || asked.assignee === by);
  const taken = isAgent && (takenViolation(before, taking, facts) ?? queuedViolation(before, facts));
  if (taken) return { result: refuse(taken) };
  if (asked.take && !asked.status && isFinished(before)) throw usage(`${before.id} is ${before.status} already`);

  const freed = asked.assignee === '' && before.status === 'in_progress';
  const status = asked.status ?? (asked.take ? 'in_progress' : freed ? 'open' : before.status);
  const changed = withFields(state, before, { ...asked, status, assignee: taking ? by : asked.assignee });
  const advances = status !== before.status && (status === 'in_progress' || status === 'done');
  const blocked = isAgent && advances && blockedViolation(state, changed, facts);
  if (blocked) return { result: refuse(blocked) };
  const unlanded = isAgent && advances && status === 'done' && unlandedViolation(before, facts);
  if (unlanded) return { result: refuse(unlanded) };

  const { note: last, ...fields } = changed;
  // An older note would pass for the reason why it is blocked.
  const note = asked.note || (status === 'blocked' && before.status !== status ? undefined : last);
  if (editedFields(before, changed).length === 0 && note === last)
    return { result: { ok: true, before, task: before } };
  const edited = { ...fields, ...(note && { note }), updatedAt: timestamp(facts.now) };
  const task = status !== before.status && isFinished(edited) ? withWorkEnded(edited, facts) : edited;
  return {
    state: { tasks: state.tasks.map((each) => (each === before ? task : each)) },
    result: { ok: true, before, task },
  };
}

function whatChanged(before: Task | undefined, task: Task): string[] {
  if (!before) return [`created, and assigned to ${task.assignee}`];
  const edited = editedFields(before, task).filter((key) => key !== 'assignee' && key !== 'status');
  return [
    before.assignee !== task.assignee && (task.assignee ? `assigned to ${task.assignee}` : 'free again'),
    before.status !== task.status && `now ${task.status}`,
    edited.length > 0 && `new ${edited.join(' and ')}`,
  ].filter((part) => part !== false);
}

/**
 * What to tell whom after a change: the task's creator and its assignees old and new, and whoever has a task that
 * waited only on this one. Never the one who made the change.
 */
export function draftsAboutChange(
  state: TaskState,
  { before, task, by, note }: { before?: Task; task: Task; by: string; note?: string },
): Draft[] {
  const changes = whatChanged(before, task);
  const headline = `Task ${task.id} (${task.title})${changes.length > 0 ? `: ${changes.join('; ')}` : ''}.`;
  const linesFor = new Map<string | undefined, string[]>();
  if (changes.length > 0 || note)
    for (const id of [task.createdBy, before?.assignee, task.assignee]) linesFor.set(id, []);
  if (before && !canBeBuiltOn(before) && canBeBuiltOn(task)) {
    const waiting = waitsOn(state, canBeBuiltOn);
    const from = hasOpenHandoff(task.stage) && task.branch;
    const how = (id: string): string => (from ? `, from the branch \`${from}\`: \`comunicate start ${id}\`` : '.');
    for (const next of state.tasks) {
      if (isFinished(next) || !next.dependencies.includes(task.id) || waiting(next).length > 0) continue;
      const id = next.assignee ?? next.createdBy;
      linesFor.set(id, [...(linesFor.get(id) ?? []), `Task ${next.id} (${next.title}) can start${how(next.id)}`]);
    }
  }
  // A later status makes an earlier one stale. Anything else that is said must be read.
  const isStatusOnly = before && !note && editedFields(before, task).join() === 'status';
  const topicOf = (more: string[]) => (isStatusOnly && more.length === 0 ? { topic: `status of ${task.id}` } : {});
  return [...linesFor].flatMap(([to, more]) =>
    to && to !== by ? [{ to, text: [headline, ...more, ...(note ? [note] : [])].join('\n'), ...topicOf(more) }] : [],
  );
}
