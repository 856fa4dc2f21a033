// Taking, renewing and giving up claims. Each is all or nothing: a refusal comes with no new state.

import { checkText } from '../answers/arguments.js';
import { duration, MINUTE, timestamp } from '../answers/duration.js';
import { badValue, usage } from '../answers/failure.js';
import { checkLimit } from '../answers/limits.js';
import { remedy } from '../answers/remedy.js';
import { type Outcome, refuse, type Violation } from '../answers/violation.js';
import { pathKey } from '../paths/paths.js';
import { allowedPaths } from '../person/allowances.js';
import type { Policy } from '../policy/policy.js';
import {
  claimedViolation,
  type EditFacts,
  protectedViolation,
  unclaimedViolation,
  waitFor,
} from '../rules/edit-rule.js';
import { protectedPaths } from '../rules/protected.js';
import { type Claim, ClaimIndex, type ClaimState, isLive } from './claim-index.js';
import { claimsInTheWay, type Turn, turnAhead } from './waits.js';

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

function survey(state: ClaimState, given: ClaimFacts): { live: Claim[]; facts: EditFacts } {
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
  const { live, facts } = survey(state, given);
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
  const { live, facts } = survey(state, given);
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
  const { live, facts } = survey(state, given);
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
