// The stored agents, and the log of what they did.
import { badValue } from '../base/failure.js';
import type { RuleId } from '../base/refusal.js';
import {
  flag,
  lax,
  laxOneOf,
  laxTime,
  listOf,
  optional,
  type RecordOf,
  record,
  type Shape,
  strictly,
  text,
  texts,
  time,
} from './shape.js';

export const AGENT_ID = /^[a-z0-9][a-z0-9-]{0,63}$/;
export const AGENT_ID_RULE = 'use lowercase letters, digits and `-`, at most 64, starting with a letter or digit';
export const agentId = strictly(text, (id) => AGENT_ID.test(id), AGENT_ID_RULE);

/** What the store keeps of an agent. */
export interface AgentRecord extends RecordOf<typeof AGENT_RECORD> {}
export const AGENT_RECORD = {
  id: agentId,
  role: optional(text),
  domains: texts,
  capabilities: texts,
  tokenHash: optional(text),
  /** Tokens of `comunicate run`. Each is a lease that its run renews, so it ends even if the run is killed. */
  runTokens: optional(listOf(record({ hash: text, expiresAt: time, runId: optional(text) }))),
  /** When a run last gave its token back. */
  runEndedAt: optional(time),
  /** The config declares this agent, and it ends when the config no longer does. */
  declared: lax(optional(flag)),
  /** `work` made this agent. While it holds a task that names no paths, its domain is the project. */
  isWorker: optional(flag),
  createdAt: laxTime,
};

export interface Registry {
  adminTokenHash?: string;
  agents: AgentRecord[];
}

export type Door = 'hook' | 'cli' | 'guard' | 'mcp' | 'board' | 'library';

/** How many subjects, and how many violations, an entry keeps. */
export const ITEMS_LOGGED = 20;

/** A decision or tool call. An entry never holds a token or the text of a message. */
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

export function checkAgentId(id: string): void {
  if (!AGENT_ID.test(id)) throw badValue('id', `\`${id}\` is no valid agent id: ${AGENT_ID_RULE}`);
}
