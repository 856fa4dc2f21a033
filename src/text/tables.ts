import type { AgentStatus } from '../app/team/roster.js';
import { duration, lastSeenText } from '../core/answers/duration.js';
import type { Claim } from '../core/claims/claim-index.js';
import type { AuditEntry } from '../core/records/audit.js';
import type { Agent } from '../core/team/agents.js';
import { safe, table } from './terminal.js';

export function agentText({ id, role, domains }: Agent): string {
  return safe(`\`${id}\` (role ${role}; ${domains.length > 0 ? `domains ${domains.join(', ')}` : 'no domain'})`);
}

export function agentsTable(agents: AgentStatus[], now: number): string {
  return table(
    ['AGENT', 'ROLE', 'HEALTH', 'DOMAINS'],
    agents.map(({ id, role, domains, lastSeen, active }) => [
      id,
      role,
      `${active ? 'active' : 'inactive'}, ${lastSeenText(lastSeen ?? undefined, now)}`,
      domains.join(', '),
    ]),
  );
}

export function claimsTable(claims: Claim[], now: number): string {
  return table(
    ['PATH', 'AGENT', 'LEFT', 'REASON'],
    claims.map(({ path, agentId, expiresAt, reason }) => [
      path,
      agentId,
      duration(Date.parse(expiresAt) - now),
      reason,
    ]),
  );
}

const SUBJECTS_SHOWN = 3;

export function auditTable(entries: AuditEntry[]): string {
  const detail = ({ violations, subjects = [] }: AuditEntry): string => {
    const items = violations?.map(({ rule, path }) => `${path ? `${path} ` : ''}[${rule}]`) ?? subjects;
    return items.slice(0, SUBJECTS_SHOWN).join(', ') + (items.length > SUBJECTS_SHOWN ? ', …' : '');
  };
  return table(
    ['TIME', 'WHO', 'DOOR', 'ACTION', 'OUTCOME', 'DETAIL'],
    entries.map((entry) => [
      entry.at.replace(/\.\d+/, ''),
      entry.actor,
      entry.door,
      entry.action,
      entry.outcome,
      detail(entry),
    ]),
  );
}
