// What the store keeps of the things that wait for a person. Halts, blocked tasks and claims have their own records.
import { PRIORITIES } from './messages.js';
import { count, flag, listOf, oneOf, optional, type RecordOf, text, texts, time } from './shape.js';

/** A message to the person that is still open. */
export interface Request extends RecordOf<typeof REQUEST> {}
export const REQUEST = {
  /** The message's id. */
  id: text,
  threadId: text,
  /** An agent's id, or `(unidentified)`. */
  senderId: text,
  /** The start of the message. */
  preview: text,
  /** The protected paths that it names and that `allow` could open, less those allowed since. */
  paths: texts,
  /** The message asks nothing, so reading it is enough. */
  untilRead: optional(flag),
  /** The message shows no sign of a question, so it gives way to those that do. */
  isNote: optional(flag),
  /** Only if it is above `normal`. */
  priority: optional(oneOf(PRIORITIES)),
  /** The message also asks something that allowing its paths does not answer. */
  asksMore: optional(flag),
  /** The person has replied, and only the paths are left to decide. */
  isAnswered: optional(flag),
  at: time,
};

/** Commits that an agent tried to pass on, and that did not go through the guard. */
export interface Approval extends RecordOf<typeof APPROVAL> {}
export const APPROVAL = {
  id: text,
  agentId: text,
  branch: text,
  /** Newest first. */
  commits: texts,
  at: time,
};

/** Claims, by their sequence numbers, that outlived their `run` because files under them are uncommitted. */
export interface KeptClaims extends RecordOf<typeof KEPT_CLAIMS> {}
export const KEPT_CLAIMS = { agentId: text, sequences: listOf(count), worktree: text, at: time };

/** An item for which `notify.command` has been started. */
export interface Notified extends RecordOf<typeof NOTIFIED> {}
export const NOTIFIED = { id: text, at: time };
