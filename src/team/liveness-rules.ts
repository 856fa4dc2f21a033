// Which agents and runs are gone.
import { groupBy } from '../base/collections.js';
import { duration, MINUTE } from '../base/text.js';
import type { Claim } from '../records/claims.js';
import type { KeptClaims } from '../records/needs.js';
import type { AgentRun } from '../records/runs.js';
import type { AgentRecord } from '../records/team.js';

/** Not shorter, because an agent that runs a long test suite is silent too. */
export const SILENT_MINUTES = 15;
/** How long a run's token lasts unless it is renewed. */
export const LEASE_MS = 2 * MINUTE;

interface LifeSigns {
  records: AgentRecord[];
  lastSeen: (agentId: string) => string | undefined;
  keptClaims: KeptClaims[];
  now: number;
}

export interface DeadAgent {
  agentId: string;
  paths: string[];
  /** When it was last heard from. */
  since: string;
  /** Follows the agent's name in a sentence, as in "has been silent for 20 minutes". */
  cause: string;
}

export function hasLiveRun(record: AgentRecord | undefined, now: number): boolean {
  return record?.runTokens?.some(({ expiresAt }) => Date.parse(expiresAt) > now) ?? false;
}

/** A run removes its token as it ends, so an expired one is a killed run's. The agent may have been heard from since. */
function wasKilled(record: AgentRecord | undefined, lastSeen: string | undefined, now: number): boolean {
  const ends = record?.runTokens?.map(({ expiresAt }) => Date.parse(expiresAt)) ?? [];
  return ends.length > 0 && Math.max(...ends) <= now && !(Date.parse(lastSeen ?? '') > Math.max(...ends));
}

/** A run is stored just before it has its token. */
export function isLiveRun({ id, agentId, startedAt }: AgentRun, records: AgentRecord[], now: number): boolean {
  const lease = records.find((record) => record.id === agentId)?.runTokens?.find(({ runId }) => runId === id);
  return (lease ? Date.parse(lease.expiresAt) : Date.parse(startedAt) + LEASE_MS) > now;
}

/** How the agent's last run ended, if it has no other and has not been heard from since. */
export function departureOf(
  record: AgentRecord | undefined,
  lastSeen: string | undefined,
  now: number,
): 'was killed' | 'has ended' | undefined {
  if (wasKilled(record, lastSeen, now)) return 'was killed';
  const endedAt = record?.runEndedAt;
  return endedAt && !hasLiveRun(record, now) && !(Date.parse(lastSeen ?? '') > Date.parse(endedAt))
    ? 'has ended'
    : undefined;
}

function causeOf(agentId: string, held: Claim[], since: string, signs: LifeSigns): string | undefined {
  const { records, keptClaims, now } = signs;
  const record = records.find(({ id }) => id === agentId);
  if (hasLiveRun(record, now)) return undefined;
  const kept = keptClaims.find((one) => one.agentId === agentId && Date.parse(one.at) >= Date.parse(since));
  if (kept && held.some(({ sequence }) => kept.sequences.includes(sequence)))
    return `its run has ended with uncommitted changes in ${kept.worktree}`;
  if (wasKilled(record, since, now)) return 'its run was killed';
  const silence = now - Date.parse(since);
  return silence >= SILENT_MINUTES * MINUTE ? `has been silent for ${duration(silence)}` : undefined;
}

/** `claims` are the live ones. */
export function deadAgents(claims: Claim[], signs: LifeSigns): DeadAgent[] {
  return [...groupBy(claims, ({ agentId }) => [agentId])].flatMap(([agentId, held]) => {
    const since = signs.lastSeen(agentId) ?? held.at(-1)?.claimedAt ?? '';
    const cause = causeOf(agentId, held, since, signs);
    return cause ? { agentId, paths: held.map(({ path }) => path), since, cause } : [];
  });
}
