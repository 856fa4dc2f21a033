// What became of each refusal in the log.

import type { RuleId } from '../../base/refusal.js';
import { MINUTE } from '../../base/text.js';
import { claimedViolation, type EditFacts, editRule } from '../../claims/edit-rules.js';
import type { Agent } from '../../policy/policy-rules.js';
import type { Claim } from '../../records/claims.js';
import type { AuditEntry } from '../../records/team.js';

const OPEN_FOR = 60 * MINUTE;
const PATH_RULES: RuleId[] = ['unclaimed-file', 'claimed-by-other', 'protected-path'];

export interface LoggedRefusal extends AuditEntry {
  /** The position among all refusals, from 1. */
  number: number;
  /** The same caller was later allowed the same action: with a refused path, or `without` any of them. */
  settled?: { at: string; without: boolean };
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

function refusedPaths({ violations = [] }: AuditEntry): string[] {
  return violations.flatMap(({ path }) => path ?? []);
}

/** `entries` are oldest first. A commit that left the paths out settles it too, but other work of the same kind does not. */
export function settledBy(refusal: LoggedRefusal, entries: AuditEntry[]): LoggedRefusal {
  if (refusal.settled && !refusal.settled.without) return refusal;
  const { actor, action, at, subjects = [] } = refusal;
  const later = entries.filter(
    (one) => one.outcome === 'allowed' && one.actor === actor && one.action === action && one.at >= at,
  );
  const paths = refusedPaths(refusal);
  const wanted = paths.length > 0 ? paths : subjects;
  const same = later.find((one) => wanted.length === 0 || one.subjects?.some((each) => wanted.includes(each)));
  if (same) return { ...refusal, settled: { at: same.at, without: false } };
  const [next] = later;
  return next && action === 'commit' && !refusal.settled
    ? { ...refusal, settled: { at: next.at, without: true } }
    : refusal;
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
  const standing = facts.now - Date.parse(refusal.at) < OPEN_FOR ? 'open' : 'past';
  const agent = team.find(({ id }) => id === refusal.actor);
  const { violations = [] } = refusal;
  const overPaths = violations.filter(({ rule, path }) => path && path !== '.' && PATH_RULES.includes(rule));
  if (!agent || overPaths.length === 0) return { ...refusal, standing, obstacles: [] };
  const obstacles = obstaclesOf({ ...refusal, violations: overPaths }, agent, facts);
  const isClear = obstacles.length === 0 && overPaths.length === violations.length;
  return { ...refusal, standing: isClear ? 'clear' : standing, obstacles };
}
