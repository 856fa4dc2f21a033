import { type GitPlace, git, splitNul } from './run.js';

/** Every path that is staged, edited or untracked. */
export function uncommittedPaths(place: GitPlace): string[] {
  const options = ['--porcelain', '-z', '--no-renames', '--untracked-files=all', '--ignore-submodules=none'];
  // ` M src/a.ts`: two letters and a space, then the path
  return splitNul(git(place, ['--no-optional-locks', 'status', ...options])).map((line) => line.slice(3));
}
