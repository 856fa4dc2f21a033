// The token of one run. It is a lease that the run renews, so it ends even when the run is killed.
import { logIgnored } from '../base/debug.js';
import { timestamp } from '../base/text.js';
import { tick } from '../person/tick.js';
import { team } from '../policy/policy-rules.js';
import { newToken, withRecord } from '../team/agents.js';
import { hashToken, runToken } from '../team/identity-rules.js';
import type { Workspace } from '../team/workspace.js';

const LEASE_MS = 120_000;
const RENEW_AFTER_MS = 30_000;
/** Timers stand still while a machine sleeps, so the clock is checked often. */
const CHECK_CLOCK_EVERY_MS = 1000;

interface Lease {
  token: string;
  /** Returns whether another run of the same agent is still going. */
  end(): Promise<boolean>;
}

/**
 * The token of a run is a lease that the run renews, so it expires even when the run is killed. `binding` is that of
 * the worktree in which the run starts.
 */
export async function leaseToken(workspace: Workspace, agentId: string, binding?: string): Promise<Lease> {
  const { clone, store } = workspace;
  const token = runToken(newToken(), agentId, binding);
  const hash = hashToken(token);
  const write = (keep: boolean): Promise<boolean> =>
    store.agents.update((registry, now) => {
      const { policy } = clone.policy();
      // A renewal must not bring back an agent that was removed.
      if (!team(policy, registry).some(({ id }) => id === agentId)) return { result: false };
      const leases = registry.agents.find(({ id }) => id === agentId)?.runTokens ?? [];
      const others = leases.filter((lease) => lease.hash !== hash && Date.parse(lease.expiresAt) > now);
      const runTokens = keep ? [...others, { hash, expiresAt: timestamp(now + LEASE_MS) }] : others;
      const state = withRecord(policy, registry, agentId, now, (record) => ({
        ...record,
        runTokens: runTokens.length > 0 ? runTokens : undefined,
      }));
      return { state, result: others.length > 0 };
    });

  await write(true);
  let renewedAt = Date.now();
  let renewal: Promise<unknown> = Promise.resolve();
  const timer = setInterval(() => {
    if (Math.abs(Date.now() - renewedAt) < RENEW_AFTER_MS) return;
    renewedAt = Date.now();
    // A lease outlasts three failed renewals, and the terminal belongs to the command.
    renewal = write(true)
      .then(() => tick(workspace))
      .catch(logIgnored);
  }, CHECK_CLOCK_EVERY_MS);

  return {
    token,
    async end() {
      clearInterval(timer);
      await renewal;
      return write(false);
    },
  };
}
