import { flag, lax, laxTime, listOf, optional, type RecordOf, record, text, texts, time } from '../records/shape.js';
import { FINDING } from '../review/finding.js';

/** A reviewed commit, waiting to be pushed. A branch has one at a time. */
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
};

export interface HandoffState {
  handoffs: Handoff[];
}

const SHIPPED_KEPT = 100;

export function isWaiting({ shippedAt, landedAt }: Handoff): boolean {
  return !shippedAt && !landedAt;
}

/** Puts it in the place of the branch's last one. */
export function withHandoff({ handoffs }: HandoffState, handoff: Handoff): HandoffState {
  const all = [...handoffs.filter(({ branch }) => branch !== handoff.branch), handoff];
  const forgotten = new Set(all.filter((one) => !isWaiting(one)).slice(0, -SHIPPED_KEPT));
  return { handoffs: all.filter((one) => !forgotten.has(one)) };
}
