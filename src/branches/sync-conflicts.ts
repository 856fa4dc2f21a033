// What `sync` does at a conflict: it regenerates generated files, or stops and gives the next step.

import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { isFile } from '../base/disk.js';
import { pathWords, shellWord, VIOLATIONS_SHOWN } from '../base/refusal.js';
import { MINUTE } from '../base/text.js';
import { unmergedPaths } from '../git/checkout.js';
import type { BaseComparison } from '../git/comparison.js';
import { conflictsBetween, sidesIn } from '../git/merges.js';
import type { Move } from '../git/move-journal.js';
import type { Controls } from '../git/network.js';
import { type GitPlace, git, gitFailure, splitNul, tryGit } from '../git/run.js';
import { slowGit } from '../git/simple-git.js';
import { generatedBy, landSettings } from '../policy/land-settings.js';
import { findConflictMarkers } from '../review/marker-rules.js';
import { asCaller } from '../team/caller.js';
import type { Workspace } from '../team/workspace.js';
import { regenerate, rulesFor } from '../toolchain/regenerate.js';
import type { Side, Versions } from '../toolchain/regenerate-rules.js';
import { lastInBase } from './compare.js';

const LISTED = ['--pathspec-from-file=-', '--pathspec-file-nul'];

type SyncOperation = 'rebase' | 'merge';

export interface ConflictStop {
  conflicts: string[];
  /** The newest commit of the other side on each path. `by` is an agent's id, or else git's author. */
  otherSide: { path: string; by: string; commit: string; subject: string }[];
  /** Command lines, each with a comment. Without `back`, nothing was changed. */
  next: string;
  back?: string;
}

/** How `git restore` names a side. In a rebase "ours" is the base. */
function flagFor(operation: string, side: Side): string {
  return (operation === 'merge') === (side === 'author') ? '--ours' : '--theirs';
}

const editedFiles = (place: GitPlace): string[] =>
  splitNul(git(place, ['ls-files', '-z', '--modified', '--deduplicate']));

/**
 * Remembers the conflicted files as git left them, before a command works on them. The worktree had no uncommitted
 * edits when the rebase or merge began.
 */
function conflictSnapshot(place: GitPlace, operation: SyncOperation, conflicted: string[]) {
  const files = conflicted.map((path) => join(place.root, path));
  const contents = files.map((file) => existsSync(file) && readFileSync(file));
  const edited = (): string[] => editedFiles(place);
  const on = (paths: string[], ...args: string[]): void => {
    if (paths.length > 0) git(place, ['--literal-pathspecs', ...args, ...LISTED], { input: paths.join('\0') });
  };
  const sides = sidesIn(splitNul(git(place, ['ls-files', '-z', '--unmerged'])));
  const versionsOf = ([ancestor, ours, theirs]: (string | undefined)[] = []): Partial<Versions> =>
    operation === 'rebase' ? { ancestor, base: ours, author: theirs } : { ancestor, base: theirs, author: ours };
  const blobs = new Map(conflicted.map((path) => [path, versionsOf(sides.get(path))]));
  return {
    blobs,
    takeSide(side: Side): void {
      for (const [path, versions] of blobs) {
        if (versions[side]) git(place, ['--literal-pathspecs', 'restore', flagFor(operation, side), '--', path]);
        else rmSync(join(place.root, path), { force: true });
      }
    },
    /** The command's edits to other files are undone. */
    stageOnly(isTaken: (path: string) => boolean): void {
      on([...new Set([...conflicted, ...edited().filter(isTaken)])], 'add');
      on(edited(), 'restore');
    },
    putBack(): void {
      on(
        edited().filter((path) => !conflicted.includes(path)),
        'restore',
      );
      for (const [at, file] of files.entries()) {
        const content = contents[at];
        if (content) writeFileSync(file, content);
        else rmSync(file, { force: true });
      }
    },
  };
}

/** Whether these files still hold git's markers, and no other has an edit that is not staged. */
export function isAsGitLeftIt(place: GitPlace, conflicted: string[]): boolean {
  const hasMarkers = (path: string): boolean =>
    isFile(join(place.root, path)) &&
    findConflictMarkers(path, readFileSync(join(place.root, path), 'utf8')).length > 0;
  return conflicted.every(hasMarkers) && editedFiles(place).every((path) => conflicted.includes(path));
}

/** Returns the next conflict's paths, if any. Throws if git stops for another cause, after aborting if `mayAbort`. */
async function continueOperation(
  { root, env }: GitPlace,
  operation: SyncOperation,
  mayAbort: boolean,
): Promise<string[]> {
  const [place, args] = [{ root, env: { ...env, GIT_EDITOR: 'true' } }, [operation, '--continue']];
  const { status, stderr } = await slowGit(place, args);
  const conflicted = unmergedPaths(place);
  if (status === 0 || conflicted.length > 0) return conflicted;
  if (mayAbort) tryGit(place, [operation, '--abort']);
  throw gitFailure(args, stderr);
}

function sides(
  { repository }: Workspace,
  comparison: BaseComparison,
  conflicts: string[],
): Pick<ConflictStop, 'conflicts' | 'otherSide'> {
  const otherSide = conflicts.slice(0, VIOLATIONS_SHOWN).flatMap((path) => {
    const last = lastInBase(repository, comparison, path, true);
    return last ? { path, ...last } : [];
  });
  return { conflicts, otherSide };
}

/** Generated files are not resolved by hand. `sync` regenerates them, since it notices when that loses a change. */
function nextStep({ repository, policy, shell }: Workspace, operation: string, conflicts: string[]): string {
  const { regenerate } = landSettings(policy);
  const generated = conflicts.filter(generatedBy(regenerate, repository.ignoreCase));
  const others = conflicts.filter((path) => !generated.includes(path));
  const add = (paths: string[]): string => `git --literal-pathspecs add -- ${pathWords(shell, paths)}`;
  const finish = `${add(conflicts)} && GIT_EDITOR=true git ${operation} --continue`;
  if (generated.length === 0) return `${finish}  # first resolve the conflicts in those files`;
  if (others.length === 0) {
    const restore = `git --literal-pathspecs restore ${flagFor(operation, 'base')} -- ${pathWords(shell, generated)}`;
    return `${restore}  # then make your change again with the tool that writes the file, and run: ${finish}`;
  }
  const commands = rulesFor(regenerate, generated, repository.ignoreCase).map(({ command }) =>
    command.map(shellWord).join(' '),
  );
  const making = commands.join(' && ').replace(/\s+/g, ' ');
  return `${add(others)} && ${shell.program} sync  # first resolve the conflicts in those files; it then makes the generated ones with: ${making}`;
}

/** Describes a rebase or merge that git has stopped at a conflict. */
export function stoppedOperation(workspace: Workspace, operation: string, comparison: BaseComparison): ConflictStop {
  const conflicts = unmergedPaths(workspace.repository);
  return {
    ...sides(workspace, comparison, conflicts),
    next: nextStep(workspace, operation, conflicts),
    back: `git ${operation} --abort`,
  };
}

/** Uncommitted edits are in the way. `move` is given when the commits themselves could be replayed. */
export function stopAt(
  workspace: Workspace,
  comparison: BaseComparison,
  how: 'edits-first' | 'edits-marked',
  move?: Move,
): ConflictStop {
  const { repository, shell } = workspace;
  const merged = move?.conflicted ?? conflictsBetween(repository, comparison.head, comparison.base, comparison.base);
  // A commit may conflict on the way though a later one takes that back.
  const conflicts = merged.length > 0 ? merged : comparison.incoming;
  if (how === 'edits-first' || !move) {
    const next = `git status  # nothing was changed: commit your edits, then run \`${shell.program} sync\` again`;
    return { ...sides(workspace, comparison, conflicts), next };
  }
  return {
    ...sides(workspace, comparison, conflicts),
    next: `git --literal-pathspecs add -- ${pathWords(workspace.shell, conflicts)}  # first resolve the conflicts there, where yours is the upper side; then commit`,
    back: `git --literal-pathspecs restore --source=${move.files[0].slice(0, 12)} -- ${pathWords(workspace.shell, conflicts)}  # your version of those files`,
  };
}

/**
 * Continues for as long as only generated files conflict. Returns whether git has finished. If not, git is left at the
 * conflict as usual.
 */
export async function settleGenerated(
  workspace: Workspace,
  operation: SyncOperation,
  firstConflicts: string[],
  notices: string[],
  { isResumed, ...controls }: Controls & { isResumed?: boolean },
): Promise<boolean> {
  const { repository, policy } = workspace;
  const settings = landSettings(policy);
  for (let conflicted = firstConflicts; conflicted.length > 0; ) {
    const rules = rulesFor(settings.regenerate, conflicted, repository.ignoreCase);
    if (rules.length === 0) return false;
    const stop = conflictSnapshot(repository, operation, conflicted);
    const deadline = AbortSignal.timeout(settings.timeoutMinutes * MINUTE);
    const job = { rules, blobs: stop.blobs, takeSide: stop.takeSide };
    const breakage = await regenerate({ repository, checkout: repository }, job, { ...controls, deadline });
    if (breakage) {
      stop.putBack();
      notices.push(`${breakage.summary}, so the conflict is left to you${breakage.log ? `: see ${breakage.log}` : ''}`);
      return false;
    }
    stop.stageOnly(generatedBy(rules, repository.ignoreCase));
    notices.push(`settled a conflict by generating ${conflicted.join(', ')} again`);
    // Aborting would lose what the caller has resolved by hand.
    conflicted = await continueOperation(asCaller(workspace), operation, !isResumed);
  }
  return true;
}
