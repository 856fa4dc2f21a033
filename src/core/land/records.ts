// What the store keeps about landing, besides the handoffs themselves.
import { oneOf, optional, type RecordOf, text, texts, time } from '../records/shape.js';

/** Why a handoff went back to its author. */
export const RETURN = {
  at: time,
  /** A rule id. */
  reason: text,
  /** One line, such as "it conflicts with `paging` in src/a.ts". */
  summary: text,
  /** The message to the author, until it is sent. */
  unsent: optional(text),
};

/** A commit that was handed off, and then withdrawn or replaced before it landed. Others may have built on it. */
export interface Dropped extends RecordOf<typeof DROPPED> {}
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

/** A `land` that is at work. It renews `until` while it lives, so one that was killed drops out. */
export interface Run extends RecordOf<typeof RUN> {}
export const RUN = { id: text, by: text, step: text, branches: texts, since: time, until: time };
