// The files of a working tree, as git sees them. Nothing here takes the index's lock.
import { statSync } from 'node:fs';
import path from 'node:path';
import type { Repository } from './repository.js';
import { type GitPlace, git, splitNul } from './run.js';

/** Gives a function that lists the tracked files: the same array until the index changes. */
export function trackedFiles(repository: Repository): () => string[] {
  let stamp: string | undefined;
  let files: string[] = [];
  return () => {
    const index = statSync(path.join(repository.gitDir, 'index'), { throwIfNoEntry: false });
    const current = index && `${index.ino} ${index.size} ${index.mtimeMs}`;
    // A conflicted file is listed once for each side.
    if (current !== stamp) files = [...new Set(splitNul(git(repository, ['ls-files', '-z'])))];
    stamp = current;
    return files;
  };
}

/** Every path that is staged, edited or untracked: all, or those at or under `within`. */
export function uncommittedPaths(place: GitPlace, within: string[] = []): string[] {
  const options = ['--porcelain', '-z', '--no-renames', '--untracked-files=all', '--ignore-submodules=none'];
  const args = ['--literal-pathspecs', '--no-optional-locks', 'status', ...options, '--', ...within];
  // ` M src/a.ts`: two letters and a space, then the path
  return splitNul(git(place, args)).map((line) => line.slice(3));
}

/** Tracked files, and new ones that git does not ignore: all, or those at or under `within`. */
export function listFiles(place: GitPlace, within: string[] = []): { path: string; tracked: boolean }[] {
  const args = ['--literal-pathspecs', 'ls-files', '-z', '-t', '--cached', '--others', '--exclude-standard'];
  // `H src/a.ts` is tracked, and `? out.log` is not.
  const lines = splitNul(git(place, [...args, '--', ...within]));
  return lines.map((line) => ({ path: line.slice(2), tracked: line[0] !== '?' }));
}

/** The paths in which the index, or else the working tree with its new files, differs from a commit or tree. */
export function pathsChangedSince(place: GitPlace, since: string, { staged }: { staged: boolean }): string[] {
  const flags = ['--name-only', '-z', '--no-renames', '--no-ext-diff', ...(staged ? ['--cached'] : [])];
  const untracked = staged ? '' : git(place, ['ls-files', '-z', '--others', '--exclude-standard']);
  return [...new Set(splitNul(git(place, ['diff', ...flags, since, '--']) + untracked))];
}

/** The files that git ignores, but for those in folders of these names, at any depth. */
export function ignoredFiles(place: GitPlace, except: string[]): string[] {
  const left = except.flatMap((folder) => [`:(exclude,glob)**/${folder}`, `:(exclude,glob)**/${folder}/**`]);
  return splitNul(git(place, ['ls-files', '-z', '--others', '--ignored', '--exclude-standard', '--', ...left]));
}
