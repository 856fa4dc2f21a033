// The commits that `land` makes, and reading them back from the base.
import { type AuthoredCommit, HANDOFF_TRAILER, parseTrailer } from '../../core/land/commit-message.js';
import type { BaseCommit } from '../../core/land/returns.js';
import { type GitPlace, git, splitLines, splitNul, tryGit } from '../git/run.js';

const LOG = ['--literal-pathspecs', 'log', '-z', '--encoding=UTF-8', '--no-show-signature', '--reverse', '--stdin'];

/** What the base gained after `since`, along its first parents and oldest first. With `paths`, only what changed those. */
export function baseCommits(place: GitPlace, since: string, tip: string, paths: string[] = []): BaseCommit[] {
  const format = `--format=%H%n%an%n%(trailers:key=${HANDOFF_TRAILER},valueonly)`;
  const input = [`${since}..${tip}`, '--', ...paths.filter((path) => !path.includes('\n')), ''].join('\n');
  return splitNul(git(place, ['-c', 'log.follow=false', ...LOG, '--first-parent', format], { input })).map((row) => {
    const [id = '', author = '', value = ''] = row.split('\n');
    return { id, author, landed: parseTrailer(value) };
  });
}

/** These commits, oldest first. Merges are left out, unless there is nothing else. */
export function authoredCommits(place: GitPlace, newestFirst: string[]): AuthoredCommit[] {
  const input = `${newestFirst.join('\n')}\n`;
  const rows = splitNul(git(place, [...LOG, '--no-walk=unsorted', '--format=%P%n%an <%ae>%n%B'], { input }));
  const commits = rows.map((row) => {
    const [parents = '', author = '', ...message] = row.split('\n');
    return { isMerge: parents.includes(' '), author, message: message.join('\n') };
  });
  return commits.every(({ isMerge }) => isMerge) ? commits : commits.filter(({ isMerge }) => !isMerge);
}

/** Whether the branch here once had this commit, and has been amended or rebased since. */
export function wasRewritten(place: GitPlace, branch: string, commit: string): boolean {
  const { stdout } = tryGit(place, ['rev-list', '--walk-reflogs', `refs/heads/${branch}`, '--']);
  const [tip = commit, ...earlier] = splitLines(stdout);
  if (tip === commit || !earlier.includes(commit)) return false;
  return tryGit(place, ['merge-base', '--is-ancestor', commit, tip]).status === 1;
}

/** Whether `tip` has each commit of `old`, itself or as a copy with the same patch, as after a clean rebase. */
export function hasCopyOf(place: GitPlace, tip: string, old: string): boolean {
  const { status, stdout } = tryGit(place, ['rev-list', '--right-only', '--cherry-pick', `${tip}...${old}`, '--']);
  return status === 0 && stdout === '';
}
