// What the store keeps about landing, besides the handoffs themselves.
import { oneOf, optional, type RecordOf, text, texts, time } from '../records/shape.js';

/** A commit that was withdrawn or replaced under version 1 of the store. Handoffs of that time may be built on it. */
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
