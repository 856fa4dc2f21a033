// What became of each refusal in the log.

import type { RuleId } from '../../base/refusal.js';
import { MINUTE } from '../../base/text.js';
import { claimedViolation, type EditFacts, editRule } from '../../claims/edit-rules.js';
import type { Agent } from '../../policy/policy-rules.js';
import type { Claim } from '../../records/claims.js';
import type { AuditEntry } from '../../records/team.js';
import { refusedPaths, type SettledRefusal } from '../settled-rules.js';

const OPEN_FOR = 60 * MINUTE;
const PATH_RULES: RuleId[] = ['unclaimed-file', 'claimed-by-other', 'protected-path'];

export interface LoggedRefusal extends SettledRefusal {
  /** The position among all refusals, from 1. */
  number: number;
}

/** What would refuse a path now. */
interface Obstacle {
  path: string;
  rule: RuleId;
  /** Another agent's claim. */
  claim?: Claim;
  /** What the refused agent can run. */
  remedy: string;
}

export interface FollowedRefusal extends LoggedRefusal {
  /** `clear`: nothing refuses its paths any more. `past`: it was not tried again, and is old. */
  standing: 'open' | 'settled' | 'clear' | 'past';
  obstacles: Obstacle[];
}

/** Whether the refusal is neither settled nor old. Its cause may be gone all the same. */
export function mayBeOpen({ at, settled }: SettledRefusal, now: number): boolean {
  return !settled && now - Date.parse(at) < OPEN_FOR;
}

function obstaclesOf(refusal: AuditEntry, agent: Agent, facts: EditFacts): Obstacle[] {
  const { claims, now } = facts;
  const judge = editRule({ kind: 'agent', agent, source: 'the log' }, facts);
  const isClaim = refusal.action === 'claim';
  return [...new Set(refusedPaths(refusal))].flatMap((path) => {
    const near = [...claims.covering(path, now), ...(isClaim ? claims.below(path, now) : [])];
    const claim = near.find(({ agentId }) => agentId !== agent.id);
    const found = claim ? claimedViolation(path, claim, facts) : judge(path);
    if (!found || (isClaim && found.rule === 'unclaimed-file')) return [];
    return { path, rule: found.rule, claim, remedy: found.remedy };
  });
}

/** The log keeps only a rule and a path, so the edit rule is asked again for the holder and the next step. */
export function followRefusal(refusal: LoggedRefusal, team: Agent[], facts: EditFacts): FollowedRefusal {
  if (refusal.settled) return { ...refusal, standing: 'settled', obstacles: [] };
  const standing = mayBeOpen(refusal, facts.now) ? 'open' : 'past';
  const agent = team.find(({ id }) => id === refusal.actor);
  const { violations = [] } = refusal;
  const overPaths = violations.filter(({ rule, path }) => path && path !== '.' && PATH_RULES.includes(rule));
  if (!agent || overPaths.length === 0) return { ...refusal, standing, obstacles: [] };
  const obstacles = obstaclesOf({ ...refusal, violations: overPaths }, agent, facts);
  const isClear = obstacles.length === 0 && overPaths.length === violations.length;
  return { ...refusal, standing: isClear ? 'clear' : standing, obstacles };
}
