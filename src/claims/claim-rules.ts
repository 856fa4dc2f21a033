// Taking, renewing and giving up claims, and who is told. A request is all or nothing: a refusal changes no state.
import { badValue, usage } from '../base/failure.js';
import { checkLimit } from '../base/limits.js';
import { isWithin, matcher, pathKey } from '../base/paths.js';
import { type Outcome, refuse, remedy, type Violation } from '../base/refusal.js';
import { checkText, duration, MINUTE, pathList, timestamp } from '../base/text.js';
import type { Agent, Policy } from '../policy/policy-rules.js';
import { allowedPaths, protectedPaths } from '../policy/protected-rules.js';
import { type Claim, ClaimIndex, type ClaimState, isLive, type Turn } from '../records/claims.js';
import type { Draft } from '../records/messages.js';
import { claimedViolation, type EditFacts, protectedViolation, unclaimedViolation, waitFor } from './edit-rules.js';
import { claimsInTheWay, turnAhead } from './wait-rules.js';

export type ClaimFacts = Omit<EditFacts, 'claims'> & { turns?: readonly Turn[] };

export interface ClaimDecision {
  state?: ClaimState;
  result: Outcome<{ claims: Claim[] }>;
}

function claimMinutes(policy: Policy, minutes = policy.claims.defaultMinutes): number {
  const { maxMinutes } = policy.claims;
  if (!(minutes > 0 && minutes <= maxMinutes)) {
    throw badValue('minutes', `a claim lasts more than 0 and at most ${maxMinutes} minutes, not ${minutes}`);
  }
  return minutes;
}

function liveClaims(state: ClaimState, given: ClaimFacts): { live: Claim[]; facts: EditFacts } {
  const live = state.claims.filter((claim) => isLive(claim, given.now));
  return { live, facts: { ...given, claims: new ClaimIndex(live, given.ignoreCase) } };
}

function distinct(paths: string[], ignoreCase: boolean): string[] {
  return [...new Map(paths.map((path) => [pathKey(path, ignoreCase), path])).values()];
}

function turnViolation(path: string, { agentId }: Turn, { shell }: EditFacts): Violation {
  return {
    rule: 'claimed-by-other',
    path,
    reason: `\`${agentId}\` has waited for it, and is next`,
    remedy: remedy(shell, waitFor(path, shell), { tool: 'claim_file with waitSeconds' }),
  };
}

export function grantClaims(
  state: ClaimState,
  request: { agentId: string; paths: string[]; minutes?: number; reason: string },
  given: ClaimFacts,
): ClaimDecision {
  const { agentId, reason } = request;
  const { policy, now, ignoreCase } = given;
  const expiresAt = timestamp(now + Math.ceil(claimMinutes(policy, request.minutes) * MINUTE));
  checkText('reason', reason, 'reasonBytes');
  const paths = distinct(request.paths, ignoreCase);
  const { live, facts } = liveClaims(state, given);
  const [isProtected, isOpened] = [protectedPaths(policy, ignoreCase), allowedPaths(agentId, given)];

  const violations = paths.flatMap((path) => {
    if (isProtected(path) && !isOpened(path)) return [protectedViolation(path, facts)];
    const held = claimsInTheWay(agentId, path, facts);
    if (held.length > 0) return held.map((claim) => claimedViolation(path, claim, facts));
    const ahead = facts.claims.covering(path, now).length === 0 && turnAhead(agentId, path, facts);
    return ahead ? [turnViolation(path, ahead, facts)] : [];
  });
  if (violations.length > 0) return { result: { ok: false, violations } };

  // A claim already held stays as it is: otherwise claiming again would be a renewal outside the window.
  let { sequence } = state;
  const claims = paths.map(
    (path) =>
      facts.claims.at(path, now)[0] ?? {
        path,
        agentId,
        reason,
        claimedAt: timestamp(now),
        expiresAt,
        sequence: ++sequence,
      },
  );
  const added = claims.filter((claim) => claim.sequence > state.sequence);
  checkLimit('claims', live.length + added.length, 'the number of claims');
  return {
    state: added.length > 0 ? { sequence, claims: [...live, ...added] } : undefined,
    result: { ok: true, claims },
  };
}

/** With no paths, renews those of the agent's claims that are due. */
export function renewClaims(
  state: ClaimState,
  request: { agentId: string; paths: string[]; minutes?: number },
  given: ClaimFacts,
): ClaimDecision {
  const { policy, now, shell } = given;
  const extra = Math.ceil(claimMinutes(policy, request.minutes) * MINUTE);
  const { live, facts } = liveClaims(state, given);
  const wait = (claim: Claim): number => Date.parse(claim.expiresAt) - now - policy.claims.renewWindowMinutes * MINUTE;
  const mine = (claim: Claim): boolean => claim.agentId === request.agentId;

  const due = new Set(request.paths.length === 0 ? live.filter((claim) => mine(claim) && wait(claim) <= 0) : []);
  const violations: Violation[] = [];
  for (const path of request.paths) {
    const [claim] = facts.claims.covering(path, now);
    if (!claim) violations.push(unclaimedViolation(path, 'not claimed, or the claim has expired', shell));
    else if (!mine(claim)) violations.push(claimedViolation(path, claim, facts));
    else if (wait(claim) <= 0) due.add(claim);
    else {
      violations.push({
        rule: 'renew-too-early',
        path,
        reason: `a claim can be renewed in its last ${duration(policy.claims.renewWindowMinutes * MINUTE)}, which start in ${duration(wait(claim))}`,
        remedy: remedy(shell, 'list-claims', { tool: 'get_briefing', note: 'you still hold it; renew it then' }),
      });
    }
  }
  if (violations.length > 0) return { result: { ok: false, violations } };

  const latest = now + policy.claims.maxMinutes * MINUTE;
  const claims = [...due].map((claim) => ({
    ...claim,
    expiresAt: timestamp(Math.min(Date.parse(claim.expiresAt) + extra, latest)),
  }));
  const next = { ...state, claims: [...live.filter((claim) => !due.has(claim)), ...claims] };
  return { state: due.size > 0 ? next : undefined, result: { ok: true, claims } };
}

/**
 * Gives up the claims at or inside each path, or with no paths all of the agent's. With no `agentId` it takes anyone's,
 * and also the folder claim that covers a path.
 */
export function releaseClaims(
  state: ClaimState,
  request: { agentId?: string; paths: string[] },
  given: ClaimFacts,
): ClaimDecision {
  const { agentId, paths } = request;
  const { now } = given;
  const { live, facts } = liveClaims(state, given);
  const gone = new Set(paths.length === 0 ? live.filter((claim) => claim.agentId === agentId) : []);
  const violations: Violation[] = [];
  for (const path of paths) {
    const covering = facts.claims.covering(path, now);
    const reached = [...(agentId ? facts.claims.at(path, now) : covering), ...facts.claims.below(path, now)];
    const released = reached.filter((claim) => !agentId || claim.agentId === agentId);
    for (const claim of released) gone.add(claim);
    const [other] = released.length > 0 ? [] : [...covering, ...reached];
    if (other && other.agentId === agentId) {
      throw usage(`\`${path}\` is held through the claim on \`${other.path}\``, 'release that folder');
    }
    if (other) violations.push(claimedViolation(path, other, facts));
  }
  if (violations.length > 0) return { result: refuse(...violations) };
  const next = { ...state, claims: live.filter((claim) => !gone.has(claim)) };
  return { state: gone.size > 0 ? next : undefined, result: { ok: true, claims: [...gone] } };
}

const pathsOf = (claims: Claim[]): string => pathList(claims.map(({ path }) => path));
const topicOf = (claimant: string): string => `claims of ${claimant}`;

/** Returns a test of whether another agent's claim lies in this agent's domain, or covers it. */
function inDomainOf({ id, domains }: Agent, ignoreCase: boolean): (claim: Claim) => boolean {
  const key = (path: string): string => pathKey(path, ignoreCase);
  const isInside = matcher(domains, ignoreCase);
  const isOver = (path: string): boolean => domains.some((domain) => isWithin(key(domain), key(path)));
  return ({ agentId, path }) => agentId !== id && (isInside(path) || isOver(path));
}

/** The agents in whose domains these claims lie. */
export function ownersOf(claims: Claim[], agents: Agent[], ignoreCase: boolean): Agent[] {
  return agents.filter((owner) => claims.some(inDomainOf(owner, ignoreCase)));
}

/**
 * An owner hears only of claims under which it has unlanded changes. `added` were granted together, to an agent that had
 * `held` already. A message names those too, and so can stand for all.
 */
export function draftsForOwners(
  { added, held }: { added: Claim[]; held: Claim[] },
  agents: Agent[],
  { ignoreCase, hasChanges }: { ignoreCase: boolean; hasChanges(agentId: string, path: string): boolean },
): Draft[] {
  return agents.flatMap((owner) => {
    const isInDomain = inDomainOf(owner, ignoreCase);
    const isTheirs = (claim: Claim): boolean => isInDomain(claim) && hasChanges(owner.id, claim.path);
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
export function staleTopics(ended: Claim[], live: Claim[], agents: Agent[], ignoreCase: boolean) {
  return agents.flatMap((owner) => {
    const isTheirs = inDomainOf(owner, ignoreCase);
    return [...new Set(ended.filter(isTheirs).map(({ agentId }) => agentId))]
      .filter((claimant) => !live.some((claim) => claim.agentId === claimant && isTheirs(claim)))
      .map((claimant) => ({ to: owner.id, topic: topicOf(claimant) }));
  });
}

export function draftsForHolders(taken: Claim[]): Draft[] {
  return [...new Set(taken.map(({ agentId }) => agentId))].map((to) => ({
    to,
    priority: 'high',
    text: `An admin took away your claim on ${pathsOf(taken.filter(({ agentId }) => agentId === to))}. Check with can_edit_file before you edit there.`,
  }));
}
