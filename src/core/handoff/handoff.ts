import type { Finding } from '../review/finding.js';

/** A reviewed commit, waiting to be pushed. A branch has one at a time. */
export interface Handoff {
  id: string;
  /** Absent when a person handed it off. */
  agentId?: string;
  branch: string;
  commit: string;
  /** The branch that the pull request goes to, without a remote's name. Absent when the base was only a commit. */
  baseBranch?: string;
  title: string;
  story?: string;
  documented: Finding[];
  taskId?: string;
  /** Which of its commits passed through the guard, for a clone that did not see them made. */
  receipts: string[];
  /** The store holds a git bundle under this handoff's id. */
  hasBundle: boolean;
  createdAt: string;
  /** The steps of shipping, each recorded once it is done. */
  pushedTo?: string;
  pullRequest?: string;
  shippedAt?: string;
}

export interface HandoffState {
  handoffs: Handoff[];
}

const SHIPPED_KEPT = 100;

/** Puts it in the place of the branch's last one. */
export function withHandoff({ handoffs }: HandoffState, handoff: Handoff): HandoffState {
  const all = [...handoffs.filter(({ branch }) => branch !== handoff.branch), handoff];
  const forgotten = new Set(all.filter(({ shippedAt }) => shippedAt).slice(0, -SHIPPED_KEPT));
  return { handoffs: all.filter((one) => !forgotten.has(one)) };
}
