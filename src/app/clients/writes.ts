// Brings the edit rule to the files that a tool call would write.
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import type { Violation } from '../../core/answers/violation.js';
import { CLIENTS } from '../../core/clients/index.js';
import { isWithin } from '../../core/paths/paths.js';
import { protectedViolation } from '../../core/rules/edit-rule.js';
import { bypassViolation } from '../../core/rules/effect-rule.js';
import type { WriteEffect } from '../../core/rules/effects.js';
import { isOpenInGitFolder, protectedPaths } from '../../core/rules/protected.js';
import { isOwnCheckout, judgeDiscard } from '../../core/rules/work-rule.js';
import { isFolder } from '../../system/disk.js';
import { isIgnored } from '../../system/git/run.js';
import { discardedFiles } from '../../system/git/unsaved.js';
import { listFiles } from '../../system/git/working-files.js';
import { withSlashes } from '../../system/program.js';
import type { Place } from './checkouts.js';
import { everything, judgeIn } from './discards.js';
import type { FileFacts } from './file-facts.js';

/** Of the paths that are always protected, those that decide whether hooks run, and for whom. */
const HOOK_FILES =
  /^\.git($|\/(hooks|config|comunicate|worktrees\/[^/]+\/(comunicate|config)))|husky|hooks|lefthook|pre-commit|^\.\w+\/(settings|config)/i;
/** A client's settings in the home folder can turn the project's hooks off. */
const HOME_SETTINGS = CLIENTS.flatMap(({ home }) => home?.settings ?? []);
const GIT_LOCK = /^\.git\/.*\.lock$/;
/** Past this many paths, as a pattern can give, one listing of the whole checkout is quicker. */
const MOST_SINGLE_LISTINGS = 4;

type Listed = ReturnType<typeof listFiles>;

/** Lists the files at or under a path that git does not ignore. */
function lister(): (checkout: Place, file: string, isTree: boolean) => Listed {
  const whole = new Map<Place, Map<string, Listed[number]>>();
  let asked = 0;
  return (checkout, file, isTree) => {
    if (++asked <= MOST_SINGLE_LISTINGS || file === '.') return listFiles(checkout.repository, [file]);
    const all =
      whole.get(checkout) ?? new Map(listFiles(checkout.repository).map((one) => [one.path.normalize(), one]));
    whole.set(checkout, all);
    return isTree ? [...all.values()].filter((one) => isWithin(one.path, file)) : [all.get(file) ?? []].flat();
  };
}

export function writeRule(facts: FileFacts): { judge(effect: WriteEffect): Violation[]; workAtStake(): Violation[] } {
  const { actor, checkouts, edits, judgeEdit } = facts;
  const { repository, shell } = facts.workspace;
  const list = lister();
  const isAlwaysProtected = protectedPaths({ ...edits.policy, protected: [] }, edits.ignoreCase);
  /** The files of shell commands that are not the actor's to change. */
  const foreign = new Map<Place, Set<string>>();

  function protection(violation: Violation, { incidental }: WriteEffect): Violation {
    const file = violation.path ?? '';
    if (GIT_LOCK.test(file))
      return { ...violation, remedy: `${shell.program} doctor --fix  # clears it if no git is running` };
    // The only protected paths outside the repository are a client's settings.
    const isBypass = incidental && (path.isAbsolute(file) || (HOOK_FILES.test(file) && isAlwaysProtected(file)));
    return isBypass ? { ...bypassViolation('changing it', shell), path: file } : violation;
  }

  /** A new file from a shell command is often scratch output, which needs no claim until it is committed. */
  function judgeListed(checkout: Place, listed: Listed): Violation[] {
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

  function judgeFile(checkout: Place, file: string, { path: absolute, incidental, tree }: WriteEffect): Violation[] {
    const elsewhere = checkouts.judge(checkout, file === '.' ? undefined : file);
    // A worktree may borrow an ignored folder, such as `node_modules`, through a link.
    const isBorrowed = (): boolean =>
      !absolute.startsWith(checkout.root + path.sep) &&
      absolute.startsWith(repository.root + path.sep) &&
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
    const named = withSlashes(path.relative(repository.root, absolute));
    const names = [named.startsWith('../') || path.isAbsolute(named) ? undefined : named, file];
    const guarded = names
      .flatMap((name) => (name && judgeEdit(name)) || [])
      .find(({ rule }) => rule === 'protected-path');
    if (guarded) return [guarded];
    if (file === undefined) {
      const inHome = withSlashes(path.relative(homedir(), absolute)).toLowerCase();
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
