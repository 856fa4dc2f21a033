// Works on an index: the one that the place's GIT_INDEX_FILE names, or else the worktree's own.
import { spawnSync } from 'node:child_process';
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
