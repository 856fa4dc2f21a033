// The stored claims, the waits for them and the allowances, with an index of claims by path.
import { pathKey, selfAndFolders } from '../base/paths.js';
import { count, laxTime, optional, type RecordOf, text, texts, time } from './shape.js';
import { agentId } from './team.js';

export interface Claim extends RecordOf<typeof CLAIM> {}
export const CLAIM = {
  path: text,
  agentId,
  reason: text,
  claimedAt: laxTime,
  expiresAt: time,
  sequence: count,
};

export interface ClaimState {
  /** The last sequence number given out. */
  sequence: number;
  /** May hold expired claims: expiry is computed on read. */
  claims: Claim[];
}

/** A `claim --wait` under way. The waiter keeps renewing `until`, so a killed one expires. */
export interface Turn extends RecordOf<typeof TURN> {}
export const TURN = { id: text, agentId, paths: texts, until: time };

/** A path that an agent was refused because of another's claim. */
export interface RefusedPath extends RecordOf<typeof REFUSED_PATH> {}
export const REFUSED_PATH = { agentId, path: text, at: time, toldAt: optional(time) };

export interface Allowance extends RecordOf<typeof ALLOWANCE> {}
export const ALLOWANCE = { agentId, path: text, allowedAt: time, expiresAt: time };

export function isLive(claim: Claim, now: number): boolean {
  return Date.parse(claim.expiresAt) > now;
}

/** Finds the claims at, above or below a path in time that does not grow with their number. */
export class ClaimIndex {
  private readonly byPath = new Map<string, Claim[]>();
  private byFolder?: Map<string, Claim[]>;

  constructor(
    private readonly claims: readonly Claim[],
    private readonly ignoreCase: boolean,
  ) {
    for (const claim of claims) append(this.byPath, pathKey(claim.path, ignoreCase), claim);
  }

  at(path: string, now: number): Claim[] {
    return live(this.byPath.get(pathKey(path, this.ignoreCase)), now);
  }

  /** Live claims on the path or a folder above it. */
  covering(path: string, now: number): Claim[] {
    return selfAndFolders(pathKey(path, this.ignoreCase)).flatMap((key) => live(this.byPath.get(key), now));
  }

  /** Live claims on what the folder holds. */
  below(folder: string, now: number): Claim[] {
    if (!this.byFolder) {
      this.byFolder = new Map();
      for (const claim of this.claims) {
        for (const key of selfAndFolders(pathKey(claim.path, this.ignoreCase)).slice(1))
          append(this.byFolder, key, claim);
      }
    }
    return live(this.byFolder.get(pathKey(folder, this.ignoreCase)), now);
  }
}

function live(claims: Claim[] | undefined, now: number): Claim[] {
  return claims ? claims.filter((claim) => isLive(claim, now)) : [];
}

function append(map: Map<string, Claim[]>, key: string, claim: Claim): void {
  const list = map.get(key);
  if (list) list.push(claim);
  else map.set(key, [claim]);
}

export function isWaiting({ until }: Turn, now: number): boolean {
  return Date.parse(until) > now;
}

export function lasts({ expiresAt }: Allowance, now: number): boolean {
  return Date.parse(expiresAt) > now;
}
