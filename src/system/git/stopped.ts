// A rebase or merge that has stopped at a conflict, in a worktree that had no uncommitted edits.
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Side, Versions } from '../../core/land/survival.js';
import { findConflictMarkers } from '../../core/review/conflict-markers.js';
import { isFile } from '../disk.js';
import { unmergedPaths } from './checkout.js';
import { slowGit } from './client.js';
import { sidesIn } from './merges.js';
import { type GitPlace, git, gitFailure, splitNul, tryGit } from './run.js';

export type Operation = 'rebase' | 'merge';

const LISTED = ['--pathspec-from-file=-', '--pathspec-file-nul'];

/** How `git restore` names a side. In a rebase "ours" is the base. */
export function flagFor(operation: string, side: Side): string {
  return (operation === 'merge') === (side === 'author') ? '--ours' : '--theirs';
}

const editedFiles = (place: GitPlace): string[] =>
  splitNul(git(place, ['ls-files', '-z', '--modified', '--deduplicate']));

/** Remembers the conflicted files as git left them, before a command works on them. */
export function conflictSnapshot(place: GitPlace, operation: Operation, conflicted: string[]) {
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
export async function continueOperation(
  { root, env }: GitPlace,
  operation: Operation,
  mayAbort: boolean,
): Promise<string[]> {
  const [place, args] = [{ root, env: { ...env, GIT_EDITOR: 'true' } }, [operation, '--continue']];
  const { status, stderr } = await slowGit(place, args);
  const conflicted = unmergedPaths(place);
  if (status === 0 || conflicted.length > 0) return conflicted;
  if (mayAbort) tryGit(place, [operation, '--abort']);
  throw gitFailure(args, stderr);
}
