import { usage } from '../answers/failure.js';
import { RETURN } from '../land/records.js';
import {
  count,
  flag,
  lax,
  laxTime,
  listOf,
  optional,
  type RecordOf,
  record,
  text,
  texts,
  time,
} from '../records/shape.js';
import { FINDING } from '../review/finding.js';

/** A reviewed commit, waiting to be pushed. An author's branch has one at a time. */
export interface Handoff extends RecordOf<typeof HANDOFF> {}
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
  taskId: lax(optional(text)),
  /** The task that the work was done for. `taskId` is the task of shipping it. */
  workTaskId: optional(text),
  /** Which of its commits passed through the guard, for a clone that did not see them made. */
  receipts: texts,
  /** The store holds a git bundle under this handoff's id. */
  hasBundle: lax(flag, false),
  createdAt: laxTime,
  /** The steps of shipping, each recorded once it is done. */
  pushedTo: lax(optional(text)),
  pullRequest: lax(optional(text)),
  shippedAt: lax(optional(time)),
  /** When its change was first seen in the base. */
  landedAt: optional(time),
  /** Why `land` sent it back. Handing it off again ends that. */
  returned: optional(record(RETURN)),
  /** How often the branch has come back, its earlier handoffs included. */
  returns: optional(count),
};

export interface HandoffState {
  handoffs: Handoff[];
}

const SHIPPED_KEPT = 100;

export function isWaiting({ shippedAt, landedAt }: Handoff): boolean {
  return !shippedAt && !landedAt;
}

/** Two agents in different clones may choose the same name. */
export function isSameBranch(a: Pick<Handoff, 'branch' | 'agentId'>, b: typeof a): boolean {
  return a.branch === b.branch && a.agentId === b.agentId;
}

/** Puts it in the place of the branch's last one, and of another author's that it `replaces`. */
export function withHandoff({ handoffs }: HandoffState, handoff: Handoff, replaces?: string): HandoffState {
  const all = [...handoffs.filter((one) => !isSameBranch(one, handoff) && one.id !== replaces), handoff];
  const forgotten = new Set(all.filter((one) => !isWaiting(one)).slice(0, -SHIPPED_KEPT));
  return { handoffs: all.filter((one) => !forgotten.has(one)) };
}

function fullName({ agentId = 'person', branch }: Handoff): string {
  return `${agentId}:${branch}`;
}

/** The name that tells it from the others that wait: its branch, or else `<agent>:<branch>`. No branch has a colon. */
export function nameAmong(handoffs: Handoff[], handoff: Handoff): string {
  const isShared = handoffs.some((one) => one.branch === handoff.branch && one.id !== handoff.id && isWaiting(one));
  return isShared ? fullName(handoff) : handoff.branch;
}

export function waitingNames(handoffs: Handoff[]): string {
  return handoffs.flatMap((one) => (isWaiting(one) ? `\`${nameAmong(handoffs, one)}\`` : [])).join(', ');
}

/** One that waits is meant before one that is finished. */
export function handoffNamed(handoffs: Handoff[], name: string): Handoff {
  const found = handoffs.filter((one) => one.branch === name || fullName(one) === name);
  const [chosen = found.at(-1), other] = found.filter(isWaiting);
  if (other) throw usage(`several handoffs are of a branch \`${name}\``, `name one: ${waitingNames(found)}`);
  if (chosen) return chosen;
  const names = waitingNames(handoffs);
  throw usage(`\`${name}\` was not handed off`, names ? `these were: ${names}` : undefined);
}
