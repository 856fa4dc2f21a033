import type { RuleId } from '../answers/violation.js';

export type Door = 'hook' | 'cli' | 'guard' | 'mcp' | 'library';

/** One decision or tool call. It never holds a token or the text of a message. */
export interface AuditEntry {
  at: string;
  /** An agent's id, or a kind of caller in brackets, such as `(person)`. */
  actor: string;
  door: Door;
  /** Such as `commit`, `push`, `claim`, or a tool's name. */
  action: string;
  outcome: 'allowed' | 'refused' | 'warned' | 'failed';
  /** What was acted on: the first paths, refs or ids. */
  subjects?: string[];
  violations?: { rule: RuleId; path?: string }[];
}
