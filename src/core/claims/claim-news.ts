// Who hears about a claim.

import { isWithin, pathKey } from '../paths/paths.js';
import { matcher } from '../paths/patterns.js';
import type { Agent } from '../team/agents.js';
import type { Claim } from './claim-index.js';

const PATHS_NAMED = 10;

function pathList(claims: Claim[]): string {
  const named = claims.slice(0, PATHS_NAMED).map(({ path }) => `\`${path}\``);
  return named.join(', ') + (claims.length > named.length ? ` and ${claims.length - named.length} more` : '');
}

/** For each other agent whose domain the new claims lie in, or lie over. They were granted together. */
export function newsForOwners(claims: Claim[], agents: Agent[], ignoreCase: boolean): { to: string; text: string }[] {
  const key = (path: string): string => pathKey(path, ignoreCase);
  return agents.flatMap(({ id, domains }) => {
    const isInside = matcher(domains, ignoreCase);
    const isOver = (path: string): boolean => domains.some((domain) => isWithin(key(domain), key(path)));
    const theirs = claims.filter(({ agentId, path }) => agentId !== id && (isInside(path) || isOver(path)));
    if (!theirs[0]) return [];
    const { agentId, expiresAt, reason } = theirs[0];
    const text = `\`${agentId}\` claimed ${pathList(theirs)} in your domain until ${expiresAt}${reason ? `: ${reason}` : '.'}`;
    return [{ to: id, text }];
  });
}

export function newsForHolders(taken: Claim[]): { to: string; text: string }[] {
  return [...new Set(taken.map(({ agentId }) => agentId))].map((to) => ({
    to,
    text: `An admin took away your claim on ${pathList(taken.filter(({ agentId }) => agentId === to))}. Check with can_edit_file before you edit there.`,
  }));
}
