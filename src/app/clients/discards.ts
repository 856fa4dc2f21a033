// Brings the rules on unsaved work to the commands that discard it, and to those that empty the stash.
import path from 'node:path';
import type { Violation } from '../../core/answers/violation.js';
import type { DiscardEffect, Effect, UnstashEffect } from '../../core/rules/effects.js';
import { entriesRemoved, foreignStashViolation } from '../../core/rules/stash-rule.js';
import { isOwnCheckout, judgeDiscard } from '../../core/rules/work-rule.js';
import { isFolder } from '../../system/disk.js';
import { stashEntries, stashedPaths } from '../../system/git/stashes.js';
import { differingFiles, discardedFiles } from '../../system/git/unsaved.js';
import type { Place } from './checkouts.js';
import type { FileFacts } from './file-facts.js';

/** Every unsaved change of a checkout. */
export function everything(how: string): DiscardEffect {
  return { kind: 'discard', how, takes: ['staged', 'edited', 'untracked'] };
}

/** A folder that does not exist yet holds no work. */
function checkoutAt({ checkouts }: FileFacts, folder: string | undefined): Place | undefined {
  return folder === undefined || isFolder(folder) ? checkouts.at(folder) : undefined;
}

export function judgeIn(checkout: Place, effect: DiscardEffect, facts: FileFacts): Violation[] {
  const { repository, root, shell } = checkout;
  const found = discardedFiles(repository, effect);
  const files = found.filter((file) => !file.path.endsWith('/'));
  const nested = effect.takesRepositories
    ? found
        .filter((file) => file.path.endsWith('/'))
        .flatMap((file) => facts.checkouts.inside(path.join(root, file.path)))
    : [];
  const what = `${effect.how} would ${effect.stashes ? 'take away' : 'wipe'} unsaved changes in`;
  return [
    ...judgeDiscard(checkout.isCurrent ? what : `${what} ${root}:`, files, facts.ownersIn(checkout), shell),
    ...nested.flatMap((other) => judgeIn(other, everything(effect.how), facts)),
  ];
}

export function discardRule(facts: FileFacts): (effect: DiscardEffect) => Violation[] {
  return (effect) => {
    const checkout = checkoutAt(facts, effect.folder);
    if (!checkout) return [];
    // The main checkout, for an agent that has its own. A worktree that is bound to nobody may be one that it added.
    const elsewhere = checkout.isLinked ? undefined : facts.checkouts.judge(checkout);
    if (elsewhere) return [elsewhere];
    const isOwn = isOwnCheckout(facts.actor, checkout);
    const rewritten = effect.rewrites ? differingFiles(checkout.repository, effect) : [];
    // In its own worktree an agent may also take back what it has committed. The next commit judges the result.
    const edits = rewritten
      .flatMap((file) => facts.judgeEdit(file) ?? [])
      .filter(({ rule }) => !isOwn || rule === 'protected-path');
    return [...judgeIn(checkout, effect, facts), ...edits];
  };
}

export function unstashRule(facts: FileFacts, effects: Effect[]): (effect: UnstashEffect) => Violation[] {
  // `git stash && … && git stash pop` takes back its own entry, unless there was nothing to stash.
  function entriesMadeBefore(effect: UnstashEffect): number {
    return effects.slice(0, effects.indexOf(effect)).reduce((made, earlier) => {
      if (earlier.kind === 'unstash') return made - 1;
      if (earlier.kind !== 'discard' || !earlier.stashes) return made;
      const checkout = checkoutAt(facts, earlier.folder);
      return checkout && discardedFiles(checkout.repository, earlier).length > 0 ? made + 1 : made;
    }, 0);
  }

  return (effect) => {
    const checkout = checkoutAt(facts, effect.folder);
    if (!checkout) return [];
    const stash = stashEntries(checkout.repository);
    return entriesRemoved(effect, stash, entriesMadeBefore(effect)).flatMap((entry) => {
      if (!entry.isFromHere) return foreignStashViolation(effect, entry, stash);
      if (effect.action === 'pop' || effect.action === 'branch') return [];
      const files = stashedPaths(checkout.repository, entry).map((file) => ({ path: file, state: 'edited' }) as const);
      const what = `\`git stash ${effect.action}\` would wipe stashed changes in`;
      return judgeDiscard(what, files, facts.ownersIn(checkout), checkout.shell);
    });
  };
}
