// What the proposals for all toolchains share: their shape, and the folders that hold a project.
import { posix } from 'node:path';
import { selfAndFolders } from '../../base/paths.js';
import { shellWord } from '../../base/refusal.js';
import type { Check, Regeneration } from '../../policy/land-settings.js';
import { firstFile, type Project, projectIn } from '../project-rules.js';

export interface Toolchain {
  installs: string[][];
  checks: Check[];
  regenerate: Regeneration[];
}

export interface Manager {
  lockfiles: string[];
  /** Installs exactly what is locked, and fails if the lockfile is out of date. Several commands are joined by ` && `. */
  install: string;
  /** For a project that commits no lockfile. The command must leave none behind. */
  unlocked?: string;
  relock: string;
}

/** Manifests in these folders are the data of tests, or other people's code. */
export const NOT_OURS = /(^|\/)(_[^/]*|\.[^/]*|testdata|(test[_-]?)?fixtures?|vendor|third_party|fuzz)\//;

export const words = (line: string): string[] => line.split(' ');

export function managed(
  project: Project,
  { lockfiles, install, unlocked, relock }: Manager,
): Omit<Toolchain, 'checks'> {
  const lockfile = firstFile(project, ...lockfiles);
  if (!lockfile) return { installs: unlocked ? [words(unlocked)] : [], regenerate: [] };
  return { installs: install.split(' && ').map(words), regenerate: [{ paths: [lockfile], command: words(relock) }] };
}

/** The folders that hold a file of this name. The root's is `.`. */
export function foldersWith({ files }: Project, name: string): string[] {
  return files.filter((file) => posix.basename(file) === name && !NOT_OURS.test(file)).map(posix.dirname);
}

/** The deepest of the folders that holds this path. */
export function enclosingFolder(path: string, folders: string[]): string | undefined {
  return [...selfAndFolders(path).slice(1), '.'].find((folder) => folders.includes(folder));
}

export const testsIn = (folder: string, command: string[]): Check => ({
  name: folder === '.' ? 'tests' : `tests of ${folder}`,
  command,
});

/** What is proposed for a project in a folder of its own, such as `backend`, if it has tests. */
export function inFolder(project: Project, folder: string, toolchain: (project: Project) => Toolchain[]): Toolchain[] {
  // The `.venv` that is first on PATH is the root's.
  const there = (command: string[]): string[] =>
    command[2] === 'venv' ? command : ['sh', '-c', `cd ${shellWord(folder)} && ${command.map(shellWord).join(' ')}`];
  return toolchain(projectIn(project, folder))
    .filter(({ checks }) => checks.length > 0)
    .map(({ installs, checks, regenerate }) => ({
      installs: installs.map(there),
      checks: checks.map(({ name = '', command }) => ({ name: `${name} in ${folder}`, command: there(command) })),
      regenerate: regenerate.map(({ paths, command }) => ({
        paths: paths.map((path) => `${folder}/${path}`),
        command: there(command),
      })),
    }));
}

/** The outermost folders below the root that hold one of these files, but for samples and documentation. */
export function projectFolders(project: Project, names: string[]): string[] {
  const folders = [...new Set(names.flatMap((name) => foldersWith(project, name)))].filter(
    (folder) =>
      folder !== '.' && !/(^|\/)(examples?|samples?|demos?|templates?|docs?|tests?|bench(marks?)?)(\/|$)/.test(folder),
  );
  return folders.filter((folder) => !enclosingFolder(folder, folders));
}
