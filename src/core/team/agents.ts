import { badValue } from '../answers/failure.js';
import type { Policy, Role } from '../policy/policy.js';
import {
  flag,
  lax,
  laxTime,
  listOf,
  optional,
  type RecordOf,
  record,
  strictly,
  text,
  texts,
  time,
} from '../records/shape.js';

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
  runTokens: optional(listOf(record({ hash: text, expiresAt: time }))),
  /** The config declares this agent, and it ends when the config no longer does. */
  declared: lax(optional(flag)),
  createdAt: laxTime,
};

export interface Registry {
  adminTokenHash?: string;
  agents: AgentRecord[];
}

/** An agent as the rules see it: its record and the config's entry together, with its role's domains. */
export interface Agent {
  id: string;
  role: string;
  domains: string[];
  capabilities: string[];
}

export function checkAgentId(id: string): void {
  if (!AGENT_ID.test(id)) throw badValue('id', `\`${id}\` is no valid agent id: ${AGENT_ID_RULE}`);
}

/** Own keys only: `constructor` is a valid id. */
export function entry<T>(table: Record<string, T>, key: string): T | undefined {
  return Object.hasOwn(table, key) ? table[key] : undefined;
}

/** A role that the config has since dropped gives no rights. */
export function roleOf(policy: Policy, role: string): Role {
  return entry(policy.roles, role) ?? { domains: [], grant: [], block: [], tools: [] };
}

export function composeAgent(policy: Policy, id: string, record?: AgentRecord): Agent {
  const declared = entry(policy.agents, id);
  const role = record?.role ?? declared?.role ?? (entry(policy.roles, id) ? id : 'dev');
  return {
    id,
    role,
    domains: [...new Set([...roleOf(policy, role).domains, ...(declared?.domains ?? []), ...(record?.domains ?? [])])],
    capabilities: [...new Set([...(declared?.capabilities ?? []), ...(record?.capabilities ?? [])])],
  };
}

/** Every agent, by id. */
export function team(policy: Policy, registry: Registry): Agent[] {
  const records = new Map(registry.agents.map((record) => [record.id, record]));
  const created = registry.agents.filter((record) => !record.declared).map((record) => record.id);
  return [...new Set([...Object.keys(policy.agents), ...created])]
    .sort()
    .map((id) => composeAgent(policy, id, records.get(id)));
}
