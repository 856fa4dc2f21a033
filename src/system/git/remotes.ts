// What the clone knows of its remotes, without asking them.
import { type GitPlace, git, splitLines, tryGit } from './run.js';

export function listRemotes(place: GitPlace): string[] {
  return splitLines(git(place, ['remote']));
}

export function hasTrackingBranches(place: GitPlace, remote: string): boolean {
  return tryGit(place, ['config', `remote.${remote}.fetch`]).status === 0;
}
