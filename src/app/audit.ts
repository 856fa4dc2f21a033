import { timestamp } from '../core/answers/duration.js';
import type { Violation } from '../core/answers/violation.js';
import type { AuditEntry } from '../core/records/audit.js';
import { type Actor, actorName, type Evidence } from '../core/team/identity.js';
import type { Workspace } from './workspace.js';

const ITEMS_KEPT = 20;

export interface AuditEvent {
  action: string;
  subjects?: string[];
  violations?: Violation[];
  /** By default `refused` with violations, and `allowed` without. */
  outcome?: AuditEntry['outcome'];
}

/** By `evidence`, which a long-lived door makes anew for each call. */
const audited = new WeakSet<Evidence>();

/** Whether this call has put an entry in the log. */
export function isAudited({ evidence }: Workspace): boolean {
  return audited.has(evidence);
}

/** A log that cannot be written changes no decision: reads must work on a read-only store. */
export async function audit({ store, door, evidence }: Workspace, actor: Actor, event: AuditEvent): Promise<void> {
  const { action, subjects = [], violations = [], outcome = violations.length > 0 ? 'refused' : 'allowed' } = event;
  // Over HTTP the admin token can be the bearer's only one, and it is no agent's.
  const isAdmin = actor.kind === 'invalid-token' && evidence.token === evidence.adminToken && outcome === 'allowed';
  const entry: AuditEntry = {
    at: timestamp(Date.now()),
    actor: isAdmin ? '(admin)' : actorName(actor),
    door,
    action,
    outcome,
  };
  if (subjects.length > 0) entry.subjects = subjects.slice(0, ITEMS_KEPT);
  if (violations.length > 0)
    entry.violations = violations.slice(0, ITEMS_KEPT).map(({ rule, path }) => ({ rule, path }));
  audited.add(evidence);
  await store.audit.append(entry).catch(() => {});
}

export function readAudit(
  { store }: Workspace,
  { limit, agentId, refusedOnly }: { limit: number; agentId?: string; refusedOnly?: boolean },
): Promise<AuditEntry[]> {
  return store.audit.recent(
    limit,
    (entry) => (!agentId || entry.actor === agentId) && (!refusedOnly || entry.outcome === 'refused'),
  );
}
