// The stored handoffs, and the state of the queue.
import { usage } from '../base/failure.js';
import { MINUTE } from '../base/text.js';
import { requestAddress } from '../github/address-rules.js';
import { latestHandoffId, type Stage, type TaskEvent } from './history.js';
import { FINDING } from './reviews.js';
import { flag, lax, laxTime, listOf, oneOf, optional, type RecordOf, record, text, texts, time } from './shape.js';
import type { Task } from './tasks.js';

const ENDED_KEPT = 100;
/** A branch that was shipped with no pull request is given up after this long, since nobody can be asked about it. */
const SHIPPED_FOLLOWED = 14 * 24 * 60 * MINUTE;

/** A commit that a handoff builds on, and that belongs to another branch's work. */
export interface Borrowed extends RecordOf<typeof BORROWED> {}
const BORROWED = { commit: text, branch: text, taskId: optional(text) };

const WAIT_KINDS = [
  'pushed',
  'unknown',
  'check-missing',
  'check-running',
  'parent',
  'ready',
  'refused',
  'queued',
  'busy',
  'approval',
  'merge-by-person',
  'blocked',
  'red-base',
  'closed',
  'stranger',
  'dequeued',
  'parent-stuck',
  'no-access',
  'held',
  'ended',
] as const;
export type WaitKind = (typeof WAIT_KINDS)[number];

/** What a pull request waits for, in plain words. From `dueAt` on it is on the person's list. */
export interface RequestWait extends RecordOf<typeof REQUEST_WAIT> {}
const REQUEST_WAIT = { kind: oneOf(WAIT_KINDS), text, since: time, dueAt: time };

/** How far a handoff's pull request has come. */
export interface PullRequest extends RecordOf<typeof PULL_REQUEST> {}
const PULL_REQUEST = {
  /** GitHub's id for it. */
  id: optional(text),
  /** The branch that we opened it against. In a stack that is the parent's. */
  base: optional(text),
  /** `land` merges it. One that `ship` opened is merged by people. */
  byLand: optional(flag),
  wait: optional(record(REQUEST_WAIT)),
  /** The merges of the base that were put on top of the handoff, oldest first, and the squashed commits they settled. */
  updates: optional(texts),
  absorbed: optional(texts),
  /** The tree on which the checks last passed. */
  passed: optional(text),
  /** The ids of the reviews for which it was returned. */
  reviews: optional(texts),
  /** The failed runs of checks that were not blamed on the author. */
  excused: optional(texts),
  hasQueue: optional(flag),
  /** Set before it is put in the merge queue. `removal` is the id of its last removal from there before that. */
  isQueued: optional(flag),
  removal: optional(text),
  /** A person has turned auto-merge on. */
  isArmed: optional(flag),
  /** We made it a draft, because the work was withdrawn. */
  isDrafted: optional(flag),
  /** The pull request has ended, or a later handoff has taken it over. */
  isOver: optional(flag),
};

/** A reviewed commit, and what goes with it. What has become of it is in its task's history. */
export interface StoredHandoff extends RecordOf<typeof HANDOFF> {}
export const HANDOFF = {
  id: text,
  /** Absent when a person handed it off. */
  agentId: lax(optional(text)),
  branch: text,
  commit: text,
  /** The branch that the pull request goes to, without a remote's name. Absent when the base was only a commit. */
  baseBranch: lax(optional(text)),
  title: text,
  story: lax(optional(text)),
  documented: listOf(record(FINDING)),
  /** The reviewers that passed it. */
  reviewedBy: optional(texts),
  /** Absent only where version 1 of the store kept an ended handoff that had no task. */
  taskId: lax(optional(text)),
  /** Of the commits that the base lacked: the task's own, newest first, and others'. Version 1 did not record `own`. */
  own: optional(texts),
  borrowed: lax(listOf(record(BORROWED))),
  /** Which of its commits passed through the guard, for a clone that did not see them made. */
  receipts: texts,
  /** The store holds a git bundle under this handoff's id. */
  hasBundle: lax(flag, false),
  createdAt: laxTime,
  /** The steps of shipping, each recorded once it is done. */
  pushedTo: lax(optional(text)),
  pullRequest: lax(optional(text)),
  shippedAt: lax(optional(time)),
  /** What the check printed at its latest return, and the file with all of it. `reason` is that return's. */
  evidence: optional(record({ reason: text, output: texts, log: optional(text) })),
  request: optional(record(PULL_REQUEST)),
  /** When it was found to have landed, or to be withdrawn or replaced. */
  endedAt: optional(time),
};

/** A task's latest handoff, with what the task's history says of it. */
export interface Handoff extends StoredHandoff {
  taskId: string;
  stage: Stage;
  /** When the handoff reached that stage. */
  since: string;
  /** Why `land` sent the handoff back, while its stage is `returned`. */
  returned?: TaskEvent;
  /** Why the handoff waits for a person, while its stage is `held`. */
  held?: string;
  /** How often the work has come back since an earlier handoff of it landed. */
  returns: number;
}

/** A commit that was withdrawn or replaced under version 1 of the store. Handoffs of that time may be built on it. */
export const DROPPED = { commit: text, branch: text, agentId: optional(text), at: time };

/** Why the queue cannot move, through no author's fault. */
export interface Stop extends RecordOf<typeof STOP> {}
export const STOP = {
  kind: oneOf(['red-base', 'no-verdict', 'cannot-push']),
  base: text,
  commit: text,
  summary: text,
  /** The file that holds the whole output, on the machine that ran `land`. */
  log: optional(text),
  at: time,
};

/** A `land` that is running. The process keeps renewing `until`, so a killed one expires. */
export interface Run extends RecordOf<typeof RUN> {}
export const RUN = { id: text, by: text, step: text, branches: texts, since: time, until: time };

/** Nothing for a handoff that was replaced or withdrawn, or whose command was killed before it had told the task. */
export function withStage(stored: StoredHandoff, task: Task | undefined): Handoff | undefined {
  if (!task?.stage || task.stage === 'working' || latestHandoffId(task.history) !== stored.id) return undefined;
  const { id: taskId, stage, history } = task;
  const reached = history.findLast(({ event }) => event === stage);
  const lately = history.slice(
    history.findLastIndex((one) => one.event === 'landed' && one.handoffId !== stored.id) + 1,
  );
  const returns = lately.filter(({ event }) => event === 'returned').length;
  const since = reached?.at ?? stored.createdAt;
  return {
    ...stored,
    taskId,
    stage,
    since,
    returns,
    ...(stage === 'returned' && { returned: reached }),
    ...(stage === 'held' && { held: reached?.summary }),
  };
}

export function latestHandoffs(stored: StoredHandoff[], tasks: Task[]): Handoff[] {
  const byId = new Map(tasks.map((task) => [task.id, task]));
  return stored.flatMap((one) => withStage(one, byId.get(one.taskId ?? '')) ?? []);
}

export function isWaiting({ stage }: Handoff): boolean {
  return stage === 'handed-off' || stage === 'held' || stage === 'returned';
}

/** Whether the handoff's commits are still expected in the base. */
export function isOnItsWay(handoff: Handoff, now: number): boolean {
  const { stage, pullRequest, since } = handoff;
  if (stage !== 'shipped') return isWaiting(handoff);
  return requestAddress(pullRequest) !== undefined || now - Date.parse(since) <= SHIPPED_FOLLOWED;
}

/** Whether GitHub is asked about the handoff's request. One that the first release opened is followed until its handoff ends. */
export function isFollowed({ pullRequest, request, endedAt }: StoredHandoff): boolean {
  return requestAddress(pullRequest) !== undefined && (request ? !request.isOver : !endedAt);
}

/** Whether the handoff's request cannot move without a person, or has not moved for too long. */
export function needsPerson(handoff: Handoff, now: number): boolean {
  const { stage, request } = handoff;
  const isCurrent = stage === 'shipped' || waitBeforeRequest(handoff) !== undefined;
  return isCurrent && Date.parse(request?.wait?.dueAt ?? '') <= now;
}

/** Why `land` could not give queued work its request. Work that is approved has left its request's other waits behind. */
export function waitBeforeRequest({ stage, request }: Handoff): RequestWait | undefined {
  const wait = stage === 'handed-off' ? request?.wait : undefined;
  return wait && ['stranger', 'busy', 'parent'].includes(wait.kind) ? wait : undefined;
}

/** Whether GitHub allows the merge, which is left to `land`. */
export function isReadyToMerge({ stage, request }: Handoff): boolean {
  return stage === 'shipped' && request?.wait?.kind === 'ready';
}

/** Whether the handoff's next step is `land`'s. */
export function waitsForLand(handoff: Handoff): boolean {
  return handoff.stage === 'handed-off' || isReadyToMerge(handoff);
}

/** Whether GitHub may, by its merge queue or auto-merge, merge work that has been returned, withdrawn, cancelled or replaced. */
export function mustLeaveQueue(stored: StoredHandoff, task: Task | undefined): boolean {
  if (!stored.request?.isQueued && !stored.request?.isArmed) return false;
  const stage = withStage(stored, task)?.stage;
  return stage !== 'shipped' && stage !== 'landed' && stage !== 'reverted';
}

export function withoutOldest(handoffs: StoredHandoff[]): StoredHandoff[] {
  const forgotten = new Set(handoffs.filter((one) => one.endedAt && !isFollowed(one)).slice(0, -ENDED_KEPT));
  return handoffs.filter((one) => !forgotten.has(one));
}

/** Two agents in different clones may choose the same name. */
export function isSameBranch(a: Pick<Handoff, 'branch' | 'agentId'>, b: typeof a): boolean {
  return a.branch === b.branch && a.agentId === b.agentId;
}

function fullName({ agentId = 'person', branch }: Handoff): string {
  return `${agentId}:${branch}`;
}

/** A name that is unique among waiting handoffs: the branch, or else `<agent>:<branch>`. No branch has a colon. */
export function nameAmong(handoffs: Handoff[], handoff: Handoff): string {
  const isShared = handoffs.some((one) => one.branch === handoff.branch && one.id !== handoff.id && isWaiting(one));
  return isShared ? fullName(handoff) : handoff.branch;
}

export function waitingNames(handoffs: Handoff[]): string {
  return handoffs.flatMap((one) => (isWaiting(one) ? `\`${nameAmong(handoffs, one)}\`` : [])).join(', ');
}

/** Prefers a waiting handoff to a finished one. */
export function handoffNamed(handoffs: Handoff[], name: string): Handoff {
  const found = handoffs.filter((one) => one.branch === name || fullName(one) === name);
  const [chosen = found.at(-1), other] = found.filter(isWaiting);
  if (other) throw usage(`several handoffs are of a branch \`${name}\``, `name one: ${waitingNames(found)}`);
  if (chosen) return chosen;
  const names = waitingNames(handoffs);
  throw usage(`\`${name}\` was not handed off`, names ? `these were: ${names}` : undefined);
}

/** The same text for as long as the same handoffs wait at the same stages. */
export function queueState(handoffs: Handoff[]): string {
  return JSON.stringify(handoffs.map(({ id, stage, since }) => [id, stage, since]));
}
