// The index, and the working tree beside it. The index is the one that the place's GIT_INDEX_FILE names, or else the
// worktree's own.
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { spawnSync } from '../process/spawn.js';
import type { Repository } from './repository.js';
import { type GitPlace, git, gitReason, splitNul } from './run.js';

const LITERAL = '--literal-pathspecs';

/** The given files in which the index differs from a tree. */
export function stagedAmong(place: GitPlace, tree: string, files: string[]): string[] {
  return splitNul(git(place, [LITERAL, 'diff-index', '--cached', '--name-only', '-z', tree, '--', ...files]));
}

/** Writes those of the files that the index holds into a folder, and gives them. */
export function copyOutOfIndex(place: GitPlace, files: string[], folder: string): string[] {
  const held = splitNul(git(place, [LITERAL, 'ls-files', '-z', '--', ...files]));
  git(place, ['checkout-index', '--ignore-skip-worktree-bits', `--prefix=${folder}/`, '--', ...new Set(held)]);
  return held;
}

/** A file that is gone is staged as deleted. */
export function stageFiles(place: GitPlace, files: string[]): void {
  git(place, ['update-index', '--add', '--remove', '--', ...files]);
}

export function unstageFiles(place: GitPlace, files: string[]): void {
  git(place, [LITERAL, 'reset', '--quiet', '--', ...files]);
}

/** Sets the index to a tree, and touches no file. */
export function resetIndex(place: GitPlace, tree: string): void {
  git(place, ['read-tree', '--reset', '-i', tree]);
}

/** Runs `git commit` with its hooks. Returns git's reason on failure, which is empty at a terminal, where git shows it. */
export function commitIndex(place: GitPlace, subject: string, atTerminal = false): string | undefined {
  // At a terminal a hook or a signing program may ask something, and our hook recognises a person by the terminal.
  const output = atTerminal ? 2 : 'pipe';
  const { status, stdout, stderr } = spawnSync('git', ['commit', '--quiet', '-m', subject], {
    cwd: place.root,
    env: place.env,
    stdio: [atTerminal ? 'inherit' : 'ignore', output, output],
    encoding: 'utf8',
    maxBuffer: 1024 ** 3,
  });
  return status === 0 ? undefined : gitReason(`${stdout ?? ''}${stderr ?? ''}`);
}

/** For each of the files that had a conflict and has been added since, the blobs of its sides. */
export function resolvedSides(place: GitPlace, files: string[]): Map<string, string[]> {
  const [wanted, sides] = [new Set(files), new Map<string, string[]>()];
  // 100644 5716ca5… 2 TAB docs/a.md
  for (const row of splitNul(git(place, ['ls-files', '-z', '--resolve-undo']))) {
    const [, blob = '', path = ''] = /^100\d+ (\w+) [23]\t(.*)$/s.exec(row) ?? [];
    if (wanted.has(path)) sides.set(path, [...(sides.get(path) ?? []), blob]);
  }
  return sides;
}

/** Returns a function that lists the tracked files: the same array until the index changes. */
export function trackedFiles(repository: Repository): () => string[] {
  let stamp: string | undefined;
  let files: string[] = [];
  return () => {
    const index = statSync(join(repository.gitDir, 'index'), { throwIfNoEntry: false });
    const current = index && `${index.ino} ${index.size} ${index.mtimeMs}`;
    // A conflicted file is listed once for each side.
    if (current !== stamp) files = [...new Set(splitNul(git(repository, ['ls-files', '-z'])))];
    stamp = current;
    return files;
  };
}

/** Every path that is staged, edited or untracked: all, or those at or under `within`. Takes no lock. */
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
