// Renewing, giving up and listing claims.

import type { Outcome } from '../../core/answers/violation.js';
import { type Claim, ClaimIndex, type ClaimState, isLive } from '../../core/claims/claim-index.js';
import { newsForHolders } from '../../core/claims/claim-news.js';
import { type ClaimDecision, type ClaimFacts, releaseClaims, renewClaims } from '../../core/claims/claims.js';
import { editRule } from '../../core/rules/edit-rule.js';
import { uncommittedPaths } from '../../system/git/working-files.js';
import { audit } from '../audit.js';
import { tell } from '../mail/messages.js';
import { findAgent } from '../team/agents.js';
import type { AgentActor } from '../team/caller.js';
import { listTeam } from '../team/caller.js';
import type { Workspace } from '../workspace.js';
import { claimFacts, editFacts, resolvePaths } from './edits.js';
import { afterClaimsEnd } from './ended.js';

export type ClaimOutcome = Outcome<{ claims: Claim[] }>;

type Rule<Request> = (state: ClaimState, request: Request, facts: ClaimFacts) => ClaimDecision;

async function decideClaims<Request>(workspace: Workspace, rule: Rule<Request>, request: Request) {
  const facts = await claimFacts(workspace);
  return workspace.store.claims.update((state, now) => rule(state, request, { ...facts, now }));
}

async function agentDecides(
  workspace: Workspace,
  actor: AgentActor,
  action: string,
  { typed, minutes }: { typed: string[]; minutes?: number },
  rule: typeof renewClaims,
): Promise<ClaimOutcome> {
  const paths = resolvePaths(workspace, typed);
  const outcome = await decideClaims(workspace, rule, { agentId: actor.agent.id, paths, minutes });
  const [subjects, violations] = outcome.ok
    ? [outcome.claims.map(({ path }) => path), []]
    : [paths, outcome.violations];
  await audit(workspace, actor, { action, subjects, violations });
  return outcome;
}

/** With no paths, renews the caller's claims that are due. */
export async function renewPaths(
  workspace: Workspace,
  actor: AgentActor,
  typed: string[],
  minutes?: number,
): Promise<ClaimOutcome> {
  return agentDecides(workspace, actor, 'renew', { typed, minutes }, renewClaims);
}

/** Those of one agent's claims without which it could not commit this worktree's uncommitted changes. */
export async function claimsStillNeeded(workspace: Workspace, claims: Claim[]): Promise<Claim[]> {
  const { repository } = workspace;
  const agent = (await listTeam(workspace)).find(({ id }) => id === claims[0]?.agentId);
  if (!agent || !repository.isGit) return [];
  const going = new Set(claims.map(({ sequence }) => sequence));
  const staying = (await listClaims(workspace)).filter(({ sequence }) => !going.has(sequence));
  const facts = { ...(await editFacts(workspace)), claims: new ClaimIndex(staying, repository.ignoreCase) };
  const judge = editRule({ kind: 'agent', agent, source: 'its claims' }, facts);
  const unclaimed = uncommittedPaths(repository).filter((path) => judge(path)?.rule === 'unclaimed-file');
  const index = new ClaimIndex(claims, repository.ignoreCase);
  const needed = new Set(unclaimed.flatMap((path) => index.covering(path, facts.now)));
  return claims.filter((claim) => needed.has(claim));
}

/** With no paths, releases all of the caller's claims. A commit of what is `uncommitted` will need the claim again. */
export async function releasePaths(
  workspace: Workspace,
  actor: AgentActor,
  typed: string[],
): Promise<Outcome<{ claims: Claim[]; uncommitted: string[] }>> {
  const outcome = await agentDecides(workspace, actor, 'release', { typed }, releaseClaims);
  if (!outcome.ok) return outcome;
  await afterClaimsEnd(workspace, outcome.claims);
  const changed = workspace.isRemote ? [] : await claimsStillNeeded(workspace, outcome.claims);
  return { ...outcome, uncommitted: changed.map(({ path }) => path) };
}

/** Takes claims away from whoever holds them, and tells each holder. With `agentId` only its own go: with no paths, all. */
export async function forceRelease(
  workspace: Workspace,
  typed: string[],
  { agentId }: { agentId?: string } = {},
): Promise<Outcome<{ claims: Claim[]; warnings?: string[] }>> {
  const paths = resolvePaths(workspace, typed);
  // An agent that has left the config may still hold claims.
  if (agentId !== undefined && !(await listClaims(workspace)).some((claim) => claim.agentId === agentId))
    findAgent(await listTeam(workspace), agentId, 'agentId');
  const outcome = await decideClaims(workspace, releaseClaims, { paths, agentId });
  if (!outcome.ok) return outcome;
  await afterClaimsEnd(workspace, outcome.claims);
  return { ...outcome, ...(await tell(workspace, newsForHolders(outcome.claims))) };
}

/** The live claims, oldest first. */
export async function listClaims({ store }: Workspace): Promise<Claim[]> {
  const [{ claims }, now] = [await store.claims.read(), await store.now()];
  return claims.filter((claim) => isLive(claim, now)).sort((a, b) => a.sequence - b.sequence);
}
