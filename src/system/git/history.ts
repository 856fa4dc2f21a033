// Questions about commits.
import { EVERY_PATH, type GitPlace, git, splitLines, splitNul, tryGit } from './run.js';

export interface Commit {
  id: string;
  parents: string[];
}

/** The commits that `tips` reach, and neither `not` nor these remotes do, newest first. Unknown ids are passed over. */
export function commitsBeyond(place: GitPlace, tips: string[], not: string[], remotes: string[]): Commit[] {
  const input = [...tips, ...not.map((id) => `^${id}`), ''].join('\n');
  const args = ['--no-replace-objects', 'rev-list', '--parents', '--ignore-missing', '--stdin', '--not'];
  return splitLines(git(place, [...args, ...remotes.map((name) => `--remotes=${name}`)], { input }))
    .map((line) => line.split(' '))
    .map(([id = '', ...parents]) => ({ id, parents }));
}

/** The commits of `a..b`, or one commit by itself. Nothing if git cannot read it. */
export function commitsNamed(place: GitPlace, range: string): string[] | undefined {
  const { status, stdout } = tryGit(place, ['rev-list', '--no-walk', '--end-of-options', range, '--']);
  return status === 0 ? splitLines(stdout) : undefined;
}

/** What a commit changed. For a merge, what differs from git's own result. */
export function pathsOfCommit(place: GitPlace, { id, parents }: Commit): string[] {
  const merges = parents.length > 2 ? '--diff-merges=first-parent' : '--diff-merges=remerge';
  const args = ['log', '--max-count=1', '--format=', '--no-show-signature', '--root', merges, ...EVERY_PATH, id, '--'];
  return splitNul(git(place, args));
}

export function subjectOf(place: GitPlace, commit: string): string {
  return git(place, ['log', '-1', '--format=%s', '--encoding=UTF-8', '--no-show-signature', commit, '--']).trim();
}

export function mergeBase(place: GitPlace, a: string, b: string): string | undefined {
  return tryGit(place, ['merge-base', a, b]).stdout.trim() || undefined;
}

/** How many commits `tip` has that `other` lacks. */
export function commitsAhead(place: GitPlace, tip: string, other: string): number {
  return Number(tryGit(place, ['rev-list', '--count', `${other}..${tip}`, '--']).stdout);
}

/** The newest commit of HEAD that changed one of the paths. */
export function lastChangeOf(place: GitPlace, paths: string[]): string | undefined {
  const args = ['--literal-pathspecs', 'rev-list', '--max-count=1', 'HEAD', '--', ...paths];
  return tryGit(place, args).stdout.trim() || undefined;
}

/** With the latest unpublished commits too: a tip that is amended and then collected no longer shows its ancestors. */
export function refTips(place: GitPlace): string[] {
  const listed = (...args: string[]): string[] => splitLines(git(place, ['rev-list', '--all', ...args]));
  return [...new Set([...listed('--no-walk'), ...listed('--max-count=200', '--not', '--remotes')])];
}

/** Fails if the branch is no longer at `from`. */
export function moveBranch(place: GitPlace, branch: string, move: { from: string; to: string; why: string }): void {
  git(place, ['update-ref', '-m', move.why, `refs/heads/${branch}`, move.to, move.from]);
}

/** When a commit was made, in milliseconds. */
export function committedAt(place: GitPlace, commit: string): number {
  return 1000 * Number(git(place, ['log', '-1', '--format=%ct', '--no-show-signature', commit, '--']));
}

/** The newest commit of `from..to` that changed a path. */
export function lastCommitOn(
  place: GitPlace,
  from: string,
  to: string,
  path: string,
): { id: string; author: string; subject: string } | undefined {
  const flags = ['-1', '--format=%H%n%an%n%s', '--encoding=UTF-8', '--no-show-signature', '--no-follow'];
  const [id, author = '', subject = ''] = git(place, [
    '--literal-pathspecs',
    'log',
    ...flags,
    `${from}..${to}`,
    '--',
    path,
  ]).split('\n');
  return id ? { id, author, subject } : undefined;
}

/** A patch of one file or folder, which no setting changes. It names both blobs, so it differs for each state. */
export function patchOf(place: GitPlace, from: string, to: string, path: string, context = 0): string {
  const flags = ['-r', '-p', `--unified=${context}`, '--full-index', '--no-renames', '--ignore-submodules=none'];
  return git(place, ['--literal-pathspecs', 'diff-tree', ...flags, from, to, '--', path], {
    env: { GIT_DIFF_OPTS: undefined },
  });
}

/** For each object, the commit that it is or that it tags. A tag may also point to a tree or a blob. */
export function peeledCommits(place: GitPlace, ids: string[]): (string | undefined)[] {
  const input = ids.map((id) => `${id}^{commit}\n`).join('');
  const rows = splitLines(git(place, ['cat-file', '--batch-check=%(objectname)'], { input }));
  return rows.map((row) => (row.endsWith(' missing') ? undefined : row));
}

/** Those of the commits that no other of them has in its history. */
export function outermostCommits(place: GitPlace, commits: string[]): string[] {
  const input = commits.map((id) => `${id}^!\n`).join('');
  return splitLines(git(place, ['rev-list', '--stdin'], { input }));
}

/** The commits that `tips` have and `not` lacks, and that changed one of the paths. */
export function commitsChanging(place: GitPlace, tips: string[], not: string, paths: string[]): string[] {
  return splitLines(git(place, ['--literal-pathspecs', 'rev-list', ...tips, `^${not}`, '--', ...paths]));
}

/** What the refs that have this commit in their history point to. */
export function tipsContaining(place: GitPlace, commit: string): string[] {
  return splitLines(tryGit(place, ['for-each-ref', '--format=%(objectname)', `--contains=${commit}`]).stdout);
}

/** Each local branch in a folder such as `agent`, with its commit. */
export function branchesUnder(place: GitPlace, folder: string): [branch: string, commit: string][] {
  const rows = splitLines(
    git(place, ['for-each-ref', '--format=%(refname:lstrip=2) %(objectname)', `refs/heads/${folder}/`]),
  );
  return rows.map((row) => row.split(' ') as [string, string]);
}
