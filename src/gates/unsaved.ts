// What a command would discard: unsaved files, and entries of the stash. Nothing here takes the index's lock.

import { rebasedBranch } from '../git/history.js';
import { inProgress } from '../git/in-progress.js';
import type { Repository } from '../git/repository.js';
import { currentBranch, type GitPlace, git, resolveName, splitLines, splitNul, tryGit } from '../git/run.js';
import type { DiscardEffect, UnsavedState } from './effects.js';
import type { StashEntry } from './work-rules.js';

interface UnsavedFile {
  /** From the root. It ends in a slash for a repository inside this one. */
  path: string;
  state: UnsavedState;
}

/** More than this would not fit on a command line, so the whole checkout is taken. */
const MOST_PATHSPECS = 500;
const CONFLICTED = /^(U.|.U|AA|DD)/;
const NAMES = ['--name-only', '-z', '--no-renames', '--no-ext-diff', '--no-relative'];

/** Runs a listing for the command's pathspecs. If git does not take them, the whole checkout is listed. */
function listed(checkout: Repository, { folder, pathspecs = [] }: DiscardEffect, args: string[]): string[] {
  const command = ['--no-optional-locks', ...args, '--'];
  const isNarrow = folder !== undefined && pathspecs.length > 0 && pathspecs.length <= MOST_PATHSPECS;
  const narrow = isNarrow ? tryGit({ root: folder, env: checkout.env }, [...command, ...pathspecs]) : undefined;
  return splitNul(narrow?.status === 0 ? narrow.stdout : git(checkout, command));
}

/** What a stopped merge, pick or revert has staged by itself. It is nobody's work, since git can make it again. */
function stagedByGit(checkout: Repository): Set<string> {
  const { operation, commits = [resolveName(checkout, 'REVERT_HEAD') ?? []].flat() } = inProgress(checkout) ?? {};
  const ranges = commits.map((commit) => (operation === 'merge' ? `HEAD...${commit}` : `${commit}^!`));
  return new Set(ranges.flatMap((range) => splitNul(tryGit(checkout, ['diff', ...NAMES, range, '--']).stdout)));
}

function trackedChanges(checkout: Repository, effect: DiscardEffect): UnsavedFile[] {
  const options = ['--porcelain', '-z', '--no-renames', '--untracked-files=no', '--ignore-submodules=dirty'];
  // `MM src/a.ts`: the index against HEAD, the file against the index, then the path
  const lines = listed(checkout, effect, ['status', ...options]).filter((line) => !CONFLICTED.test(line));
  const automatic = lines.some((line) => line[0] !== ' ') ? stagedByGit(checkout) : new Set();
  return lines.flatMap((line): UnsavedFile[] => {
    const path = line.slice(3);
    const staged = line[0] !== ' ' && !automatic.has(path) ? [{ path, state: 'staged' } as const] : [];
    return line[1] === ' ' ? staged : [...staged, { path, state: 'edited' }];
  });
}

function newFiles(checkout: Repository, effect: DiscardEffect): UnsavedFile[] {
  const { takes, spared = [], sparesNewFolders } = effect;
  const options = [...spared.map((pattern) => `--exclude=${pattern}`), ...(sparesNewFolders ? ['--directory'] : [])];
  const others = (leftOut: string): string[] =>
    listed(checkout, effect, ['ls-files', '-z', '--full-name', '--others', ...options, leftOut]).filter(
      (path) => !(sparesNewFolders && path.endsWith('/')),
    );
  const untracked = new Set(others('--exclude-standard'));
  const all = takes.includes('ignored') ? others('--exclude=node_modules/') : [];
  return [
    ...[...untracked].map((path) => ({ path, state: 'untracked' }) as const),
    ...all.filter((path) => !untracked.has(path)).map((path) => ({ path, state: 'ignored' }) as const),
  ];
}

/** The files in which the command's source differs from HEAD. */
export function differingFiles(checkout: Repository, effect: DiscardEffect): string[] {
  const [head, source] = ['HEAD', effect.source ?? 'HEAD'].map((name) =>
    resolveName(checkout, `${name === '-' ? '@{-1}' : name}^{tree}`),
  );
  return head && source && head !== source ? listed(checkout, effect, ['diff', ...NAMES, head, source]) : [];
}

export function discardedFiles(checkout: Repository, effect: DiscardEffect): UnsavedFile[] {
  const { takes, source, onlyDiffering } = effect;
  const differing = new Set(source ? differingFiles(checkout, effect) : []);
  const takesAny = (...states: UnsavedState[]): boolean => states.some((state) => takes.includes(state));
  const found = [
    ...(takesAny('staged', 'edited') ? trackedChanges(checkout, effect) : []),
    ...(takesAny('untracked', 'ignored') || differing.size > 0 ? newFiles(checkout, effect) : []),
  ];
  return found.filter(({ path, state }) =>
    // A new file is overwritten when the source has one of that name.
    onlyDiffering ? differing.has(path) : takes.includes(state) || (state === 'untracked' && differing.has(path)),
  );
}

function reflog(place: GitPlace, ref: string, format: string): string[] {
  const args = ['log', '--walk-reflogs', '--no-show-signature', '--date=unix', `--format=${format}`, ref, '--'];
  return splitLines(tryGit(place, args).stdout);
}

/** Each branch or detached commit that a worktree has been on, with the time at which it left. */
function pastCheckouts(worktree: Repository): { name: string; until: number }[] {
  const left = reflog(worktree, 'HEAD', '%gd %gs').flatMap((line) => {
    // HEAD@{1700000000} checkout: moving from topic to main
    const [, time, name] =
      /\{(\d+)\} (?:checkout: moving from |Branch: renamed refs\/heads\/)(\S+) to /.exec(line) ?? [];
    return name ? { name, until: Number(time) } : [];
  });
  const rebased = rebasedBranch(worktree.gitDir);
  const current = currentBranch(worktree) ?? resolveName(worktree, 'HEAD') ?? '';
  return [...left, ...[current, rebased ?? current].map((name) => ({ name, until: Infinity }))];
}

/**
 * Newest first. All worktrees share the stash, and git records only the branch on which an entry was made. A branch is
 * checked out in one worktree at a time, so the reflog tells which worktree that was.
 */
export function stashEntries(worktree: Repository): StashEntry[] {
  const lines = reflog(worktree, 'refs/stash', '%H %ct %P%x00%s');
  const held = lines.length > 0 ? pastCheckouts(worktree) : [];
  return lines.map((line) => {
    const [ids = '', subject = ''] = line.split('\0');
    const [id = '', time, parent] = ids.split(' ');
    // `WIP on topic: 1a2b3c subject`, or `On (no branch): message`
    const branch = /^(?:WIP on|On) ([^: ]+):/.exec(subject)?.[1];
    const isFromHere = held.some(({ name, until }) => name === (branch ?? parent) && until >= Number(time));
    return { id, branch, isFromHere };
  });
}

export function stashedPaths(place: GitPlace, { id }: StashEntry): string[] {
  return splitNul(git(place, ['stash', 'show', '--include-untracked', '--name-only', '-z', '--no-renames', id]));
}
