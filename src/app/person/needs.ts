// The one list of what waits for a person.
import { quoted } from '../../core/answers/arguments.js';
import { badValue } from '../../core/answers/failure.js';
import type { Outcome } from '../../core/answers/violation.js';
import { isLive } from '../../core/claims/claim-index.js';
import { landingNeeds } from '../../core/land/needs.js';
import { deadAgents } from '../../core/person/dead-agents.js';
import {
  approvalNeed,
  blockedNeed,
  cancelledDependencyNeeds,
  deadAgentNeed,
  haltNeed,
  type Need,
  requestNeed,
} from '../../core/person/needs.js';
import { isPersonInCharge } from '../../core/team/admin.js';
import { team } from '../../core/team/agents.js';
import { readHandoffs } from '../handoff/open-handoffs.js';
import { listHalts } from '../review/halts.js';
import type { Workspace } from '../workspace.js';
import { openApprovals } from './approvals.js';

/** Oldest first, with no check on the caller. Only `forPerson` does it quote requests, which are the person's mail. */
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
  const [handoffs, { stops }] = await Promise.all([readHandoffs(workspace), store.landing.read()]);
  const ids = new Set(team(policy, registry).map(({ id }) => id));
  const held = claims.filter((claim) => isLive(claim, now));
  const dead = deadAgents(held, { records: registry.agents, lastSeen, keptClaims, now });
  return [
    ...requests.map((one) => requestNeed(one, shell, forPerson)).filter(({ agentId }) => !agentId || ids.has(agentId)),
    ...halts.map((one) => haltNeed(one, shell, forPerson)),
    ...(await openApprovals(workspace)).map((one) => approvalNeed(one, shell)),
    ...landingNeeds({ handoffs, stops }, shell),
    ...tasks.filter(({ status }) => status === 'blocked').map((one) => blockedNeed(one, shell)),
    ...cancelledDependencyNeeds({ tasks }, shell),
    ...dead.map((one) => deadAgentNeed(one, shell)),
  ].sort((a, b) => Date.parse(a.since) - Date.parse(b.since));
}

/** Takes a request or an approval off the list without an answer. Every other item leaves only with its cause. */
export async function dismissNeed(workspace: Workspace, typed: string): Promise<Outcome<{ id: string }>> {
  const id = typed.trim();
  return workspace.store.needs.update((state) => {
    const requests = state.requests.filter((one) => one.id !== id);
    const approvals = state.approvals.filter((one) => one.id !== id);
    if (requests.length + approvals.length === state.requests.length + state.approvals.length)
      throw badValue('id', `no request or approval ${quoted(id)} is waiting`, 'see what is: `comunicate status`');
    return { state: { ...state, requests, approvals }, result: { ok: true as const, id } };
  });
}
