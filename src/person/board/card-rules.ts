// The board's cards: each task once, in the stage that its work has reached.
import type { LandingOverview } from '../../delivery/overview.js';
import { stackedOn, stackedText } from '../../delivery/waiting-rules.js';
import { type Handoff, isOnItsWay, isWaiting, nameAmong } from '../../records/handoffs.js';
import type { Stage } from '../../records/history.js';
import { isFinished, type Task, type TaskState, waitsOn } from '../../records/tasks.js';

const LANDED_KEPT = 20;

export interface WorkCard {
  key: string;
  stage: 'to-do' | Exclude<Stage, 'reverted'>;
  title: string;
  since: string;
  taskId?: string;
  agentId?: string;
  branch?: string;
  isBlocked?: boolean;
  /** The tasks that must come first. */
  waitingFor?: string[];
  /** While it can be withdrawn: `name` is what `handoff --withdraw` takes, and `warning` what is built on it. */
  handoff?: { id: string; name: string; warning?: string };
  /** The position in the queue, from 1, or else why it cannot land now. */
  place?: number;
  waits?: string;
  /** Why it came back, and how often it has. */
  returned?: { summary: string; times: number };
  pullRequest?: PullRequestState;
}

export interface PullRequestState {
  url: string;
  state: string;
}

/** What GitHub last said counts only while the work is shipped. At other stages the request waits for us. */
export function pullRequestOf({ pullRequest: url, request, stage }: Handoff): PullRequestState | undefined {
  const states: Partial<Record<Stage, string>> = {
    'handed-off': 'it waits for the queue',
    held: 'it waits for your approval',
    returned: 'it waits for its author',
    shipped: request?.wait?.text ?? 'it is open',
  };
  return url ? { url, state: states[stage] ?? 'merged' } : undefined;
}

function cardOf(task: Task, waitingFor: string[], handoff: Handoff | undefined, all: Handoff[]): WorkCard {
  const { id, title, status, assignee, branch, updatedAt } = task;
  const card = {
    key: id,
    taskId: id,
    title,
    agentId: assignee,
    branch,
    ...(status === 'blocked' && { isBlocked: true }),
  };
  // A task that outlives its landing is to be worked on again.
  const stage = handoff?.stage === 'landed' && !isFinished(task) ? undefined : handoff?.stage;
  if (!handoff || !stage || stage === 'reverted') {
    const isToDo = status === 'open' || stage === 'reverted';
    return { ...card, stage: isToDo ? 'to-do' : 'working', since: updatedAt, waitingFor };
  }
  const { since, returned, returns } = handoff;
  const above = isWaiting(handoff) ? stackedOn(handoff, all) : [];
  const warning = above.length > 0 ? stackedText(above) : undefined;
  return {
    ...card,
    stage,
    since,
    pullRequest: pullRequestOf(handoff),
    ...(isWaiting(handoff) && { handoff: { id: handoff.id, name: nameAmong(all, handoff), warning } }),
    ...(returned && { returned: { summary: returned.summary ?? '', times: returns } }),
  };
}

export function workCards(
  state: TaskState,
  handoffs: Handoff[],
  now: number,
  queue: Pick<LandingOverview['queue'][number], 'taskId' | 'waits'>[],
): WorkCard[] {
  const waits = waitsOn(state);
  const followed = handoffs.filter((one) => one.stage !== 'shipped' || isOnItsWay(one, now));
  const byTask = new Map(followed.map((one) => [one.taskId, one]));
  const cards = state.tasks
    .filter((task) => !isFinished(task) || (byTask.has(task.id) && task.stage !== 'reverted'))
    .map((task) => cardOf(task, waits(task), byTask.get(task.id), handoffs));
  const at = (...stages: WorkCard['stage'][]): WorkCard[] => cards.filter(({ stage }) => stages.includes(stage));
  const oldestFirst = (some: WorkCard[]): WorkCard[] => some.sort((a, b) => Date.parse(a.since) - Date.parse(b.since));
  const turns = new Map(queue.map(({ taskId, waits }, index) => [taskId, waits ? { waits } : { place: index + 1 }]));
  const queued = at('handed-off').map((card): WorkCard => ({ ...card, ...turns.get(card.key) }));
  const last = queued.length + queue.length;
  return [
    ...oldestFirst(queued).sort((a, b) => (a.place ?? last) - (b.place ?? last)),
    ...oldestFirst(at('held', 'returned', 'shipped')).reverse(),
    ...oldestFirst(at('landed')).reverse().slice(0, LANDED_KEPT),
    ...at('to-do', 'working'),
  ];
}
