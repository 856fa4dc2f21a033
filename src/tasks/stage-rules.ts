// The one place that changes a task's stage.

import { hasOpenHandoff, landingsOf, latestHandoffId, type Stage, type TaskEvent } from '../records/history.js';
import type { Task } from '../records/tasks.js';
import { revertConsequences } from './revert-rules.js';

type Moves = Partial<Record<Stage | 'none', Stage | 'none'>>;

const from = (stages: (keyof Moves)[], to: Stage | 'none'): Moves => Object.fromEntries(stages.map((one) => [one, to]));
const staying = (stages: Stage[]): Moves => Object.fromEntries(stages.map((one) => [one, one]));

/** For each event, the stage that follows each stage in which it can happen. */
const MOVES: Record<TaskEvent['event'], Moves> = {
  started: from(['none', 'working', 'returned', 'shipped', 'landed', 'reverted'], 'working'),
  attempted: staying(['working']),
  'handed-off': from(['working', 'handed-off', 'held', 'returned', 'shipped', 'landed'], 'handed-off'),
  withdrawn: from(['handed-off', 'held', 'returned', 'shipped'], 'working'),
  returned: from(['handed-off', 'held', 'returned', 'shipped'], 'returned'),
  flaked: staying(['handed-off', 'held', 'returned', 'shipped']),
  held: from(['handed-off', 'returned', 'shipped'], 'held'),
  approved: { ...staying(['working', 'handed-off', 'returned', 'shipped']), held: 'handed-off' },
  shipped: from(['handed-off', 'held', 'returned'], 'shipped'),
  // The base has the last word: what it holds has landed, even if it was withdrawn.
  landed: from(['none', 'working', 'handed-off', 'held', 'returned', 'shipped', 'reverted'], 'landed'),
  rewritten: { landed: 'landed' },
  reverted: { landed: 'reverted' },
  cancelled: from(['none', 'working', 'handed-off', 'held', 'returned', 'shipped'], 'none'),
  closed: from(['working', 'returned'], 'none'),
};

/** A landing and a revert are each recorded once. */
function isRepeated({ history, stage }: Task, { event, handoffId, reason, commit, by, summary }: TaskEvent): boolean {
  const landing = landingsOf(history).find((one) => one.handoffId === handoffId);
  if (event === 'landed') return landing !== undefined && !landing.reverted;
  if (event === 'reverted') return !landing || landing.reverted !== undefined;
  if (event === 'rewritten') return landing?.commit === commit;
  // Going back to the branch is news only if the work had stopped.
  if (event === 'started') return !commit && stage !== undefined && stage !== 'returned';
  if (event === 'handed-off') return history.some((one) => one.handoffId === handoffId);
  const last = history.findLast((one) => one.reason);
  // A person may add to what they said.
  const isSame = last?.reason === reason && (by !== '(person)' || last?.summary === summary);
  return event === 'returned' && stage === 'returned' && isSame;
}

/** What the event changes besides the stage. */
function consequences({ status }: Task, { event, branch, commit, summary }: TaskEvent): Partial<Task> {
  switch (event) {
    case 'started':
      return commit ? { branch, startedFrom: commit, landedCommit: undefined } : {};
    case 'handed-off':
      return { branch, landedCommit: undefined, status: status === 'blocked' ? status : 'in_progress' };
    case 'landed':
      return { status: 'done', landedCommit: commit };
    case 'rewritten':
      return { landedCommit: commit };
    case 'reverted':
      // A person decides whether it is redone. If it was reopened, somebody has decided already.
      return { landedCommit: undefined, ...(status === 'done' && { status: 'blocked', note: summary }) };
    default:
      return {};
  }
}

/** The task after an event. Gives nothing if the event cannot happen now, or has been recorded already. */
export function afterEvent(task: Task, event: TaskEvent): Task | undefined {
  if (isRepeated(task, event)) return undefined;
  const recorded = { ...task, history: [...task.history, event], updatedAt: event.at };
  const isAboutEarlierHandoff =
    event.event !== 'handed-off' && event.handoffId !== undefined && event.handoffId !== latestHandoffId(task.history);
  const isKnown = task.history.some(({ handoffId }) => handoffId === event.handoffId);
  if (isAboutEarlierHandoff)
    return isKnown && ['landed', 'rewritten', 'reverted'].includes(event.event) ? recorded : undefined;
  // A person's no to an approval, for work that was not handed off, leaves the work where it is.
  if (event.event === 'returned' && !event.handoffId && !hasOpenHandoff(task.stage)) return recorded;
  const next = MOVES[event.event][task.stage ?? 'none'];
  if (!next) return undefined;
  const changed = {
    ...recorded,
    ...consequences(task, event),
    ...revertConsequences(task, event),
    stage: next === 'none' ? undefined : next,
  };
  return Object.fromEntries(Object.entries(changed).filter(([, value]) => value !== undefined)) as unknown as Task;
}

/** Too late to take back: the push may have reached the remote. */
export function isBeingPushed({ pushing }: Task, now: number): boolean {
  return pushing !== undefined && Date.parse(pushing.until) > now;
}
