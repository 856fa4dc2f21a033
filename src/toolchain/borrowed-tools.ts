// What a snapshot needs from the working tree beyond the files of its git tree: installed tools, and local settings.
import { constants, copyFileSync, existsSync, lstatSync, mkdirSync, readdirSync, statSync, symlinkSync } from 'node:fs';
import { dirname, join, posix, resolve } from 'node:path';
import { STORE_LINK, selfAndFolders, tidyPath } from '../base/paths.js';
import { SETTINGS } from '../git/kept-checkout.js';
import type { Repository } from '../git/repository.js';
import { type GitPlace, git, gitFailure, gitInBackground, splitNul, tryGit } from '../git/run.js';
import { fileArguments } from '../process/run.js';

const LARGEST_COPY = 1024 * 1024;

/** Whether a folder above the path is a link or a file, so that writing to the path would land somewhere else. */
export function isBehindLink(root: string, path: string): boolean {
  const folders = selfAndFolders(path).slice(1).reverse();
  return folders.some((folder) => lstatSync(join(root, folder), { throwIfNoEntry: false })?.isDirectory() === false);
}

function others(place: GitPlace, args: string[]): string[] {
  return splitNul(git(place, ['--literal-pathspecs', 'ls-files', '-z', '--others', ...args]));
}

export function untrackedFiles(place: GitPlace, within: string[] = []): string[] {
  // A name that ends in a slash is another repository.
  return others(place, ['--exclude-standard', '--', ...within]).filter((path) => !path.endsWith('/'));
}

/** What the working tree has and git does not track. An ignored folder is one path, which ends in a slash. */
export interface LooseFiles {
  ignored: string[];
  untracked: string[];
}

/** Walks the tracked folders once, where asking git for the two lists would walk them twice. */
export async function looseFiles(place: GitPlace): Promise<LooseFiles> {
  const loose = splitNul(await gitInBackground(place, ['ls-files', '-z', '--others', '--directory']));
  if (loose.length === 0) return { ignored: [], untracked: [] };
  const args = ['check-ignore', '-z', '--no-index', '--stdin'];
  // Without `./`, a leading colon would be pathspec magic. With a slash at the end, `a/*` would match `a/`.
  const asked = (path: string): string => `./${path.replace(/\/$/, '')}`;
  const { status, stdout, stderr } = tryGit(place, args, { input: loose.map((path) => `${asked(path)}\0`).join('') });
  if (status > 1) throw gitFailure(args, stderr);
  const matched = new Set(splitNul(stdout));
  const rest = loose.filter((path) => !matched.has(asked(path)));
  const folders = fileArguments(rest.filter((path) => path.endsWith('/')));
  return {
    ignored: [
      ...loose.filter((path) => matched.has(asked(path))),
      ...folders.flatMap((some) => others(place, ['--ignored', '--exclude-standard', '--directory', '--', ...some])),
    ],
    untracked: [
      ...rest.filter((path) => !path.endsWith('/')),
      ...folders.flatMap((some) => untrackedFiles(place, some)),
    ],
  };
}

/** The words of a command that name a file or folder, as `tools/review.js` does. */
function namedPaths(root: string, words: string[]): string[] {
  return words.map((word) => word.replace(/^-[^=]*=/, '')).filter((word) => word && existsSync(resolve(root, word)));
}

/** The settings files at the root that `tree` lacks. Unlike `looseFiles`, this walks no folder. */
export function localSettings(place: GitPlace, tree: string): string[] {
  const tracked = new Set(splitNul(git(place, ['ls-tree', '-z', '--name-only', '--full-tree', tree])));
  const isSettings = (name: string): boolean => SETTINGS.test(name) && !/^\.git$|(cache|\.log)$/.test(name);
  return readdirSync(place.root).filter((name) => isSettings(name) && !tracked.has(name));
}

/** Changes when a tool's script, or a setting outside git, does. */
export function toolStamp(place: GitPlace, { settingsFiles }: { settingsFiles: string[] }, words: string[]): string {
  const stamps = [...namedPaths(place.root, words), ...settingsFiles].flatMap((path) => {
    const stats = statSync(resolve(place.root, path), { throwIfNoEntry: false });
    return stats?.isFile() ? [`${path} ${stats.size} ${stats.mtimeMs}`] : [];
  });
  return stamps.join('\n');
}

/** The main working tree's installed tools, of the kinds that this worktree has not installed. */
export function borrowedTools({ root, mainRoot }: Repository): string[] {
  return ['node_modules', '.venv', 'venv'].filter(
    (name) => !existsSync(join(root, name)) && existsSync(join(mainRoot, name)),
  );
}

function linkOrCopy(from: string, to: string): boolean {
  const stats = statSync(from, { throwIfNoEntry: false });
  if (!stats?.isDirectory() && !stats?.isFile()) return false;
  mkdirSync(dirname(to), { recursive: true });
  // Windows lets anyone make a junction, but not a link to a file.
  if (stats.isDirectory()) symlinkSync(from, to, 'junction');
  else if (stats.size > LARGEST_COPY && process.platform !== 'win32') symlinkSync(from, to);
  else copyFileSync(from, to, constants.COPYFILE_FICLONE);
  return true;
}

/**
 * Brings in what git ignores (`node_modules`, `.venv`), submodules, and the untracked files that are settings or lie
 * beside something that `words` name. Other untracked files are work in progress, and must not sway the review.
 * Returns the paths that it added.
 */
export function linkIgnoredFiles(
  place: Repository,
  snapshot: string,
  { ignored, untracked, submodules, words }: LooseFiles & { submodules: string[]; words: string[] },
): string[] {
  const named = namedPaths(place.root, words).map(tidyPath);
  const homes = new Set(named.flatMap((path) => [path, posix.dirname(path)]).filter((path) => path !== '.'));
  const isTool = (path: string): boolean => SETTINGS.test(path) || selfAndFolders(path).some((one) => homes.has(one));
  // Git would put an empty folder back in the place of a link to the whole submodule.
  const inSubmodules = submodules
    .filter((path) => existsSync(join(place.root, path)))
    .flatMap((path) =>
      readdirSync(join(place.root, path)).flatMap((name) => (name === '.git' ? [] : `${path}/${name}`)),
    );
  const borrowed = borrowedTools(place);
  return [
    ...borrowed,
    ...inSubmodules,
    ...ignored.map((path) => path.replace(/\/$/, '')),
    ...untracked.filter(isTool),
  ].filter(
    (path) =>
      path !== STORE_LINK &&
      !isBehindLink(snapshot, path) &&
      !lstatSync(join(snapshot, path), { throwIfNoEntry: false }) &&
      linkOrCopy(join(borrowed.includes(path) ? place.mainRoot : place.root, path), join(snapshot, path)),
  );
}
