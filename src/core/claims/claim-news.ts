// Who hears about a claim.

import { pathList } from '../answers/arguments.js';
import { duration } from '../answers/duration.js';
import type { Draft } from '../mail/messages.js';
import { isWithin, pathKey } from '../paths/paths.js';
import { matcher } from '../paths/patterns.js';
import type { Agent } from '../team/agents.js';
import type { Claim } from './claim-index.js';

const pathsOf = (claims: Claim[]): string => pathList(claims.map(({ path }) => path));
const topicOf = (claimant: string): string => `claims of ${claimant}`;

/** Tells the claims of others that lie in an agent's domain, or lie over it. */
function inDomainOf({ id, domains }: Agent, ignoreCase: boolean): (claim: Claim) => boolean {
  const key = (path: string): string => pathKey(path, ignoreCase);
  const isInside = matcher(domains, ignoreCase);
  const isOver = (path: string): boolean => domains.some((domain) => isWithin(key(domain), key(path)));
  return ({ agentId, path }) => agentId !== id && (isInside(path) || isOver(path));
}

/** `added` were granted together, to an agent that had `held` already. A notice names those too, and so can stand for all. */
export function newsForOwners(added: Claim[], held: Claim[], agents: Agent[], ignoreCase: boolean): Draft[] {
  return agents.flatMap((owner) => {
    const isTheirs = inDomainOf(owner, ignoreCase);
    const theirs = added.filter(isTheirs);
    if (!theirs[0]) return [];
    const { agentId, claimedAt, expiresAt, reason } = theirs[0];
    const span = duration(Date.parse(expiresAt) - Date.parse(claimedAt));
    const earlier = held.filter(isTheirs).reverse();
    const lines = [
      `\`${agentId}\` claimed ${pathsOf(theirs)} in your domain for ${span}${reason ? `: ${reason}` : '.'}`,
      ...(earlier.length > 0 ? [`It also holds ${pathsOf(earlier)}.`] : []),
    ];
    return [{ to: owner.id, text: lines.join('\n'), topic: topicOf(agentId) }];
  });
}

/** The notices that no longer hold, since the last of an agent's claims in a domain has ended. */
export function endedNews(ended: Claim[], live: Claim[], agents: Agent[], ignoreCase: boolean) {
  return agents.flatMap((owner) => {
    const isTheirs = inDomainOf(owner, ignoreCase);
    return [...new Set(ended.filter(isTheirs).map(({ agentId }) => agentId))]
      .filter((claimant) => !live.some((claim) => claim.agentId === claimant && isTheirs(claim)))
      .map((claimant) => ({ to: owner.id, topic: topicOf(claimant) }));
  });
}

export function newsForHolders(taken: Claim[]): Draft[] {
  return [...new Set(taken.map(({ agentId }) => agentId))].map((to) => ({
    to,
    priority: 'high',
    text: `An admin took away your claim on ${pathsOf(taken.filter(({ agentId }) => agentId === to))}. Check with can_edit_file before you edit there.`,
  }));
}
