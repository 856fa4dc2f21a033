import { duration, lastSeenText } from '../answers/duration.js';
import { askPersonRemedy, askRemedy, type CallerShell, pathWord, remedy } from '../answers/remedy.js';
import type { Violation } from '../answers/violation.js';
import type { Claim, ClaimIndex } from '../claims/claim-index.js';
import { matcher } from '../paths/patterns.js';
import { type Allowance, allowedPaths, guardsOwnPaths } from '../person/allowances.js';
import type { Policy } from '../policy/policy.js';
import { type Actor, identityViolation } from '../team/identity.js';
import { protectedPaths } from './protected.js';

export interface EditFacts {
  policy: Policy;
  claims: ClaimIndex;
  /** When an agent was last heard from. Asked only to word a refusal. */
  lastSeen: (agentId: string) => string | undefined;
  ignoreCase: boolean;
  now: number;
  shell: CallerShell;
  /** Without them, every protected path is refused. */
  allowances?: readonly Allowance[];
  /** Whether git marked the path as conflicted in the merge or pick under way. Asked only before a refusal. */
  isConflicted?: (path: string) => boolean;
  /** For staged paths: whether one is just as it was when another agent's claim was laid over it. */
  isPriorEdit?: (path: string, claim: Claim) => boolean;
  /** For staged paths: the command that takes some out of the commit. */
  leaveOut?: (...paths: string[]) => string;
  /** The paths are those of the index, where `claim --staged` will find them. */
  isStaged?: boolean;
}

export function protectedViolation(path: string, { policy, ignoreCase, shell, leaveOut }: EditFacts): Violation {
  const isGuardsOwn = path === '.' || guardsOwnPaths(policy, ignoreCase)(path);
  const named = path === '.' ? 'a setting of my client' : `\`${path}\``;
  const request = isGuardsOwn ? `Please change ${named}: <how and why>` : `May I change ${named}? <why>`;
  return {
    rule: 'protected-path',
    path,
    reason: `protected: only a person may change it${isGuardsOwn ? '' : ', or allow you to'}`,
    remedy: leaveOut
      ? `${leaveOut(path)} && ${askPersonRemedy(shell, request, 'the first command leaves it out; ask only if the change is needed')}`
      : askPersonRemedy(shell, request, 'meanwhile leave it as it was'),
  };
}

export function waitFor(path: string, shell: CallerShell): string {
  return `claim ${pathWord(shell, path)} --wait 100`;
}

export function claimedViolation(path: string, claim: Claim, facts: EditFacts): Violation {
  const { now, shell, leaveOut } = facts;
  const what = claim.path === path ? 'claimed' : `\`${claim.path}\` is claimed`;
  const holder = `\`${claim.agentId}\` (${lastSeenText(facts.lastSeen(claim.agentId), now)})`;
  const left = duration(Date.parse(claim.expiresAt) - now).replace(/ (?=\S+$)/, ' more ');
  const instead = leaveOut
    ? `or leave it out: ${leaveOut(path)}`
    : `or wait in turn: ${remedy(shell, waitFor(path, shell))}`;
  return {
    rule: 'claimed-by-other',
    path,
    reason: `${what} by ${holder} for ${left}${claim.reason && `: ${claim.reason}`}`,
    remedy: askRemedy(shell, claim.agentId, 'ask for it', instead),
  };
}

export function unclaimedViolation(path: string, reason: string, shell: CallerShell): Violation {
  return {
    rule: 'unclaimed-file',
    path,
    reason,
    remedy: remedy(shell, `claim ${pathWord(shell, path)} --reason "<why>"`, { tool: 'claim_file' }),
  };
}

/**
 * May this actor change this path? A person meets only other agents' claims, as warnings. A caller with no identity has
 * no domain to leave, so it meets protection and claims; whether it may commit at all is for `judgeCommit`.
 * Resolving a conflict needs no claim, but a protected file stays protected. One that a person has allowed counts as
 * in the agent's domain.
 */
export function editRule(actor: Actor, facts: EditFacts): (path: string) => Violation | undefined {
  const { policy, claims, ignoreCase, now } = facts;
  const agent = actor.kind === 'agent' ? actor.agent : undefined;
  const isProtected = protectedPaths(policy, ignoreCase);
  const isFree = matcher(agent ? [...agent.domains, ...policy.open] : ['.'], ignoreCase);
  const isOpened = allowedPaths(agent?.id, facts);
  return (path) => {
    const isGuarded = actor.kind !== 'person' && isProtected(path);
    if (isGuarded && !isOpened(path)) return protectedViolation(path, facts);
    const covering = claims.covering(path, now);
    const foreign = covering.find((claim) => claim.agentId !== agent?.id);
    const isAllowed = foreign
      ? isFree(path) && facts.isPriorEdit?.(path, foreign)
      : covering.length > 0 || isGuarded || isFree(path);
    if (isAllowed || facts.isConflicted?.(path)) return undefined;
    return foreign
      ? claimedViolation(path, foreign, facts)
      : unclaimedViolation(path, 'outside its domains and not claimed', facts.shell);
  };
}

/** Refuses the callers whose identity lets them commit nothing. */
export function judgeCommitter(actor: Actor, shell: CallerShell): Violation | undefined {
  if (actor.kind === 'agent' || actor.kind === 'person') return undefined;
  if (actor.kind === 'unidentified' && !actor.teamExists) return undefined;
  return identityViolation(actor, 'commit', shell);
}
