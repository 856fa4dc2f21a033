// How a task's attempts are counted, and which tasks an agent can go on with.
import { isQueued, type TaskEvent } from '../records/history.js';
import { type AgentRun, type Ending, latestSupervisor, type Supervisor } from '../records/runs.js';
import { isFinished, type Task } from '../records/tasks.js';

/** The agent is not to blame for these. */
const FREE: Ending[] = [
  'asked',
  'interrupted',
  'failed-to-start',
  'unknown-session',
  'usage-limit',
  'overloaded',
  'signed-out',
  'no-credit',
];

const MOST_FAILED_STARTS = 3;

export function usesAttempt({ ending }: AgentRun): boolean {
  return ending !== undefined && !FREE.includes(ending);
}

export function lastAttempt({ attempts }: Task): AgentRun | undefined {
  return attempts?.at(-1);
}

/** The last run whose program started. One that did not has changed nothing, and its agent knows nothing of it. */
export function lastStarted({ attempts }: Task): AgentRun | undefined {
  return attempts?.findLast(({ ending }) => ending !== 'failed-to-start');
}

/** The return that no handoff has answered yet. */
export function openReturn({ history }: Task): TaskEvent | undefined {
  const last = history.findLast(({ event }) => event === 'returned' || event === 'handed-off');
  return last?.event === 'returned' ? last : undefined;
}

/** The count starts afresh when a person reopens the task or asks for changes, and once its work has landed. */
export function attemptsUsed(task: Task): number {
  const last = lastAttempt(task);
  if (!last || task.status === 'open') return 0;
  if (task.history.some(({ event, at }) => event === 'landed' && at > last.startedAt)) return 0;
  const returned = openReturn(task);
  if (returned?.reason === 'changes-requested' && returned.at > last.startedAt) return 0;
  return (last.number ?? 1) - (usesAttempt(last) ? 0 : 1);
}

/** Whether the `work` that began at `since` has given up starting the task. The next one tries again. */
export function cannotStart({ attempts = [], status }: Task, since: string): boolean {
  const failed = attempts
    .slice(-MOST_FAILED_STARTS)
    .filter(({ ending, startedAt }) => ending === 'failed-to-start' && startedAt >= since);
  return failed.length === MOST_FAILED_STARTS && status !== 'open';
}

/** Whether the next step is an agent's. Returned work that a person has approved since is the queue's again. */
export function needsAgent(task: Task): boolean {
  const { status, stage, history, isShipTask } = task;
  const isApproved = stage === 'returned' && history.at(-1)?.event === 'approved';
  return !(isFinished(task) || status === 'blocked' || isQueued(stage) || isApproved || isShipTask);
}

/** The tasks that `work` has given up on. Any other is tried again without a person. */
export function outOfAttempts(
  tasks: Task[],
  { agentRuns, supervisors }: { agentRuns: AgentRun[]; supervisors: Supervisor[] },
): string[] {
  const allowed = latestSupervisor(supervisors)?.attempts ?? Infinity;
  const isRunning = ({ id }: Task): boolean => agentRuns.some(({ taskId }) => taskId === id);
  return tasks
    .filter((task) => needsAgent(task) && attemptsUsed(task) >= allowed && !isRunning(task))
    .map(({ id }) => id);
}

/** Why the task's work is not in the queue, as far as its returns and attempts tell. */
export function setbackOf(task: Task): string | undefined {
  const [last, returned] = [lastAttempt(task), openReturn(task)];
  const back = returned && `was returned [${returned.reason}]: it ${returned.summary}`;
  const failed = last?.cause && last.ending !== 'handed-off' && `its agent ${last.cause}`;
  return [back && `it ${back}`, failed].filter(Boolean).join('; then ') || undefined;
}
