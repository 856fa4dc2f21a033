// The unsaved changes that a command would discard. Nothing here takes the index's lock.
import type { DiscardEffect, UnsavedState } from '../../core/rules/effects.js';
import { inProgress } from './in-progress.js';
import type { Repository } from './repository.js';
import { git, resolveName, splitNul, tryGit } from './run.js';

export interface UnsavedFile {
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
