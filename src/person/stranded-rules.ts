// The items for work that nobody is moving: stranded tasks, and a `work` that has stopped.
import { type CallerShell, remedy } from '../base/refusal.js';
import { clipped, counted, duration, MINUTE } from '../base/text.js';
import { isQueued } from '../records/history.js';
import { type AgentRun, isSupervising, latestSupervisor, type Supervisor } from '../records/runs.js';
import { isDone, isFinished, isPersonsWork, type Task } from '../records/tasks.js';
import type { AgentRecord } from '../records/team.js';
import {
  attemptsUsed,
  cannotStart,
  lastAttempt,
  needsAgent,
  outOfAttempts,
  setbackOf,
} from '../tasks/attempt-rules.js';
import { departureOf, isLiveRun, SILENT_MINUTES } from '../team/liveness-rules.js';
import type { Need } from './needs-rules.js';

const LONGEST_CAUSE = 600;
const STOPS: Need['kind'][] = ['red-base', 'no-verdict', 'cannot-push'];

export interface StrandedFacts {
  tasks: Task[];
  agentRuns: AgentRun[];
  supervisors: Supervisor[];
  records: AgentRecord[];
  lastSeen(agentId: string): string | undefined;
  /** A `land` is checking work now. */
  isLanding: boolean;
  now: number;
  shell: CallerShell;
}

/** The item that the task waits for, if only a person can let it go on. */
export function needOfTask(task: Task, needs: Need[]): Need | undefined {
  const { id, branch, assignee } = task;
  const last = lastAttempt(task);
  const isItsQuestion = ({ agentId, threadId = '', isAnswered, isNote }: Need): boolean =>
    agentId === assignee && !isAnswered && needsAgent(task) && (last ? !!last.asked?.includes(threadId) : !isNote);
  return (
    needs.find(({ taskId, kind }) => taskId === id && kind !== 'returned-often') ??
    needs.find((need) => ['halt', 'approval'].includes(need.kind) && branch && need.branch === branch) ??
    needs.find((need) => need.kind === 'request' && isItsQuestion(need))
  );
}

/** The item that keeps all queued work from landing. */
export function queueStop(needs: Need[]): Need | undefined {
  return needs.find(({ kind }) => STOPS.includes(kind));
}

export function workCommand(supervisors: Supervisor[], shell: CallerShell): string {
  return remedy(shell, latestSupervisor(supervisors)?.command ?? 'work -- <client>');
}

export function hasBegun({ status, stage, attempts }: Task): boolean {
  return status === 'in_progress' || stage === 'working' || stage === 'returned' || attempts !== undefined;
}

/** Why the agent of a task that has begun is not moving it. Gives nothing if it may well be. */
export function absenceOf(task: Task, facts: Omit<StrandedFacts, 'shell'>): string | undefined {
  const { assignee, updatedAt } = task;
  const { agentRuns, records, now } = facts;
  const record = records.find(({ id }) => id === assignee);
  const lastSeen = assignee && facts.lastSeen(assignee);
  const runs = agentRuns.filter((run) => run.agentId === assignee && isLiveRun(run, records, now));
  // `work` judges its own runs, by more than heartbeats.
  if (runs.some(({ taskId }) => taskId === task.id)) return undefined;
  const departure = runs.length === 0 && departureOf(record, lastSeen, now);
  if (departure) return `the run of \`${assignee}\` ${departure}`;
  const signs = [lastSeen ?? updatedAt, ...runs.map(({ startedAt }) => startedAt)];
  const silence = now - Math.max(...signs.map(Date.parse));
  if (silence < SILENT_MINUTES * MINUTE) return undefined;
  return assignee ? `\`${assignee}\` has been silent for ${duration(silence)}` : 'no agent has it';
}

function strandedNeed(task: Task, why: (string | undefined)[], command: string): Need {
  const { id, title, assignee, branch, updatedAt, history, attempts = [] } = task;
  const cause = clipped(why.filter(Boolean).join('; '), LONGEST_CAUSE);
  return {
    id: `stranded-${id}-${history.length}-${attempts.length}`,
    kind: 'stranded',
    text: `nobody is moving ${id} (${title}): ${cause}`,
    command,
    since: updatedAt,
    agentId: assignee,
    branch,
    taskId: id,
  };
}

function stopNeeds({ supervisors, tasks, shell }: StrandedFacts, others: Need[]): Need[] {
  if (tasks.every(isFinished)) return [];
  return supervisors.flatMap(({ stop, command }) => {
    if (!stop || others.some(({ kind }) => kind === stop.kind)) return [];
    const { kind, problem, help, log, at } = stop;
    return {
      id: `${kind}-${Date.parse(at)}`,
      kind,
      text: `\`work\` has stopped: ${problem}${log ? `; the whole log: ${log}` : ''}`,
      command: remedy(shell, command, { note: help && `first: ${help}` }),
      since: at,
    };
  });
}

/**
 * `others` are the rest of the person's list. A task that nobody has begun is a plan, and
 * is not stranded. One item stands for all the tasks that a stopped `work` would go on with.
 */
export function strandedNeeds(facts: StrandedFacts, others: Need[]): Need[] {
  const { tasks, supervisors, agentRuns, isLanding, now, shell } = facts;
  const stops = stopNeeds(facts, others);
  const isSupervised = supervisors.some((one) => isSupervising(one, now));
  const latest = latestSupervisor(supervisors);
  // A dependency that has begun is moving or on the list itself, and no command for its dependant would help.
  const inTheWay = new Map(tasks.flatMap((one) => (hasBegun(one) && !isDone(one) ? [[one.id, one.stage]] : [])));
  const again = workCommand(supervisors, shell);
  const givenUp = new Set(outOfAttempts(tasks, facts));

  const stranded = tasks.flatMap((task): Need | [] => {
    const { id, stage, updatedAt, dependencies } = task;
    const behind = dependencies.filter((one) => inTheWay.has(one)).map((one) => inTheWay.get(one));
    if (stage === 'handed-off') {
      const waited = now - Date.parse(updatedAt);
      const isExplained = queueStop(others) || others.some(({ kind }) => kind === 'held') || needOfTask(task, others);
      if (waited < SILENT_MINUTES * MINUTE || isSupervised || isLanding || stops[0] || isExplained) return [];
      if (behind.some((one) => one !== 'handed-off')) return [];
      return strandedNeed(task, [`it has waited to land for ${duration(waited)}`], remedy(shell, 'land'));
    }
    if (!needsAgent(task) || !hasBegun(task) || needOfTask(task, others)) return [];
    const absence = absenceOf(task, facts);
    const isForWork = isForSupervisor(task, facts);
    const isTaken = agentRuns.some(({ taskId }) => taskId === id) || (!isForWork && !absence);
    const reopen = (note: string): string =>
      remedy(shell, `task update ${id} --status open`, { note: `${note}${isSupervised ? '' : `. Then: ${again}`}` });
    if (givenUp.has(id) && !isTaken) {
      const retry = reopen('gives it new attempts; a --note goes to its agent');
      return strandedNeed(task, [`it has used ${counted(attemptsUsed(task), 'attempt')}`, setbackOf(task)], retry);
    }
    if (latest && cannotStart(task, latest.startedAt) && !isTaken && !stops[0])
      return strandedNeed(task, [setbackOf(task)], isSupervised ? reopen('once that is mended') : again);
    if (!absence || (isForWork && (isSupervised || stops[0]))) return [];
    if (isForWork && latest && !behind.every(isQueued)) return [];
    const byHand = task.assignee
      ? remedy(shell, `run ${task.assignee} --worktree -- <client>`, {
          note: `or cancel it: task update ${id} --status cancelled`,
        })
      : remedy(shell, `task show ${id}`, { note: 'then hand it off again, or give it an --assignee' });
    return strandedNeed(task, [absence, setbackOf(task)], isForWork && latest ? again : byHand);
  });
  return [...stops, ...stranded];
}

/** `work` leaves alone a person's own handoff or revert, and the tasks of an agent that a person has started. */
export function isForSupervisor(task: Task, { agentRuns, records, now }: Omit<StrandedFacts, 'shell'>): boolean {
  const { assignee, reverts } = task;
  if (!assignee) return !reverts && !isPersonsWork(task);
  return !agentRuns.some((run) => run.agentId === assignee && !run.taskId && isLiveRun(run, records, now));
}
