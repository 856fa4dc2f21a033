// Judges, command by command, the files that a tool call would write and the unsaved work that it would discard.

import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { isAbsolute, join, relative, sep } from 'node:path';
import { isFolder } from '../base/disk.js';
import { undecided } from '../base/failure.js';
import { isWithin, pathKey } from '../base/paths.js';
import type { Violation } from '../base/refusal.js';
import { type EditFacts, editRule, protectedViolation } from '../claims/edit-rules.js';
import { editFacts } from '../claims/edits.js';
import { bypassViolation } from '../gates/effect-rules.js';
import type { DiscardEffect, Effect, UnstashEffect, WriteEffect } from '../gates/effects.js';
import { differingFiles, discardedFiles, stashEntries, stashedPaths } from '../gates/unsaved.js';
import {
  entriesRemoved,
  foreignStashViolation,
  isOwnCheckout,
  judgeDiscard,
  type OwnerOf,
  ownersIn,
  sharedOwners,
} from '../gates/work-rules.js';
import { listFiles } from '../git/index-files.js';
import { withSlashes } from '../git/program.js';
import { isIgnored } from '../git/run.js';
import { editedPath } from '../git/typed-path.js';
import { CLIENTS } from '../policy/clients/index.js';
import { isOpenInGitFolder, protectedPaths } from '../policy/protected-rules.js';
import { listOwners } from '../tasks/current.js';
import { listTeam } from '../team/caller.js';
import type { Actor } from '../team/identity-rules.js';
import type { Workspace } from '../team/workspace.js';
import { type CallerCheckout, type Checkouts, checkoutsFor } from './checkouts.js';

/** Of the paths that are always protected, those that decide whether hooks run, and for whom. */
const HOOK_FILES =
  /^\.git($|\/(hooks|config|comunicate|worktrees\/[^/]+\/(comunicate|config)))|husky|hooks|lefthook|pre-commit|^\.\w+\/(settings|config)/i;
/** A client's settings in the home folder can turn the project's hooks off. */
const HOME_SETTINGS = CLIENTS.flatMap(({ home }) => home?.settings ?? []);
const GIT_LOCK = /^\.git\/.*\.lock$/;
/** Past this many paths, as a pattern can give, one listing of the whole checkout is quicker. */
const MOST_SINGLE_LISTINGS = 4;
/** A client lets the call through when its hook takes 30 seconds. */
const JUDGING_MS = 12_000;
const ABOUT_FILES = new Set(['write', 'discard', 'unstash', 'checkout']);

interface FileFacts {
  workspace: Workspace;
  actor: Actor;
  edits: EditFacts;
  checkouts: Checkouts;
  /** Both count the claims that earlier commands of the call have asked for. */
  judgeEdit(path: string): Violation | undefined;
  ownersIn(checkout: CallerCheckout): OwnerOf;
}

type ListedFiles = ReturnType<typeof listFiles>;

/** The caller adds to `claimed` as it goes through the call's commands. */
async function fileFacts(workspace: Workspace, actor: Actor, claimed: string[], tasks: boolean): Promise<FileFacts> {
  const edits = await editFacts(workspace, { allowances: true, tasks });
  const judge = editRule(actor, edits);
  const shared = sharedOwners(actor, await (tasks ? listOwners : listTeam)(workspace), edits);
  const key = (path: string): string => pathKey(path, edits.ignoreCase);
  // A claim on what is protected, or another's, would be refused.
  const willBeClaimed = (path: string): boolean =>
    claimed.some((claim) => isWithin(key(path), key(claim))) && judge(path)?.rule === 'unclaimed-file';
  return {
    workspace,
    actor,
    edits,
    checkouts: checkoutsFor(workspace, actor),
    judgeEdit: (path) => (willBeClaimed(path) ? undefined : judge(path)),
    ownersIn: (checkout) =>
      ownersIn(actor, checkout, (path, state) => (willBeClaimed(path) ? undefined : shared(path, state))),
  };
}

/** Every unsaved change of a checkout. */
function everything(how: string): DiscardEffect {
  return { kind: 'discard', how, takes: ['staged', 'edited', 'untracked'] };
}

/** A folder that does not exist yet holds no work. */
function checkoutAt({ checkouts }: FileFacts, folder: string | undefined): CallerCheckout | undefined {
  return folder === undefined || isFolder(folder) ? checkouts.at(folder) : undefined;
}

function judgeIn(checkout: CallerCheckout, effect: DiscardEffect, facts: FileFacts): Violation[] {
  const { repository, root, shell } = checkout;
  const found = discardedFiles(repository, effect);
  const files = found.filter((file) => !file.path.endsWith('/'));
  const nested = effect.takesRepositories
    ? found.filter((file) => file.path.endsWith('/')).flatMap((file) => facts.checkouts.inside(join(root, file.path)))
    : [];
  const what = `${effect.how} would ${effect.stashes ? 'take away' : 'wipe'} unsaved changes in`;
  return [
    ...judgeDiscard(checkout.isCurrent ? what : `${what} ${root}:`, files, facts.ownersIn(checkout), shell),
    ...nested.flatMap((other) => judgeIn(other, everything(effect.how), facts)),
  ];
}

function discardRule(facts: FileFacts): (effect: DiscardEffect) => Violation[] {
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

function unstashRule(facts: FileFacts, effects: Effect[]): (effect: UnstashEffect) => Violation[] {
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

/** Lists the files at or under a path that git does not ignore. */
function lister(): (checkout: CallerCheckout, file: string, isTree: boolean) => ListedFiles {
  const whole = new Map<CallerCheckout, Map<string, ListedFiles[number]>>();
  let asked = 0;
  return (checkout, file, isTree) => {
    if (++asked <= MOST_SINGLE_LISTINGS || file === '.') return listFiles(checkout.repository, [file]);
    const all =
      whole.get(checkout) ?? new Map(listFiles(checkout.repository).map((one) => [one.path.normalize(), one]));
    whole.set(checkout, all);
    return isTree ? [...all.values()].filter((one) => isWithin(one.path, file)) : [all.get(file) ?? []].flat();
  };
}

function writeRule(facts: FileFacts): { judge(effect: WriteEffect): Violation[]; workAtStake(): Violation[] } {
  const { actor, checkouts, edits, judgeEdit } = facts;
  const { repository, shell } = facts.workspace;
  const list = lister();
  const isAlwaysProtected = protectedPaths({ ...edits.policy, protected: [] }, edits.ignoreCase);
  /** The files of shell commands that are not the actor's to change. */
  const foreign = new Map<CallerCheckout, Set<string>>();

  function protection(violation: Violation, { incidental }: WriteEffect): Violation {
    const file = violation.path ?? '';
    if (GIT_LOCK.test(file))
      return { ...violation, remedy: `${shell.program} doctor --fix  # clears it if no git is running` };
    // The only protected paths outside the repository are a client's settings.
    const isBypass = incidental && (isAbsolute(file) || (HOOK_FILES.test(file) && isAlwaysProtected(file)));
    return isBypass ? { ...bypassViolation('changing it', shell), path: file } : violation;
  }

  /** A new file from a shell command is often scratch output, which needs no claim until it is committed. */
  function judgeListed(checkout: CallerCheckout, listed: ListedFiles): Violation[] {
    const isOwn = isOwnCheckout(actor, checkout);
    return listed.flatMap(({ path: file, tracked }) => {
      const violation = judgeEdit(file);
      if (!violation) return [];
      if (!isOwn) foreign.set(checkout, (foreign.get(checkout) ?? new Set<string>()).add(file));
      const passes =
        !tracked && (violation.rule === 'unclaimed-file' || (isOwn && violation.rule !== 'protected-path'));
      return passes ? [] : violation;
    });
  }

  function judgeFile(
    checkout: CallerCheckout,
    file: string,
    { path: absolute, incidental, tree }: WriteEffect,
  ): Violation[] {
    const elsewhere = checkouts.judge(checkout, file === '.' ? undefined : file);
    // A worktree may borrow an ignored folder, such as `node_modules`, through a link.
    const isBorrowed = (): boolean =>
      !absolute.startsWith(checkout.root + sep) &&
      absolute.startsWith(repository.root + sep) &&
      isIgnored(checkout.repository, file);
    if (elsewhere) return isBorrowed() ? [] : [elsewhere];
    if (tree && isFolder(absolute)) return judgeListed(checkout, list(checkout, file, true));
    const violation = judgeEdit(file);
    if (!violation) return [];
    if (incidental && existsSync(absolute))
      return isFolder(absolute) ? [] : judgeListed(checkout, list(checkout, file, false));
    if (incidental && violation.rule === 'unclaimed-file') return judgeListed(checkout, list(checkout, file, false));
    return isIgnored(checkout.repository, file) ? [] : [violation];
  }

  function judgeWrite(effect: WriteEffect): Violation[] {
    const { path: absolute, tree = false } = effect;
    const { file, checkout } = checkouts.locate(absolute, tree);
    if (file !== undefined && isOpenInGitFolder(file, tree)) return [];
    // A protected name stays protected when it is a link to somewhere else.
    const named = withSlashes(relative(repository.root, absolute));
    const names = [named.startsWith('../') || isAbsolute(named) ? undefined : named, file];
    const guarded = names
      .flatMap((name) => (name && judgeEdit(name)) || [])
      .find(({ rule }) => rule === 'protected-path');
    if (guarded) return [guarded];
    if (file === undefined) {
      const inHome = withSlashes(relative(homedir(), absolute)).toLowerCase();
      const isSetting = actor.kind === 'agent' && HOME_SETTINGS.includes(inHome);
      return isSetting ? [{ ...protectedViolation('.', edits), path: absolute }] : [];
    }
    return checkout ? judgeFile(checkout, file, effect) : [];
  }

  return {
    judge(effect) {
      const removed = effect.tree && isFolder(effect.path) ? checkouts.inside(effect.path) : [];
      return [
        ...judgeWrite(effect).map((found) => (found.rule === 'protected-path' ? protection(found, effect) : found)),
        ...removed.flatMap((checkout) => judgeIn(checkout, everything('removing the folder'), facts)),
      ];
    },
    /** Which of the files judged so far hold somebody's unsaved changes. */
    workAtStake: () =>
      [...foreign].flatMap(([checkout, files]) => {
        const hit = discardedFiles(checkout.repository, everything('')).filter((one) => files.has(one.path));
        return judgeDiscard('it would touch unsaved changes in', hit, facts.ownersIn(checkout), checkout.shell);
      }),
  };
}

/** Reads the claims and starts git only for a call that changes files. */
export async function judgeFiles(workspace: Workspace, actor: Actor, effects: Effect[]): Promise<Violation[]> {
  if (!effects.some(({ kind }) => ABOUT_FILES.has(kind))) return [];
  // An edit that passes without the tasks passes with them, so most calls need not read them.
  const isEdit = effects.every((effect) => effect.kind === 'write' && !effect.tree);
  if (isEdit && (await judgeWith(workspace, actor, effects, false)).length === 0) return [];
  return judgeWith(workspace, actor, effects, true);
}

async function judgeWith(workspace: Workspace, actor: Actor, effects: Effect[], tasks: boolean): Promise<Violation[]> {
  const deadline = Date.now() + JUDGING_MS;
  const claimed: string[] = [];
  const facts = await fileFacts(workspace, actor, claimed, tasks);
  const writes = writeRule(facts);
  const judgeDiscard = discardRule(facts);
  const judgeUnstash = unstashRule(facts, effects);
  const violations = effects.flatMap((effect): Violation | Violation[] => {
    if (Date.now() > deadline)
      throw undecided('the command changes too many files to judge in time', 'name a folder, or fewer files');
    switch (effect.kind) {
      case 'write':
        return writes.judge(effect);
      case 'discard':
        return judgeDiscard(effect);
      case 'unstash':
        return judgeUnstash(effect);
      case 'checkout': {
        const target = facts.checkouts.at(effect.folder);
        return (target && facts.checkouts.judge(target)) ?? [];
      }
      case 'claim':
        claimed.push(...effect.paths.flatMap((file) => editedPath(workspace.repository, workspace.cwd, file) ?? []));
        return [];
      default:
        return [];
    }
  });
  return [...writes.workAtStake(), ...violations];
}
