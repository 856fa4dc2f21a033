// What a branch or a push adds, and making its commits and refs.
import type { Base } from './base.js';
import { emptyTree, type GitPlace, git, splitLines, splitNul, tryGit } from './run.js';

/** The commits of `tip` that `known` (arguments for rev-list) lack, newest first, and what they were built on. */
export function newCommits(place: GitPlace, tip: string, known: string[]): { commits: string[]; bases: string[] } {
  const listed = splitLines(git(place, ['rev-list', '--boundary', '--ignore-missing', tip, '--not', ...known, '--']));
  const commits = listed.filter((row) => !row.startsWith('-'));
  const boundary = listed.filter((row) => row.startsWith('-')).map((row) => row.slice(1));
  if (commits.length === 0) return { commits, bases: [tip] };
  if (boundary.length === 0) return { commits, bases: [emptyTree(place)] };
  return { commits, bases: independentCommits(place, boundary) };
}

/**
 * The branch's own commits. The base's local branch and its tracking branch may each be ahead of the other, and what
 * either has is not the branch's, unless that would leave it nothing.
 */
export function commitsOnBase(place: GitPlace, tip: string, base: Base): { commits: string[]; bases: string[] } {
  const twins = base.branch ? [`refs/heads/${base.branch}`, `refs/remotes/origin/${base.branch}`] : [];
  const own = newCommits(place, tip, [base.commit, ...twins]);
  return own.commits.length > 0 || !base.remote ? own : newCommits(place, tip, [base.commit]);
}

/** The paths whose working file differs from the index, with those that git does not know yet. */
export function unstagedPaths(place: GitPlace): string[] {
  const flags = ['-z', '--modified', '--others', '--exclude-standard'];
  const listed = splitNul(git(place, ['ls-files', ...flags]));
  return [...new Set(listed.filter((path) => !path.endsWith('/')))];
}

/** Unlike `git commit`, `commit-tree` does not sign unless it is told to. */
export function commitTree(place: GitPlace, tree: string, parents: string[], message: string): string {
  const signs = git(place, ['config', '--type=bool', '--default=false', 'commit.gpgSign']).trim() === 'true';
  const flags = [...(signs ? ['--gpg-sign'] : []), ...parents.flatMap((id) => ['-p', id])];
  const input = `${message.trimEnd()}\n`;
  return git(place, ['-c', 'i18n.commitEncoding=UTF-8', 'commit-tree', ...flags, tree], { input }).trim();
}

export function putBranch(place: GitPlace, branch: string, commit: string): void {
  git(place, ['branch', '--force', '--no-track', branch, commit]);
}

/** Git itself keeps a branch that a worktree has checked out, or is rebasing. */
export function deleteUnusedBranches(place: GitPlace, branches: string[]): void {
  if (branches.length > 0) tryGit(place, ['branch', '--quiet', '-D', '--', ...branches]);
}

/** Drops each commit that is an ancestor of another in the list, however far back. */
export function independentCommits(place: GitPlace, commits: string[]): string[] {
  return splitLines(git(place, ['merge-base', '--independent', ...commits]));
}
