// Renews, ends and lists claims and allowances.

import { logIgnored } from '../base/debug.js';
import { isWithin, pathKey } from '../base/paths.js';
import type { Outcome } from '../base/refusal.js';
import { uncommittedPaths } from '../git/index-files.js';
import { tell, withdraw } from '../mail/tell.js';
import { type Allowance, type Claim, ClaimIndex, type ClaimState, isLive, lasts } from '../records/claims.js';
import { listOwners } from '../tasks/current.js';
import { findAgent } from '../team/agents.js';
import { type AgentActor, audit, listTeam } from '../team/caller.js';
import { resolvePaths, type Workspace } from '../team/workspace.js';
import type { ClaimDecision, ClaimFacts } from './claim-rules.js';
import { draftsForHolders, releaseClaims, renewClaims, staleTopics } from './claim-rules.js';
import { editRule } from './edit-rules.js';
import { claimFacts, editFacts, tellOfFreePaths } from './edits.js';

export type ClaimOutcome = Outcome<{ claims: Claim[] }>;

type Rule<Request> = (state: ClaimState, request: Request, facts: ClaimFacts) => ClaimDecision;

/** Never throws: the claims have ended whether or not anyone can be told. */
async function afterClaimsEnd(workspace: Workspace, ended: Claim[]): Promise<void> {
  if (ended.length === 0) return;
  const { store, repository } = workspace;
  const withdrawStale = async (): Promise<void> => {
    const [{ claims }, agents, now] = await Promise.all([store.claims.read(), listOwners(workspace), store.now()]);
    const holders = new Set(ended.map(({ agentId }) => agentId));
    const live = claims.filter((claim) => holders.has(claim.agentId) && isLive(claim, now));
    await withdraw(workspace, staleTopics(ended, live, agents, repository.ignoreCase));
  };
  await Promise.all([withdrawStale().catch(logIgnored), tellOfFreePaths(workspace).catch(logIgnored)]);
}

/** Removes the chosen claims and the expired ones, and returns both. */
export async function endClaims(workspace: Workspace, isChosen: (claim: Claim) => boolean): Promise<Claim[]> {
  const ended = await workspace.store.claims.update((state, now) => {
    const going = new Set(state.claims.filter((claim) => !isLive(claim, now) || isChosen(claim)));
    const claims = state.claims.filter((claim) => !going.has(claim));
    return { state: going.size > 0 ? { ...state, claims } : undefined, result: [...going] };
  });
  await afterClaimsEnd(workspace, ended);
  return ended;
}

/** A claim expires with no write to the store, so a caller has to check for expired ones. */
export async function endExpiredClaims(workspace: Workspace): Promise<void> {
  const [{ claims }, now] = await Promise.all([workspace.store.claims.read(), workspace.store.now()]);
  if (claims.some((claim) => !isLive(claim, now))) await endClaims(workspace, () => false);
}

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
  agentId?: string,
): Promise<Outcome<{ claims: Claim[]; warnings?: string[] }>> {
  const paths = resolvePaths(workspace, typed);
  // An agent that has left the config may still hold claims.
  if (agentId !== undefined && !(await listClaims(workspace)).some((claim) => claim.agentId === agentId))
    findAgent(await listTeam(workspace), agentId, 'agentId');
  const outcome = await decideClaims(workspace, releaseClaims, { paths, agentId });
  if (!outcome.ok) return outcome;
  await afterClaimsEnd(workspace, outcome.claims);
  return { ...outcome, ...(await tell(workspace, draftsForHolders(outcome.claims))) };
}

/** The live claims, oldest first. */
export async function listClaims({ store }: Workspace): Promise<Claim[]> {
  const [{ claims }, now] = [await store.claims.read(), await store.now()];
  return claims.filter((claim) => isLive(claim, now)).sort((a, b) => a.sequence - b.sequence);
}

/** Returns a test of whether a file lies within one of `folders`. */
export function covers({ repository }: Workspace, folders: string[]): (file: string) => boolean {
  const key = (one: string): string => pathKey(one, repository.ignoreCase);
  return (file) => folders.some((folder) => isWithin(key(file), key(folder)));
}

/** The allowances that have not expired, the first to expire first. */
export async function listAllowances({ store }: Workspace): Promise<Allowance[]> {
  const [{ allowances }, now] = [await store.allowances.read(), await store.now()];
  return allowances.filter((one) => lasts(one, now)).sort((a, b) => Date.parse(a.expiresAt) - Date.parse(b.expiresAt));
}

/** The paths that an agent is allowed to change now. */
export async function allowedNow(workspace: Workspace, agentId: string | undefined): Promise<string[]> {
  return (await listAllowances(workspace)).filter((one) => one.agentId === agentId).map(({ path }) => path);
}
