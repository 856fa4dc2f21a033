// Tasks and handoffs as version 1 stored them, and their upgrade. There a handoff held its own stage, and each had a
// "Ship…" task. Every step gives the same result when it is made again.
import { lastNumber } from './archive.js';
import { HANDOFF, type StoredHandoff } from './handoffs.js';
import { hasOpenHandoff, type Stage, type TaskEvent } from './history.js';
import { PRODUCT_SENDER } from './messages.js';
import { count, flag, optional, type RecordOf, record, text, time } from './shape.js';
import { isFinished, numberOf, TASK, type Task } from './tasks.js';

const RETURN = { at: time, reason: text, summary: text, unsent: optional(text) };
const OLD_TASK = { handedOff: optional(flag) };
const OLD_HANDOFF = {
  workTaskId: optional(text),
  landedAt: optional(time),
  returned: optional(record(RETURN)),
  returns: optional(count),
};
const { history: _history, ...TASK_FIELDS } = TASK;
const { borrowed: _borrowed, ...HANDOFF_FIELDS } = HANDOFF;

/** The shapes that an export of version 1 has in place of today's. */
export const OLD_SHAPES = {
  tasks: record({ ...TASK_FIELDS, ...OLD_TASK }),
  handoffs: record({ ...HANDOFF_FIELDS, ...OLD_HANDOFF }),
};

type OldTask = Task & RecordOf<typeof OLD_TASK>;
type OldHandoff = StoredHandoff & RecordOf<typeof OLD_HANDOFF>;

export interface WorkRecords {
  tasks: Task[];
  handoffs: StoredHandoff[];
}

export const isOldTask = ({ history }: Task): boolean => history === undefined;
export const isOldHandoff = ({ borrowed }: StoredHandoff): boolean => borrowed === undefined;

/** A task by itself, as in the archive. */
export function upgradedTask(task: OldTask): Task {
  if (!isOldTask(task)) return task;
  const { handedOff: _, ...rest } = task;
  const isShipTask =
    /^Ship .+ at [0-9a-f]{12}$/.test(task.title) && / is reviewed and ready at commit /.test(task.description);
  if (isShipTask) return { ...rest, history: [], isShipTask, status: isFinished(task) ? task.status : 'done' };
  // When and where it was started was not stored.
  return { ...rest, history: [], ...(task.branch && !isFinished(task) && { stage: 'working' }) };
}

function eventsOf(handoff: OldHandoff): TaskEvent[] {
  const { id: handoffId, agentId: by = '(person)', branch, commit, createdAt, shippedAt, landedAt, returned } = handoff;
  // Of the earlier returns, only their number was kept.
  const earlier = Math.max(0, (handoff.returns ?? 0) - (returned ? 1 : 0));
  const events: (TaskEvent | undefined | '')[] = [
    ...Array.from({ length: Math.min(earlier, 100) }, (): TaskEvent => ({ at: createdAt, event: 'returned' })),
    { at: createdAt, event: 'handed-off', by, branch, commit, handoffId },
    returned && { at: returned.at, event: 'returned', handoffId, reason: returned.reason, summary: returned.summary },
    shippedAt && { at: shippedAt, event: 'shipped', handoffId },
    landedAt && { at: landedAt, event: 'landed', handoffId },
  ];
  return events.flatMap((event) => event || []);
}

function withHandoff(task: Task, handoff: OldHandoff): Task {
  const { branch, agentId, returned } = handoff;
  const history = [...task.history, ...eventsOf(handoff)];
  const unsent = returned?.unsent && agentId && { to: agentId, text: returned.unsent, priority: 'high' as const };
  return { ...task, branch, history, stage: history.at(-1)?.event as Stage, ...(unsent && { unsent }) };
}

function taskFor({ title, agentId, createdAt }: OldHandoff, number: number): Task {
  return {
    id: `T${number}`,
    title,
    description: '',
    status: 'in_progress',
    ...(agentId && { assignee: agentId }),
    dependencies: [],
    history: [],
    createdBy: agentId ?? PRODUCT_SENDER,
    createdAt,
    updatedAt: createdAt,
  };
}

/** Each handoff's stage goes to its work's task. One that has not landed and has no task gets one. */
function upgradedTasks(old: OldTask[], handoffs: OldHandoff[], archive: Task[]): Task[] {
  const tasks = new Map(old.map((task) => [task.id, upgradedTask(task)]));
  const known = new Set([...tasks.values()].flatMap(({ history }) => history.map(({ handoffId }) => handoffId)));
  let number = lastNumber(old);
  for (const handoff of handoffs.filter((one) => isOldHandoff(one) && !known.has(one.id))) {
    const [own, shipping] = [tasks.get(handoff.workTaskId ?? ''), tasks.get(handoff.taskId ?? '')];
    // Cancelling either task withdrew a handoff that waited.
    const isCancelled = [own, shipping].some((one) => one?.status === 'cancelled');
    if (handoff.landedAt ? !own : isCancelled && !handoff.shippedAt) continue;
    const task = own && !hasOpenHandoff(own.stage) ? own : taskFor(handoff, ++number);
    tasks.set(task.id, withHandoff(task, handoff));
  }
  const shipTasks = [...archive.filter(({ id }) => !tasks.has(id)).map(upgradedTask), ...tasks.values()].filter(
    ({ isShipTask }) => isShipTask,
  );
  const newest = shipTasks.at(-1);
  if (newest && !shipTasks.some((one) => one.shipTasks))
    tasks.set(newest.id, { ...newest, shipTasks: shipTasks.length });
  return [...tasks.values()].sort((a, b) => numberOf(a.id) - numberOf(b.id));
}

function upgradedHandoff(handoff: OldHandoff, tasks: Task[]): StoredHandoff {
  if (!isOldHandoff(handoff)) return handoff;
  const { taskId: _, workTaskId, landedAt, returned: _returned, returns: _returns, ...rest } = handoff;
  const task = tasks.find(({ history }) => history.some(({ handoffId }) => handoffId === handoff.id));
  const [taskId, endedAt] = [task?.id ?? workTaskId, landedAt ?? (task ? undefined : handoff.createdAt)];
  return { ...rest, borrowed: [], ...(taskId && { taskId }), ...(endedAt && { endedAt }) };
}

/** `archive` holds the archived tasks, of which only the "Ship…" tasks are counted. */
export function upgradedWork({ tasks: old, handoffs }: WorkRecords, archive: Task[] = []): WorkRecords {
  if (!old.some(isOldTask) && !handoffs.some(isOldHandoff)) return { tasks: old, handoffs };
  const tasks = upgradedTasks(old, handoffs, archive);
  return { tasks, handoffs: handoffs.map((one) => upgradedHandoff(one, tasks)) };
}
