// The one list of what waits for a person.

import { logIgnored } from '../base/debug.js';
import { badValue } from '../base/failure.js';
import type { Outcome } from '../base/refusal.js';
import { quoted } from '../base/text.js';
import { untrustedCommits } from '../commits/trust.js';
import { returnTask } from '../delivery/return-task.js';
import { standingStops } from '../delivery/stops.js';
import { tipsContaining } from '../git/history.js';
import { resolveName } from '../git/run.js';
import { settleRequests } from '../mail/send.js';
import { team } from '../policy/policy-rules.js';
import { isLive } from '../records/claims.js';
import type { Approval } from '../records/needs.js';
import { listHalts } from '../review/gates.js';
import { readHandoffs } from '../tasks/handoffs.js';
import { isPersonInCharge } from '../team/identity-rules.js';
import { deadAgents } from '../team/liveness-rules.js';
import type { Workspace } from '../team/workspace.js';
import {
  approvalNeed,
  blockedNeed,
  cancelledDependencyNeeds,
  deadAgentNeed,
  haltNeed,
  inOrder,
  landingNeeds,
  type Need,
  requestNeed,
} from './needs-rules.js';
import { pullRequestNeeds } from './pull-request-rules.js';
import { strandedFacts } from './stranded.js';
import { strandedNeeds } from './stranded-rules.js';

/** The commits that are still untrusted, and on a branch. A clone that lacks them cannot tell. */
function stillWaiting(workspace: Workspace, commits: string[]): string[] {
  const { repository, policy } = workspace;
  const isShared = policy.store.postgres === true;
  if (!repository.isGit || (isShared && !resolveName(repository, `${commits[0]}^{commit}`))) return commits;
  const tips = tipsContaining(repository, commits.at(-1) ?? '');
  const untrusted = new Set(untrustedCommits(workspace, { tips }).map(({ id }) => id));
  return commits.filter((id) => untrusted.has(id));
}

/** Commits stop waiting when they are approved, but also when a person pushes them or their author drops them. */
export async function openApprovals(workspace: Workspace): Promise<Approval[]> {
  const { needs } = workspace.store;
  const stored = (await needs.read()).approvals;
  const open = stored.map((one) => ({ ...one, commits: stillWaiting(workspace, one.commits) }));
  const settled = new Set(open.filter(({ commits }) => commits.length === 0).map(({ id }) => id));
  if (settled.size > 0) {
    // Reads must work on a read-only store.
    await needs
      .update((state) => ({
        state: { ...state, approvals: state.approvals.filter(({ id }) => !settled.has(id)) },
        result: undefined,
      }))
      .catch(logIgnored);
  }
  return open.filter(({ id }) => !settled.has(id));
}

/** Makes no check on the caller. Only `forPerson` does it quote requests, which are the person's mail. */
export async function listNeeds(
  workspace: Workspace,
  forPerson = isPersonInCharge(workspace.evidence),
): Promise<Need[]> {
  const { store, policy, shell } = workspace;
  const [{ requests, keptClaims }, registry, { tasks }, { claims }, halts, lastSeen, now] = await Promise.all([
    store.needs.read(),
    store.agents.read(),
    store.tasks.read(),
    store.claims.read(),
    listHalts(workspace),
    store.presence.read(),
    store.now(),
  ]);
  const handoffs = await readHandoffs(workspace);
  const stops = await standingStops(workspace, handoffs);
  const ids = new Set(team(policy, registry).map(({ id }) => id));
  const held = claims.filter((claim) => isLive(claim, now));
  const dead = deadAgents(held, { records: registry.agents, lastSeen, keptClaims, now });
  const others = [
    ...requests.map((one) => requestNeed(one, shell, forPerson)).filter(({ agentId }) => !agentId || ids.has(agentId)),
    ...halts.map((one) => haltNeed(one, shell, forPerson)),
    ...(await openApprovals(workspace)).map((one) => approvalNeed(one, shell)),
    ...landingNeeds({ handoffs, stops, tasks }, shell),
    ...pullRequestNeeds({ stored: (await store.handoffs.read()).handoffs, tasks, stops }, now, shell),
    ...tasks.filter(({ status }) => status === 'blocked').map((one) => blockedNeed(one, shell)),
    ...cancelledDependencyNeeds({ tasks }, shell),
    ...dead.map((one) => deadAgentNeed(one, shell)),
  ];
  const stranded = strandedNeeds(await strandedFacts(workspace), others);
  const isRepeated = ({ kind, branch }: Need): boolean =>
    kind === 'returned-often' && stranded.some((one) => one.branch === branch);
  return inOrder([...others.filter((one) => !isRepeated(one)), ...stranded]);
}

/**
 * Takes a request off the list without an answer. An approval is sent back, since its agent would wait for ever.
 * Every other item leaves only with its cause.
 */
export async function dismissNeed(workspace: Workspace, typed: string): Promise<Outcome<{ id: string }>> {
  const id = typed.trim();
  if ((await openApprovals(workspace)).some((one) => one.id === id)) {
    const returned = await returnTask(workspace, id, 'the commits that went around the guard are not approved');
    return returned.ok ? { ok: true, id, ...(returned.warnings && { warnings: returned.warnings }) } : returned;
  }
  if ((await settleRequests(workspace, (one) => one.id === id)).length === 0)
    throw badValue('id', `no request or approval ${quoted(id)} is waiting`, 'see what is: `comunicate status`');
  return { ok: true, id };
}
