// Each piece of work once, in the stage that it has reached: a handoff if there is one, and otherwise its task.
import { type Handoff, isWaiting, nameAmong } from '../handoff/handoff.js';
import { isFinished, type TaskState, waitsOn } from '../teamwork/tasks.js';
import { isOnItsWay, type Stage, stageOf } from '../work/stage.js';

export interface WorkCard {
  key: string;
  stage: 'to-do' | Stage;
  title: string;
  since: string;
  taskId?: string;
  agentId?: string;
  branch?: string;
  isBlocked?: boolean;
  /** The tasks that must come first. */
  waitingFor?: string[];
  /** What `handoff --withdraw` takes, while it can be withdrawn. */
  handoff?: string;
  /** Its place in the queue, from 1. */
  place?: number;
  /** Why it came back, and how often it has. */
  returned?: { summary: string; times: number };
  pullRequest?: string;
}

const LANDED_KEPT = 20;

function handoffCards(handoffs: Handoff[], now: number): WorkCard[] {
  const cards = handoffs
    .filter((one) => one.landedAt || isOnItsWay(one, now))
    .map((one): WorkCard => {
      const { id, title, workTaskId, agentId, branch, pullRequest, returned, returns = 1 } = one;
      const stage = stageOf(one);
      return {
        key: id,
        stage,
        title,
        since: one.landedAt ?? one.shippedAt ?? returned?.at ?? one.createdAt,
        taskId: workTaskId,
        agentId,
        branch,
        pullRequest,
        ...(isWaiting(one) && { handoff: nameAmong(handoffs, one) }),
        ...(returned && stage === 'returned' && { returned: { summary: returned.summary, times: returns } }),
      };
    })
    .sort((a, b) => Date.parse(a.since) - Date.parse(b.since));
  const at = (...stages: Stage[]): WorkCard[] => cards.filter(({ stage }) => stages.some((one) => one === stage));
  return [
    ...at('handed-off').map((card, index) => ({ ...card, place: index + 1 })),
    ...at('returned', 'shipped').reverse(),
    ...at('landed').reverse().slice(0, LANDED_KEPT),
  ];
}

export function workCards(state: TaskState, handoffs: Handoff[], now: number): WorkCard[] {
  const waits = waitsOn(state);
  const handed = handoffCards(handoffs, now);
  const blocked = new Set(state.tasks.filter(({ status }) => status === 'blocked').map(({ id }) => id));
  // The task of shipping a handoff is the same work as the handoff. A task that outlives its landing is being worked on again.
  const shown = new Set([
    ...handoffs.map(({ taskId }) => taskId),
    ...handed.filter(({ stage }) => stage !== 'landed').map(({ taskId }) => taskId),
  ]);
  const tasks = state.tasks
    .filter((task) => !isFinished(task) && !shown.has(task.id))
    .map(
      (task): WorkCard => ({
        key: task.id,
        stage: task.status === 'open' ? 'to-do' : 'working',
        title: task.title,
        since: task.updatedAt,
        taskId: task.id,
        agentId: task.assignee,
        branch: task.branch,
        waitingFor: waits(task),
      }),
    );
  return [...handed, ...tasks].map((card) => (blocked.has(card.taskId ?? '') ? { ...card, isBlocked: true } : card));
}
