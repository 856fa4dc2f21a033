import type { RuleId } from '../answers/violation.js';
import { lax, laxOneOf, listOf, optional, type RecordOf, record, type Shape, text, texts, time } from './shape.js';

export type Door = 'hook' | 'cli' | 'guard' | 'mcp' | 'board' | 'library';

/** One decision or tool call. It never holds a token or the text of a message. */
export interface AuditEntry extends RecordOf<typeof AUDIT_ENTRY> {}
export const AUDIT_ENTRY = {
  at: time,
  /** An agent's id, or a kind of caller in brackets, such as `(person)`. */
  actor: text,
  door: lax(text as Shape<Door>),
  /** Such as `commit`, `push`, `claim`, or a tool's name. */
  action: text,
  outcome: laxOneOf(['allowed', 'refused', 'warned', 'failed']),
  /** What was acted on: the first paths, refs or ids. */
  subjects: lax(optional(texts)),
  violations: lax(optional(listOf(record({ rule: text as Shape<RuleId>, path: optional(text) })))),
};
