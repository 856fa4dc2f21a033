// What follows when claims end, whichever way they do.
import { type Claim, isLive } from '../../core/claims/claim-index.js';
import { endedNews } from '../../core/claims/claim-news.js';
import { withdraw } from '../mail/messages.js';
import { listTeam } from '../team/caller.js';
import type { Workspace } from '../workspace.js';
import { tellOfFreePaths } from './refused-paths.js';

/** It never throws: the claims have ended whether or not anyone can be told. */
export async function afterClaimsEnd(workspace: Workspace, ended: Claim[]): Promise<void> {
  if (ended.length === 0) return;
  const { store, repository } = workspace;
  const withdrawStale = async (): Promise<void> => {
    const [{ claims }, agents, now] = await Promise.all([store.claims.read(), listTeam(workspace), store.now()]);
    const holders = new Set(ended.map(({ agentId }) => agentId));
    const live = claims.filter((claim) => holders.has(claim.agentId) && isLive(claim, now));
    await withdraw(workspace, endedNews(ended, live, agents, repository.ignoreCase));
  };
  await Promise.allSettled([withdrawStale(), tellOfFreePaths(workspace)]);
}

/** Takes out the chosen claims, and with them those that have expired. Gives all that went. */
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
