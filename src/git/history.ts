// Questions about commits and refs.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { isFile, textIfPresent } from '../base/disk.js';
import { clipped } from '../base/text.js';
import type { Repository } from './repository.js';
import { EVERY_PATH, type GitPlace, git, resolveName, splitLines, splitNul, tryGit } from './run.js';

const FORMER_TIPS_READ = 2000;

export interface Commit {
  id: string;
  parents: string[];
}

/** The commits that `tips` reach, and neither `not` nor these remotes do, newest first. Unknown ids are passed over. */
export function commitsBeyond(place: GitPlace, tips: string[], not: string[], remotes: string[]): Commit[] {
  const input = [...tips, ...not.map((id) => `^${id}`), ''].join('\n');
  const args = [
    '--no-replace-objects',
    'rev-list',
    '--topo-order',
    '--parents',
    '--ignore-missing',
    '--stdin',
    '--not',
  ];
  return splitLines(git(place, [...args, ...remotes.map((name) => `--remotes=${name}`)], { input }))
    .map((line) => line.split(' '))
    .map(([id = '', ...parents]) => ({ id, parents }));
}

/** The commits of `a..b`, or one commit by itself. Returns nothing if git cannot read the range. */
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

export function parentsOf(place: GitPlace, commit: string): string[] {
  return splitLines(git(place, ['rev-parse', `${commit}^@`]));
}

/** What a local branch points to, and then what it pointed to before, by its reflog. */
export function pastTips(place: GitPlace, branch: string): string[] {
  return splitLines(tryGit(place, ['rev-list', '--walk-reflogs', `refs/heads/${branch}`, '--']).stdout);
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

/** Every ref's tip, and the latest unpublished commits: once an amended tip is collected, it shows no ancestors. */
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

/** Drops each commit that is an ancestor of another in the list. The list goes on stdin, so it may be long. */
export function outermostCommits(place: GitPlace, commits: string[]): string[] {
  const input = commits.map((id) => `${id}^!\n`).join('');
  return splitLines(git(place, ['rev-list', '--stdin'], { input }));
}

/** The commits that `tips` have and `not` lacks, and that changed one of the paths. */
export function commitsChanging(place: GitPlace, tips: string[], not: string, paths: string[]): string[] {
  return splitLines(
    git(place, ['--literal-pathspecs', 'rev-list', '--full-history', ...tips, `^${not}`, '--', ...paths]),
  );
}

/** What the refs that have this commit in their history point to. */
export function tipsContaining(place: GitPlace, commit: string): string[] {
  return splitLines(tryGit(place, ['for-each-ref', '--format=%(objectname)', `--contains=${commit}`]).stdout);
}

/** Each local branch with its commit. `filters` are for `git for-each-ref`, such as `--merged=main`. */
export function localBranches(place: GitPlace, ...filters: string[]): Map<string, string> {
  const format = '--format=%(refname:lstrip=2) %(objectname)';
  const rows = splitLines(git(place, ['for-each-ref', format, ...filters, 'refs/heads/']));
  return new Map(rows.map((row) => row.split(' ') as [string, string]));
}

/** The commits that a ref has had, by its reflog, and has lost since. */
export function commitsLostBy(place: GitPlace, ref: string, alsoHad: string[] = []): Set<string> {
  const logged = splitLines(
    tryGit(place, ['rev-list', '--walk-reflogs', `--max-count=${FORMER_TIPS_READ}`, ref, '--']).stdout,
  );
  // The oldest entry also says what the ref held before, as after a clone.
  const first = logged.length > 0 ? resolveName(place, `${ref}@{${logged.length}}`) : undefined;
  return new Set(
    commitsBeyond(place, [...logged, ...alsoHad, ...(first ? [first] : [])], [ref], []).map(({ id }) => id),
  );
}

/** A commit's short id and subject, for people. */
export function describeCommit(place: GitPlace, commit: string): string {
  return `${commit.slice(0, 12)} (${clipped(subjectOf(place, commit), 60)})`;
}

export function wasRenamed(place: GitPlace, from: string, to: string): boolean {
  const log = ['log', '--walk-reflogs', '--no-show-signature', '--format=%gs', `refs/heads/${to}`, '--'];
  return tryGit(place, log).stdout.includes(`renamed refs/heads/${from} to `);
}

/** Takes commits newest first and returns them oldest first, without merges and missing ones. */
export function commitsToPick(place: GitPlace, commits: string[]): string[] {
  const args = ['rev-list', '--no-walk=unsorted', '--no-merges', '--ignore-missing', '--stdin'];
  return splitLines(git(place, args, { input: `${commits.join('\n')}\n` })).reverse();
}

/** The commit of a full ref name. Reads git's files, for callers that cannot afford to start git. */
export function readRef(repository: Repository, ref: string): string | undefined {
  const [loose, packed] = [join(repository.commonDir, ref), join(repository.commonDir, 'packed-refs')];
  if (isFile(loose)) return /^[0-9a-f]{40,64}/.exec(readFileSync(loose, 'utf8'))?.[0] ?? resolveName(repository, ref);
  const text = textIfPresent(packed) ?? '';
  const end = text.indexOf(` ${ref}\n`);
  // With reftable, no ref is in a file of these kinds.
  return end < 0 ? resolveName(repository, ref) : text.slice(text.lastIndexOf('\n', end) + 1, end);
}

/** What a worktree has checked out: a branch's full name, or a commit. With reftable the file names no real branch. */
export function readHead(gitDir: string): string {
  return readFileSync(join(gitDir, 'HEAD'), 'utf8').replace('ref: ', '').trim();
}

/** The branch that a worktree is rebasing, if any. For a detached HEAD git writes `detached HEAD` there. */
export function rebasedBranch(gitDir: string): string | undefined {
  const [name] = ['rebase-merge', 'rebase-apply'].flatMap(
    (folder) => textIfPresent(join(gitDir, folder, 'head-name')) ?? [],
  );
  return /^refs\/heads\/(.+)/.exec(name ?? '')?.[1];
}

/** Whether a worktree has this branch checked out, at this commit. */
export function isStillAt(
  repository: Repository,
  gitDir: string,
  { branch, head }: { branch?: string; head?: string },
): boolean {
  const ref = `refs/heads/${branch}`;
  return readHead(gitDir) === ref && readRef(repository, ref) === head;
}
