// Agents that want a path which another holds: those that wait in turn, and those to tell when it is free.

import { isWithin, pathKey } from '../base/paths.js';
import { MINUTE, timestamp } from '../base/text.js';
import { type Claim, type ClaimIndex, isWaiting, type RefusedPath, type Turn } from '../records/claims.js';

/** Longer than the longest claim, by default. */
const REMEMBERED_MS = 24 * 60 * MINUTE;
/** For this long, a later notice names the path again and replaces the earlier one. */
const RETOLD_MS = 15 * MINUTE;

interface WaitFacts {
  claims: ClaimIndex;
  ignoreCase: boolean;
  now: number;
  /** In order of arrival. */
  turns?: readonly Turn[];
}

interface FreedPaths {
  /** The refusals to keep. If nothing has changed, this is the same array that was passed in. */
  refusedPaths: RefusedPath[];
  /** By agent: the paths to say are free. With none, what it was told no longer holds. */
  news: Map<string, string[]>;
}

/** The claims of others that keep an agent from claiming a path. */
export function claimsInTheWay(id: string, path: string, { claims, now }: WaitFacts): Claim[] {
  return [...claims.covering(path, now), ...claims.below(path, now)].filter((claim) => claim.agentId !== id);
}

function wants({ paths }: Turn, path: string, ignoreCase: boolean): boolean {
  const key = pathKey(path, ignoreCase);
  return paths.map((one) => pathKey(one, ignoreCase)).some((one) => isWithin(key, one) || isWithin(one, key));
}

/**
 * The turn that goes before this agent at a free path. A turn that still waits for another path holds nobody up:
 * the holder of that path may need this one to finish.
 */
export function turnAhead(id: string, path: string, facts: WaitFacts): Turn | undefined {
  const { turns = [], ignoreCase, now } = facts;
  const first = turns.find(
    (turn) =>
      isWaiting(turn, now) &&
      wants(turn, path, ignoreCase) &&
      (turn.agentId === id || turn.paths.every((one) => claimsInTheWay(turn.agentId, one, facts).length === 0)),
  );
  return first?.agentId === id ? undefined : first;
}

export function freedPaths(refusedPaths: RefusedPath[], facts: WaitFacts): FreedPaths {
  const { claims, turns = [], ignoreCase, now } = facts;
  const news = new Map<string, string[]>();
  const hasNews = new Set<string>();
  const kept = refusedPaths.flatMap((one): RefusedPath | [] => {
    const { agentId: id, path, at, toldAt } = one;
    const isOwn = claims.covering(path, now).some((claim) => claim.agentId === id);
    const isTaken =
      claimsInTheWay(id, path, facts).length > 0 ||
      turns.some((turn) => isWaiting(turn, now) && wants(turn, path, ignoreCase));
    if (toldAt && (isOwn || isTaken)) news.set(id, news.get(id) ?? []);
    if (isOwn || now - Date.parse(toldAt ?? at) > (toldAt ? RETOLD_MS : REMEMBERED_MS)) return [];
    if (isTaken) return toldAt ? [] : one;
    if (!toldAt) hasNews.add(id);
    return toldAt ? one : { ...one, toldAt: timestamp(now) };
  });
  const freeFor = (id: string): string[] => kept.flatMap((one) => (one.agentId === id && one.toldAt ? one.path : []));
  for (const id of news.keys()) if (freeFor(id).length > 0) news.delete(id);
  for (const id of hasNews) news.set(id, freeFor(id));
  const isSame = kept.length === refusedPaths.length && hasNews.size === 0;
  return { refusedPaths: isSame ? refusedPaths : kept, news };
}
