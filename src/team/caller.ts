// Who calls, whether they may, and the audit log that records it.

import { fallBackTo, logIgnored } from '../base/debug.js';
import { type Outcome, refuse, type Violation } from '../base/refusal.js';
import { timestamp } from '../base/text.js';
import type { GitPlace } from '../git/run.js';
import { type Agent, team } from '../policy/policy-rules.js';
import { type AuditEntry, ITEMS_LOGGED } from '../records/team.js';
import type { Actor, Evidence } from './identity-rules.js';
import {
  actorName,
  hashToken,
  identify,
  identityViolation,
  isPerson,
  isPersonInCharge,
  judgeAdmin,
} from './identity-rules.js';
import type { Workspace } from './workspace.js';

const ENTRIES_SEARCHED = 1000;

/** The calls that have written to the log. Each call has its own `evidence`, even at a long-lived door. */
const audited = new WeakSet<Evidence>();

interface AuditEvent {
  action: string;
  subjects?: string[];
  violations?: Violation[];
  /** By default `refused` with violations, and `allowed` without. */
  outcome?: AuditEntry['outcome'];
}

export type AgentActor = Extract<Actor, { kind: 'agent' }>;

/** A known agent or a person: whoever may write messages, tasks and shared context. */
export type Member = Extract<Actor, { kind: 'agent' | 'person' }>;

/** Whether this call has put an entry in the log. */
export function isAudited({ evidence }: Workspace): boolean {
  return audited.has(evidence);
}

/** Puts the paths that the caller was refused lately first, so that a list that is cut still shows that they went through. */
async function refusedFirst(store: Workspace['store'], actor: string, subjects: string[]): Promise<string[]> {
  const own = (await store.audit.recent(ENTRIES_SEARCHED).catch(fallBackTo([]))).filter((one) => one.actor === actor);
  const lastRefused = new Map(own.flatMap(({ violations = [] }, at) => violations.map(({ path }) => [path, at])));
  return subjects.toSorted((a, b) => (lastRefused.get(b) ?? -1) - (lastRefused.get(a) ?? -1));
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
  const isCut = subjects.length > ITEMS_LOGGED && outcome === 'allowed';
  const ordered = isCut ? await refusedFirst(store, entry.actor, subjects) : subjects;
  if (subjects.length > 0) entry.subjects = ordered.slice(0, ITEMS_LOGGED);
  if (violations.length > 0)
    entry.violations = violations.slice(0, ITEMS_LOGGED).map(({ rule, path }) => ({ rule, path }));
  audited.add(evidence);
  await store.audit.append(entry).catch(logIgnored);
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

export async function listTeam({ policy, store }: Workspace): Promise<Agent[]> {
  return team(policy, await store.agents.read());
}

/** Identifies the caller. For an agent, this also counts as its heartbeat. */
export async function whoIsActing({ evidence, policy, store }: Workspace): Promise<Actor> {
  if (isPerson(evidence)) return { kind: 'person' };
  const actor = identify(evidence, policy, await store.agents.read(), await store.now());
  // A heartbeat that cannot be written must not fail a read.
  if (actor.kind === 'agent') await store.presence.touch(actor.agent.id).catch(logIgnored);
  return actor;
}

/** Runs `work` for a known agent, and refuses anyone else. `action` completes "cannot …". */
export async function asAgent<T>(
  workspace: Workspace,
  action: string,
  work: (actor: AgentActor) => Promise<Outcome<T>>,
): Promise<Outcome<T>> {
  const actor = await whoIsActing(workspace);
  if (actor.kind === 'agent') return work(actor);
  const violation = identityViolation(actor, action, workspace.shell);
  await audit(workspace, actor, { action, violations: [violation] });
  return refuse(violation);
}

/** The admin token from `init`, and a server's own, as hashes. Only a server that a person started has its own. */
export async function adminTokenHashes(
  { store, starter }: Workspace,
  { ofServer }: { ofServer: boolean },
): Promise<(string | undefined)[]> {
  const own = ofServer && isPersonInCharge(starter) ? starter.adminToken : undefined;
  return [(await store.agents.read()).adminTokenHash, own && hashToken(own)];
}

/** Runs `work` for a person or the holder of the admin token, and puts either answer in the audit log. */
export async function asAdmin<T>(
  workspace: Workspace,
  { action, subjects }: { action: string; subjects?: string[] },
  work: () => Promise<Outcome<T>>,
): Promise<Outcome<T>> {
  const { evidence, door, shell } = workspace;
  const inCharge = isPersonInCharge(evidence);
  // Only a server has an admin token of its own. Elsewhere the variable is the caller's claim, not the truth.
  const hashes = inCharge ? [] : await adminTokenHashes(workspace, { ofServer: door === 'mcp' });
  const violation = judgeAdmin(evidence, hashes, action, shell);
  const actor: Actor = inCharge ? { kind: 'person' } : await whoIsActing(workspace);
  const outcome = violation ? refuse(violation) : await work();
  await audit(workspace, actor, { action, subjects, violations: outcome.ok ? [] : outcome.violations });
  return outcome;
}

/** For git commands that run hooks. Over MCP the token may have come as an argument, and a hook reads only its environment. */
export function asCaller({ repository: { root, env, mayPrompt }, evidence: { token } }: Workspace): GitPlace {
  return { root, mayPrompt, env: { ...env, ...(token && { COMUNICATE_TOKEN: token }) } };
}

/** Like `asAgent`, but lets a person in too. Any refusal goes in the audit log. */
export async function asMember<Answer extends Outcome<object>>(
  workspace: Workspace,
  action: string,
  work: (actor: Member) => Promise<Answer>,
): Promise<Answer | Extract<Outcome<object>, { ok: false }>> {
  const actor = await whoIsActing(workspace);
  const outcome =
    actor.kind === 'agent' || actor.kind === 'person'
      ? await work(actor)
      : refuse(identityViolation(actor, action, workspace.shell));
  if (!outcome.ok) await audit(workspace, actor, { action, violations: outcome.violations });
  return outcome;
}
