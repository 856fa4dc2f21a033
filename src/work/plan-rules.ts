// The supervisor's one decision: given the stored tasks and runs, which agents start, which stop, and whether it is over.
import { LIMITS } from '../base/limits.js';
import { isGlob, isWithin, matcher, pathKey } from '../base/paths.js';
import { type Handoff, isFollowed } from '../records/handoffs.js';
import type { AgentRun } from '../records/runs.js';
import { isDone, type Task, waitsOn } from '../records/tasks.js';
import { attemptsUsed, cannotStart, lastAttempt, lastStarted, needsAgent } from '../tasks/attempt-rules.js';

/** The person's list keeps only so many requests of one agent, and a task whose question has left it is resumed. */
const MOST_QUESTIONS = 8;
const WORKERS = Array.from({ length: LIMITS.workers.most }, (_, at) => `worker-${at + 1}`);

export interface PlanFacts {
  tasks: Task[];
  /** The runs under way: all of this clone's attempts, and the live ones that others look after. */
  own: AgentRun[];
  others: AgentRun[];
  /** The attempts that have ended since this `work` began. */
  ended: AgentRun[];
  /** `since` is when this `work` began. */
  limits: { agents: number; attempts: number; budget?: number; since: string };
  /** Whether the task waits for a person, or somebody else is moving it. */
  isOthers(task: Task): boolean;
  /** Whether a worker may have this id. An agent that a person made under such a name is no worker. */
  canBeWorker(id: string): boolean;
  /** The files that the work on the task has changed so far. Asked only when that decides a start. */
  changedBy(task: Task): string[];
  /** The queue has done what it can, and no pull request is on its way. */
  isQueueAtRest: boolean;
  ignoreCase: boolean;
  now: number;
}

export interface Start {
  task: Task;
  agentId: string;
  number: number;
}

export interface Plan {
  start: Start[];
  /** The runs whose task was cancelled, or given to another. */
  stop: AgentRun[];
  /** Why nothing more starts, though tasks are ready. */
  halt?: { budget: number } | { run: AgentRun };
  /** A limit, or a start that failed, holds the starts back until then. */
  pausedUntil?: number;
  /** Nothing more can move. */
  isOver: boolean;
}

/** Whether the queue will take the handoff further once GitHub has checked it, or answers again. */
export function waitsForGitHub(handoff: Handoff): boolean {
  const { stage, request } = handoff;
  if (stage === 'handed-off') return request?.wait?.kind === 'busy';
  return stage === 'shipped' && request?.byLand === true && isFollowed(handoff);
}

/** The folders before a pattern's first wildcard. */
function fixedPart(pattern: string, ignoreCase: boolean): string {
  const segments = pathKey(pattern, ignoreCase).split('/');
  const wild = segments.findIndex(isGlob);
  return segments.slice(0, wild < 0 ? undefined : wild).join('/') || '.';
}

/** Errs towards overlap: two patterns with wildcards are apart only if their folders are. */
export function pathsOverlap(a: string[], b: string[], ignoreCase: boolean): boolean {
  const holds = (outer: string, inner: string): boolean => outer === '.' || isWithin(inner, outer);
  return a.some((one) =>
    b.some((other) => {
      const [x, y] = [fixedPart(one, ignoreCase), fixedPart(other, ignoreCase)];
      return holds(x, y) || holds(y, x);
    }),
  );
}

/** Work that has begun goes first, and of that the returned. Otherwise the backlog's order holds. */
function readyTasks({ tasks, own, others, limits, isOthers }: PlanFacts): Task[] {
  const running = new Set([...own, ...others].map(({ taskId }) => taskId));
  // Work in the queue is about to land or come back. Held and shipped work has passed the checks, and may wait for long.
  const waiting = waitsOn({ tasks }, (task) => isDone(task) || task.stage === 'held' || task.stage === 'shipped');
  const rank = ({ stage, attempts }: Task): number => (stage === 'returned' ? 0 : attempts ? 1 : 2);
  return tasks
    .filter((task) => needsAgent(task) && !running.has(task.id) && waiting(task).length === 0)
    .filter((task) => attemptsUsed(task) < limits.attempts && !cannotStart(task, limits.since) && !isOthers(task))
    .sort((a, b) => rank(a) - rank(b));
}

/** A new task with no dependencies brings nothing of its own to a worker's start. If that fails, so would the rest. */
function commonFailure({ tasks, limits, canBeWorker }: PlanFacts): AgentRun | undefined {
  const isPlain = ({ dependencies, attempts = [] }: Task): boolean =>
    dependencies.length === 0 &&
    attempts.every(({ ending, agentId }) => ending === 'failed-to-start' && canBeWorker(agentId));
  const task = tasks.find((one) => needsAgent(one) && cannotStart(one, limits.since) && isPlain(one));
  return task && lastAttempt(task);
}

function haltOf({ ended, limits: { budget } }: PlanFacts): Plan['halt'] {
  const run = ended.find(({ ending }) => ending === 'signed-out' || ending === 'no-credit');
  if (run) return { run };
  const spent = ended.reduce((sum, { dollars = 0 }) => sum + dollars, 0);
  return budget !== undefined && spent >= budget ? { budget } : undefined;
}

function starts(ready: Task[], facts: PlanFacts): Start[] {
  const { tasks, own, others, ended, limits, ignoreCase } = facts;
  const busy = new Set([...own, ...others].map(({ agentId }) => agentId));
  const isRunning = (task: Task): boolean => [...own, ...others].some(({ taskId }) => taskId === task.id);
  // Starting beside work that is about to land would conflict just as much.
  const underWay = tasks.filter((task) => isRunning(task) || (task.stage === 'handed-off' && !facts.isQueueAtRest));
  const unfinished = tasks.filter(needsAgent).flatMap((task) => lastStarted(task) ?? []);
  const isFree = (id: string): boolean =>
    !busy.has(id) &&
    ![...ended, ...unfinished].some(({ agentId, isUnsaved }) => agentId === id && isUnsaved) &&
    unfinished.filter(({ agentId, ending }) => agentId === id && ending === 'asked').length < MOST_QUESTIONS &&
    facts.canBeWorker(id);
  const chosen: Start[] = [];
  for (const task of ready) {
    if (own.length + chosen.length >= limits.agents) break;
    const { assignee, paths = [] } = task;
    if (assignee && busy.has(assignee)) continue;
    const beside = [...underWay, ...chosen.map((one) => one.task)];
    if (beside.some((other) => pathsOverlap(paths, other.paths ?? [], ignoreCase))) continue;
    if (paths.length > 0 && underWay.some((other) => facts.changedBy(other).some(matcher(paths, ignoreCase)))) continue;
    const agentId = assignee ?? WORKERS.find(isFree);
    if (!agentId) continue;
    busy.add(agentId);
    chosen.push({ task, agentId, number: attemptsUsed(task) + 1 });
  }
  return chosen;
}

export function plan(facts: PlanFacts): Plan {
  const { tasks, own, ended, now } = facts;
  const stop = own.filter(({ taskId, agentId, worktree }) => {
    const task = tasks.find(({ id }) => id === taskId);
    // A run has taken its task by the time that it has a worktree.
    return task?.status === 'cancelled' || (worktree !== undefined && task !== undefined && task.assignee !== agentId);
  });
  const ready = readyTasks(facts);
  const failed = commonFailure(facts);
  const halt = failed ? { run: failed } : ready.length > 0 ? haltOf(facts) : undefined;
  const retryAt = Math.max(0, ...ended.flatMap(({ retryAt }) => (retryAt ? Date.parse(retryAt) : [])));
  const pausedUntil = ready.length > 0 && !halt && retryAt > now ? retryAt : undefined;
  const start = halt || pausedUntil ? [] : starts(ready, facts);
  // Another clone's attempt may be using the task's worker, or its paths.
  const waitsItsTurn = ready.length > 0 && !halt && facts.others.some(({ taskId }) => taskId);
  return {
    start,
    stop,
    halt,
    pausedUntil,
    isOver: own.length + start.length === 0 && !pausedUntil && !waitsItsTurn && facts.isQueueAtRest,
  };
}
