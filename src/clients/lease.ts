// The token of one run. It is a lease that the run renews, so it ends even when the run is killed.
import { logIgnored } from '../base/debug.js';
import { timestamp } from '../base/text.js';
import { tick } from '../person/tick.js';
import { team } from '../policy/policy-rules.js';
import type { AgentRun } from '../records/runs.js';
import { newToken, withRecord } from '../team/agents.js';
import { hashToken, runToken } from '../team/identity-rules.js';
import { LEASE_MS } from '../team/liveness-rules.js';
import type { Workspace } from '../team/workspace.js';

const RENEW_AFTER_MS = 30_000;
/** Timers stand still while a machine sleeps, so the clock is checked often. */
const CHECK_CLOCK_EVERY_MS = 1000;

export interface Lease {
  token: string;
  /** Returns whether another run of the same agent is still going. */
  end(): Promise<boolean>;
}

type Held = Pick<AgentRun, 'id' | 'agentId'>;

/** Renews the lease on `hash`, or without one ends the run's lease. Returns whether the agent has another. */
function writeLease({ clone, store }: Workspace, { id: runId, agentId }: Held, hash?: string): Promise<boolean> {
  return store.agents.update((registry, now) => {
    const { policy } = clone.policy();
    // A renewal must not bring back an agent that was removed.
    if (!team(policy, registry).some(({ id }) => id === agentId)) return { result: false };
    const leases = registry.agents.find(({ id }) => id === agentId)?.runTokens ?? [];
    const others = leases.filter((lease) => lease.runId !== runId && Date.parse(lease.expiresAt) > now);
    const runTokens = hash ? [...others, { hash, expiresAt: timestamp(now + LEASE_MS), runId }] : others;
    const state = withRecord(policy, registry, agentId, now, (record) => ({
      ...record,
      runTokens: runTokens.length > 0 ? runTokens : undefined,
      ...(!hash && { runEndedAt: timestamp(now) }),
    }));
    return { state, result: others.length > 0 };
  });
}

/** For a run whose own process was killed. Returns whether another run of the same agent is still going. */
export function revokeLease(workspace: Workspace, run: Held): Promise<boolean> {
  return writeLease(workspace, run);
}

/** Calls `renew` often enough for a lease, and at once when the machine wakes. Gives the function that ends that. */
export function keepRenewing(renew: (hadExpired: boolean) => Promise<unknown>): () => Promise<unknown> {
  let renewedAt = Date.now();
  let renewal: Promise<unknown> = Promise.resolve();
  const timer = setInterval(() => {
    const age = Math.abs(Date.now() - renewedAt);
    if (age < RENEW_AFTER_MS) return;
    renewedAt = Date.now();
    // A lease outlasts three failed renewals, and the terminal belongs to the command.
    renewal = renew(age >= LEASE_MS).catch(logIgnored);
  }, CHECK_CLOCK_EVERY_MS);
  return () => {
    clearInterval(timer);
    return renewal;
  };
}

/** `binding` is that of the worktree in which the run starts. */
export async function leaseToken(workspace: Workspace, run: Held, binding?: string): Promise<Lease> {
  const token = runToken(newToken(), run.agentId, binding);
  const renew = (): Promise<boolean> => writeLease(workspace, run, hashToken(token));

  await renew();
  const stopRenewing = keepRenewing(async (hadExpired) => {
    await renew();
    // The other runs may not have woken yet, and would look killed.
    if (!hadExpired) await tick(workspace);
  });

  return {
    token,
    async end() {
      await stopRenewing();
      return revokeLease(workspace, run);
    },
  };
}
