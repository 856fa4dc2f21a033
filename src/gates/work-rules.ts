// Whose unsaved work is it, and may this actor discard it? Git does not know who made a change, so in a checkout that
// several share, a change belongs to whoever may edit its file.

import { matcher } from '../base/paths.js';
import { askRemedy, type CallerShell, pathWords, remedy, shellWord, type Violation } from '../base/refusal.js';
import { shortList } from '../base/text.js';
import { type EditFacts, editRule } from '../claims/edit-rules.js';
import type { Agent } from '../policy/policy-rules.js';
import { GUARDING_FILES, isMadeAgain } from '../policy/protected-rules.js';
import type { Actor } from '../team/identity-rules.js';
import type { UnsavedState, UnstashEffect } from './effects.js';

const PATHS_NAMED = 10;

export interface Checkout {
  root: string;
  boundTo?: string;
  isLinked: boolean;
  /** The conversation works in this checkout, or was started in it. */
  isCurrent: boolean;
}

/** Somebody other than the actor. With `nobody`, no agent holds the file, so the change may be a person's. */
export type Owner = { kind: 'claim' | 'domain' | 'worktree'; id: string } | { kind: 'protected' | 'nobody' };

export type OwnerOf = (path: string, state: UnsavedState) => Owner | undefined;

export interface StashEntry {
  id: string;
  /** The branch on which it was made. */
  branch?: string;
  /** The entry was made in the worktree where the command runs. */
  isFromHere: boolean;
}

export function isOwnCheckout(actor: Actor, { boundTo, isLinked, isCurrent }: Checkout): boolean {
  if (boundTo) return actor.kind === 'agent' && boundTo === actor.agent.id;
  return isLinked && isCurrent;
}

/** `home` is the actor's own checkout, if it works in one. `path` is from the root of `target`. */
export function otherCheckoutViolation(
  actor: Actor,
  { target, home, path }: { target: Checkout; home?: Checkout; path?: string },
  shell: CallerShell,
): Violation | undefined {
  if (actor.kind !== 'agent' || isOwnCheckout(actor, target)) return undefined;
  const whose = target.boundTo ? `the worktree of \`${target.boundTo}\`` : 'another checkout';
  const found = { rule: 'destroys-work', path: path ? `${target.root}/${path}` : target.root } as const;
  const reason = `${path ? 'lies in' : 'is'} ${whose}, where others may have unsaved work`;
  if (home) {
    const note = `make the change in your own worktree${path ? `: ${home.root}/${path}` : ''}`;
    return { ...found, reason, remedy: `cd ${shellWord(home.root)}  # ${note}` };
  }
  return target.boundTo
    ? { ...found, reason, remedy: askRemedy(shell, target.boundTo, 'the change that you need there') }
    : undefined;
}

/** For a checkout that the actor shares. A new file that no agent holds is taken for scratch output. */
export function sharedOwners(actor: Actor, team: Agent[], facts: EditFacts): OwnerOf {
  const judge = editRule(actor, facts);
  // A domain of everything says nothing about who made a file.
  const named = ({ domains }: Agent): string[] => domains.filter((domain) => !/^(\.|\*\*)$/.test(domain));
  const domains = team.map((agent) => ({ id: agent.id, holds: matcher(named(agent), facts.ignoreCase) }));
  return (path, state) => {
    const rule = judge(path)?.rule;
    if (rule === 'protected-path') return state === 'ignored' && isMadeAgain(path) ? undefined : { kind: 'protected' };
    if (!rule || state === 'ignored') return undefined;
    const [claim] = facts.claims.covering(path, facts.now);
    if (claim) return { kind: 'claim', id: claim.agentId };
    const domain = domains.find(({ holds }) => holds(path));
    if (domain) return { kind: 'domain', id: domain.id };
    return state === 'untracked' ? undefined : { kind: 'nobody' };
  };
}

export function ownersIn(actor: Actor, checkout: Checkout, shared: OwnerOf): OwnerOf {
  const { boundTo } = checkout;
  if (isOwnCheckout(actor, checkout)) {
    // A protected file that was never committed, such as a client's new hook settings, is not the agent's own work.
    // Nor is an ignored copy of those settings, without which the client would go on unguarded.
    const isKept = (path: string, state: UnsavedState): boolean =>
      state === 'untracked' || (state === 'ignored' && GUARDING_FILES.includes(path));
    return (path, state) =>
      isKept(path, state) && shared(path, state)?.kind === 'protected' ? { kind: 'protected' } : undefined;
  }
  return boundTo ? (_, state) => (state === 'ignored' ? undefined : { kind: 'worktree', id: boundTo }) : shared;
}

function nextStep(owner: Owner, paths: string[], shell: CallerShell): { whose: string; remedy: string } {
  const files = pathWords(shell, paths);
  const claim = `claim ${files} --reason "<why>"`;
  const narrower = 'or name only your own files, as in `git restore -- <file>` or `git stash push -- <file>`';
  const ask = (id: string, note = narrower): string => askRemedy(shell, id, 'ask it to commit its changes', note);
  switch (owner.kind) {
    case 'claim':
      return { whose: `claimed by \`${owner.id}\``, remedy: ask(owner.id) };
    case 'worktree':
      return { whose: `in the worktree of \`${owner.id}\``, remedy: ask(owner.id, 'then run your command again') };
    case 'domain':
      return {
        whose: `in the domain of \`${owner.id}\``,
        remedy: ask(owner.id, `${narrower}; if you made these changes yourself, claim the files first`),
      };
    case 'protected':
      return {
        whose: 'protected',
        remedy: `git --literal-pathspecs status --short --ignored -- ${files}  # leave them to a person, ${narrower}`,
      };
    case 'nobody':
      return {
        whose: 'outside its domains and not claimed',
        remedy: remedy(shell, claim, {
          tool: 'claim_file',
          note: `only if you made these changes yourself; ${narrower}`,
        }),
      };
  }
}

/** One violation for each owner whose files are hit. `what` is a sentence up to the names of the files. */
export function judgeDiscard(
  what: string,
  hit: { path: string; state: UnsavedState }[],
  ownerOf: OwnerOf,
  shell: CallerShell,
): Violation[] {
  const groups = new Map<string, { owner: Owner; paths: Set<string> }>();
  for (const { path, state } of hit) {
    const owner = ownerOf(path, state);
    if (!owner) continue;
    const key = JSON.stringify(owner);
    groups.set(key, { owner, paths: (groups.get(key)?.paths ?? new Set<string>()).add(path) });
  }
  return [...groups.values()].map(({ owner, paths }) => {
    const named = [...paths].slice(0, PATHS_NAMED);
    const { whose, remedy: fix } = nextStep(owner, named, shell);
    return {
      rule: 'destroys-work',
      reason: `${what} ${shortList(named, PATHS_NAMED, paths.size)} (${whose})`,
      remedy: fix,
    };
  });
}

/** `made` entries are put on top by earlier commands of the same call. An entry that is named in no plain way could be any. */
export function entriesRemoved(
  { action, entry = '0' }: UnstashEffect,
  stash: StashEntry[],
  made: number,
): StashEntry[] {
  const number = /^(?:(?:refs\/)?stash@\{)?(\d+)\}?$/.exec(entry)?.[1];
  if (action === 'clear' || number === undefined) return stash;
  const found = stash[Number(number) - made];
  return found ? [found] : [];
}

export function foreignStashViolation({ action }: UnstashEffect, entry: StashEntry, stash: StashEntry[]): Violation {
  const own = stash.findIndex(({ isFromHere }) => isFromHere);
  const where = `in another worktree${entry.branch ? `, on \`${entry.branch}\`` : ''}`;
  const note =
    own < 0
      ? 'all worktrees share the stash, and no entry was made in this one'
      : `all worktrees share the stash; name the entry that was made in this one: 'stash@{${own}}'`;
  return {
    rule: 'destroys-work',
    reason: `\`git stash ${action}\` would remove stash@{${stash.indexOf(entry)}}, which was made ${where}`,
    remedy: `git --no-pager stash list  # ${note}`,
  };
}
