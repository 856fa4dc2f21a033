// Lists and changes the agents of the team.
import { randomBytes } from 'node:crypto';
import { closest } from 'fastest-levenshtein';
import { entry } from '../base/collections.js';
import { badValue } from '../base/failure.js';
import { checkLimit } from '../base/limits.js';
import { patternFault, tidyPath } from '../base/paths.js';
import type { Outcome } from '../base/refusal.js';
import { checkText, MINUTE, quoted, timestamp } from '../base/text.js';
import { requireGit } from '../git/repository.js';
import { writeBinding } from '../git/worktrees.js';
import { type Agent, composeAgent, type Policy, team } from '../policy/policy-rules.js';
import { type AgentRecord, checkAgentId, type Registry } from '../records/team.js';
import { listTeam } from './caller.js';
import { hashToken } from './identity-rules.js';
import { departureOf } from './liveness-rules.js';
import type { Workspace } from './workspace.js';

export const INACTIVE_MINUTES = 5;

interface AgentFields {
  role?: string;
  domains?: string[];
  capabilities?: string[];
}

export interface AgentStatus extends Agent {
  lastSeen: string | null;
  /** Heard from within the time asked about, and not in a run that has ended since. */
  active: boolean;
}

export function newToken(): string {
  return randomBytes(16).toString('hex');
}

/** Throws a usage failure, with the nearest name, when there is no such agent. */
export function findAgent(agents: Agent[], id: string, argument = 'id'): Agent {
  const found = agents.find((agent) => agent.id === id);
  if (found) return found;
  const ids = agents.map((agent) => agent.id);
  const nearest = ids.length > 0 ? `; the nearest is \`${closest(id.slice(0, 64), ids)}\`` : '';
  throw badValue(argument, `there is no agent ${quoted(id)}${nearest}`, 'see them all: `comunicate list-agents`');
}

/** Checks the domains, and returns them in the form in which they are stored. */
export function checkedDomains(domains: string[]): string[] {
  for (const domain of domains) {
    checkText('domains', domain, 'pathBytes');
    const fault = patternFault(domain);
    if (fault) throw badValue('domains', `the domain \`${domain}\` cannot be used: ${fault}`);
  }
  checkText('domains', JSON.stringify(domains), 'textBytes');
  return domains.map((domain) => tidyPath(domain.trim()));
}

function checkedFields(policy: Policy, { role: typed, domains, capabilities }: AgentFields): AgentFields {
  const role = typed?.toLowerCase();
  if (role !== undefined && !entry(policy.roles, role)) {
    throw badValue('role', `there is no role \`${typed}\`; there are ${Object.keys(policy.roles).join(', ')}`);
  }
  const tidy = domains && checkedDomains(domains);
  checkText('capabilities', JSON.stringify([domains, capabilities]), 'textBytes');
  return { ...(role && { role }), ...(tidy && { domains: tidy }), ...(capabilities && { capabilities }) };
}

/** The registry with one agent's record changed. An agent that only the config declares gets its record here. */
export function withRecord(
  policy: Policy,
  registry: Registry,
  id: string,
  now: number,
  change: (record: AgentRecord) => AgentRecord,
): Registry {
  const declared = entry(policy.agents, id) ? true : undefined;
  const kept = registry.agents.find((record) => record.id === id && (declared || !record.declared));
  const record = change(kept ?? { id, domains: [], capabilities: [], declared, createdAt: timestamp(now) });
  return { ...registry, agents: [...registry.agents.filter((other) => other.id !== id), record] };
}

/** `check` throws if the change must not be made. */
function changeAgent(
  { policy, store }: Workspace,
  id: string,
  fields: Partial<AgentRecord>,
  check: (agents: Agent[], record?: AgentRecord) => unknown,
): Promise<Agent> {
  return store.agents.update((registry, now) => {
    const recordIn = ({ agents }: Registry): AgentRecord | undefined => agents.find((record) => record.id === id);
    check(team(policy, registry), recordIn(registry));
    const state = withRecord(policy, registry, id, now, (record) => ({ ...record, ...fields }));
    checkLimit('agents', team(policy, state).length, 'the number of agents');
    return { state, result: composeAgent(policy, id, recordIn(state)) };
  });
}

/** Also gives its first token to an agent that the config declares. */
export async function createAgent(
  workspace: Workspace,
  id: string,
  fields: AgentFields,
): Promise<Outcome<Agent & { token: string }>> {
  checkAgentId(id);
  const token = newToken();
  const given = { ...checkedFields(workspace.policy, fields), tokenHash: hashToken(token) };
  const agent = await changeAgent(workspace, id, given, (agents, record) => {
    if (!record?.tokenHash || !agents.some((other) => other.id === id)) return;
    const help = `change it with \`comunicate update-agent ${id}\`, or get a new token with \`comunicate rotate-token ${id}\``;
    throw badValue('id', `the agent \`${id}\` exists already`, help);
  });
  return { ok: true, ...agent, token };
}

/** For the agents that `work` makes. They get no lasting token. */
export async function addAgent(workspace: Workspace, id: string, fields: Partial<AgentRecord>): Promise<void> {
  await changeAgent(workspace, id, fields, () => {});
}

/** Each field that is given replaces the one in the store. What the config declares stays. */
export async function updateAgent(workspace: Workspace, id: string, fields: AgentFields): Promise<Outcome<Agent>> {
  const given = checkedFields(workspace.policy, fields);
  return { ok: true, ...(await changeAgent(workspace, id, given, (agents) => findAgent(agents, id))) };
}

export async function rotateToken(workspace: Workspace, id: string): Promise<Outcome<{ id: string; token: string }>> {
  const token = newToken();
  await changeAgent(workspace, id, { tokenHash: hashToken(token) }, (agents) => findAgent(agents, id));
  return { ok: true, id, token };
}

export async function rotateAdminToken(workspace: Workspace): Promise<Outcome<{ adminToken: string }>> {
  const adminToken = newToken();
  return workspace.store.agents.update((registry) => ({
    state: { ...registry, adminTokenHash: hashToken(adminToken) },
    result: { ok: true, adminToken },
  }));
}

/** With no id, ends the binding. */
export async function bindWorktree(
  workspace: Workspace,
  id?: string,
): Promise<Outcome<{ agentId: string | null; worktree: string }>> {
  const { repository } = workspace;
  requireGit(repository);
  if (id !== undefined) findAgent(await listTeam(workspace), id, 'agentId');
  writeBinding(repository.gitDir, id);
  return { ok: true, agentId: id ?? null, worktree: repository.root };
}

export async function listAgents(workspace: Workspace, minutes = INACTIVE_MINUTES): Promise<AgentStatus[]> {
  const agents = await listTeam(workspace);
  const lastSeenOf = await workspace.store.presence.read();
  const now = await workspace.store.now();
  const records = new Map((await workspace.store.agents.read()).agents.map((record) => [record.id, record]));
  return agents.map((agent) => {
    const lastSeen = lastSeenOf(agent.id) ?? null;
    const isRecent = lastSeen !== null && Date.parse(lastSeen) >= now - minutes * MINUTE;
    return { ...agent, lastSeen, active: isRecent && !departureOf(records.get(agent.id), lastSeen, now) };
  });
}

/** Domains by agent, from values such as `api=src/api,src/models`. An agent that is named twice gets both lists. */
export function parseAgentFlags(values: string[]): Record<string, string[]> {
  const agents = new Map<string, string[]>();
  for (const value of values) {
    const [, id, paths = ''] = /^\s*([^=\s]+)\s*=(.*)$/s.exec(value) ?? [];
    if (!id) throw badValue('agents', `${quoted(value)} is not <id>=<path>[,<path>]`, 'write it as in `api=src/api`');
    // A comma in `{ts,js}` is the glob's.
    const domains = paths.split(/,(?![^{]*})/).filter((one) => one.trim() !== '');
    agents.set(id, [...(agents.get(id) ?? []), ...domains]);
  }
  return Object.fromEntries(agents);
}
