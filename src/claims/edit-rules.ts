// Whether an actor may edit a path, and commit a set of them.

import { posix } from 'node:path';
import { matcher } from '../base/paths.js';
import type { CallerShell, Violation } from '../base/refusal.js';
import {
  askPerson,
  askPersonRemedy,
  askRemedy,
  pathWord,
  pathWords,
  remedy,
  VIOLATIONS_SHOWN,
} from '../base/refusal.js';
import { duration, lastSeenText } from '../base/text.js';
import type { CommitInMaking } from '../commits/own-change.js';
import { approvalRequest } from '../mail/mail-rules.js';
import type { Agent, Policy } from '../policy/policy-rules.js';
import { allowedPaths, guardsOwnPaths, protectedPaths } from '../policy/protected-rules.js';
import type { Allowance, Claim, ClaimIndex } from '../records/claims.js';
import { type Actor, identityViolation } from '../team/identity-rules.js';
import { judgeOperation } from '../team/role-rules.js';

/** Each manifest, with the lockfiles that package managers write from it. */
const LOCKFILES: Record<string, string[]> = {
  'package.json': ['package-lock.json', 'npm-shrinkwrap.json', 'yarn.lock', 'pnpm-lock.yaml', 'bun.lock', 'bun.lockb'],
  'deno.json': ['deno.lock'],
  'pyproject.toml': ['uv.lock', 'poetry.lock', 'pdm.lock'],
  Pipfile: ['Pipfile.lock'],
  'Cargo.toml': ['Cargo.lock'],
  'go.mod': ['go.sum'],
  Gemfile: ['Gemfile.lock'],
  'composer.json': ['composer.lock'],
  'mix.exs': ['mix.lock'],
  'pubspec.yaml': ['pubspec.lock'],
  'Package.swift': ['Package.resolved'],
  Podfile: ['Podfile.lock'],
  'flake.nix': ['flake.lock'],
};

const PATHS_TO_LEAVE_OUT = 5;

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
  /** What the agent's task adds to its domain. Asked only for a path outside the rest of that. */
  taskDomain?: (agent: Agent) => string[];
  /** Whether git marked the path as conflicted in the merge or pick under way. Asked only before a refusal. */
  isConflicted?: (path: string) => boolean;
  /** For staged paths: whether one is just as it was when another agent's claim was laid over it. */
  isPriorEdit?: (path: string, claim: Claim) => boolean;
  /** For staged paths: the command that takes some out of the commit. */
  leaveOut?: (...paths: string[]) => string;
  /** The paths are those of the index, where `claim --staged` will find them. */
  isStaged?: boolean;
}

export interface CommitDecision {
  /** False if the actor may commit nothing at all. The one violation then says why, and no review is worth running. */
  mayCommit: boolean;
  violations: Violation[];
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
 * Resolving a conflict needs no claim, but a protected file stays protected. A protected path that a person has allowed
 * counts as in the agent's domain.
 */
export function editRule(actor: Actor, facts: EditFacts): (path: string) => Violation | undefined {
  const { policy, claims, ignoreCase, now } = facts;
  const agent = actor.kind === 'agent' ? actor.agent : undefined;
  const isProtected = protectedPaths(policy, ignoreCase);
  const isAlwaysFree = matcher(agent ? [...agent.domains, ...policy.open] : ['.'], ignoreCase);
  let isOfTask: ((path: string) => boolean) | undefined;
  const isFree = (path: string): boolean => {
    if (isAlwaysFree(path)) return true;
    isOfTask ??= matcher((agent && facts.taskDomain?.(agent)) ?? [], ignoreCase);
    return isOfTask(path);
  };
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

/** In a workspace, the lockfile lies in a folder above the manifest. */
function nearestLockfiles(manifest: string, names: string[], changed: Set<string>): string[] {
  for (let folder = posix.dirname(manifest); ; folder = posix.dirname(folder)) {
    const found = names.map((name) => posix.join(folder, name)).filter((path) => changed.has(path));
    if (found.length > 0 || folder === '.') return found;
  }
}

/** A manifest and its lockfile are committed together. Returns a function that adds such partners from `changed`. */
export function withLockfiles(changed: string[]): (paths: string[]) => string[] {
  const all = new Set(changed);
  const partners = new Map<string, string[]>();
  const tie = (a: string, b: string): unknown => partners.set(a, [...(partners.get(a) ?? []), b]);
  for (const path of changed) {
    const name = posix.basename(path);
    for (const lockfile of Object.hasOwn(LOCKFILES, name) ? nearestLockfiles(path, LOCKFILES[name] ?? [], all) : []) {
      tie(path, lockfile);
      tie(lockfile, path);
    }
  }
  return (paths) => {
    const group = new Set(paths);
    for (const path of group) for (const partner of partners.get(path) ?? []) group.add(partner);
    return [...group];
  };
}

/**
 * May this actor make this commit? The commit hook, `can-edit` and `handoff` all ask here. A rule about single paths
 * belongs in `editRule`, which the client guard also asks before a tool writes.
 */
export function judgeCommit(
  actor: Actor,
  { operation, paths }: { operation: CommitInMaking['operation']; paths: string[] },
  facts: EditFacts,
): CommitDecision {
  const { policy, shell } = facts;
  const actorViolation =
    judgeCommitter(actor, shell) ??
    judgeOperation(actor, ['git', operation], policy, shell) ??
    judgeOperation(actor, ['git', 'commit'], policy, shell);
  if (actorViolation) return { mayCommit: false, violations: [actorViolation] };
  const judge = editRule(actor, facts);
  const violations = paths.flatMap((path) => judge(path) ?? []);
  return { mayCommit: true, violations: withOneClaim(violations, facts) };
}

/** Gives all unclaimed files one remedy, and lists them last. In a shared worktree they may be a teammate's staged work. */
function withOneClaim(violations: Violation[], { shell, leaveOut, isStaged }: EditFacts): Violation[] {
  const unclaimed = violations.filter(({ rule }) => rule === 'unclaimed-file');
  if (unclaimed.length === 0) return violations;
  const paths = unclaimed.slice(0, VIOLATIONS_SHOWN).flatMap(({ path }) => path ?? []);
  const which = isStaged && paths.length > 1 ? '--staged' : pathWords(shell, paths);
  const command = leaveOut?.(...paths.slice(0, PATHS_TO_LEAVE_OUT));
  const what = paths.length > PATHS_TO_LEAVE_OUT ? 'what is not yours, as in' : 'what is not yours';
  const note =
    command &&
    (paths.length > 1 ? `or leave out ${what}: ${command}` : `or, if it is not yours, leave it out: ${command}`);
  const claimAll = remedy(shell, `claim ${which} --reason "<why>"`, { tool: 'claim_file', note });
  return [
    ...violations.filter(({ rule }) => rule !== 'unclaimed-file'),
    ...unclaimed.map((one) => ({ ...one, remedy: claimAll })),
  ];
}

/**
 * The command that takes refused paths out of the commit, each manifest together with its lockfile. A conflict, or part
 * of an untrusted commit, cannot go alone.
 */
export function leaveOut(
  commit: CommitInMaking & { paths: string[] },
  shell: CallerShell,
): (...paths: string[]) => string {
  const { operation, base, resolved, untrusted = [] } = commit;
  const source = operation === 'commit' ? '' : `${base?.slice(0, 12)} `;
  let withPartners: ((paths: string[]) => string[]) | undefined;
  return (...refused) => {
    withPartners ??= withLockfiles([...commit.paths, ...resolved]);
    const paths = withPartners(refused);
    if (untrusted.length > 0 || paths.some((path) => resolved.includes(path))) return `git ${operation} --abort`;
    const literal = paths.some((path) => /[*?[\\]/.test(path)) ? '--literal-pathspecs ' : '';
    // Unlike `git restore --staged`, this works before the first commit.
    return `git ${literal}reset -q ${source}-- ${pathWords(shell, paths)}`;
  };
}

/** Why paths that the agent never touched are held against it. */
export function untrustedNotice({ operation, untrusted = [] }: CommitInMaking): string | undefined {
  const [first] = untrusted;
  if (!first) return undefined;
  const more = untrusted.length > 1 ? ` and ${untrusted.length - 1} more` : '';
  // Git puts a refused step of a rebase back on its list, so that going on would apply it twice.
  const then = operation === 'rebase' ? '; then run `git rebase --abort`, and start again' : '';
  const ask = askPerson(`${approvalRequest(first)}${more}, or run apply if it comes from a new remote`);
  return `commit ${first.slice(0, 12)}${more} did not pass through the guard, so its changes count as yours. Claim them, or ask a person to approve it: \`comunicate ${ask}\`${then}`;
}
