// Finds the repository that a folder is in, and git's folders for it.
import { existsSync, mkdtempSync, readFileSync, realpathSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import { isFile, isFolder } from '../base/disk.js';
import { undecided, usage } from '../base/failure.js';
import { STORE_LINK } from '../base/paths.js';
import { type GitPlace, git, gitReason, tryGit } from './run.js';

/** All folders are absolute. In a folder that is no git repository, `.comunicate/` stands in for git's. */
export interface Repository extends GitPlace {
  gitDir: string;
  commonDir: string;
  readonly mainRoot: string;
  readonly ignoreCase: boolean;
  isGit: boolean;
}

/** The folder of the compiled policy and the files of places.ts, and by default of the store. */
export function homeOf({ commonDir, isGit }: Repository): string {
  return isGit ? join(commonDir, 'comunicate') : commonDir;
}

/** The ignore rules of this clone alone. */
export function excludeFile({ commonDir }: Repository): string {
  return join(commonDir, 'info', 'exclude');
}

/** The git dir of the working tree at this folder, if it is the root of one. Starts no git. */
export function gitDirAt(root: string): string | undefined {
  const marker = join(root, '.git');
  if (!isFile(marker)) return isFolder(marker) ? marker : undefined;
  // gitdir: /project/.git/worktrees/backend
  return resolve(root, readFileSync(marker, 'utf8').replace('gitdir: ', '').trimEnd());
}

/** A linked worktree's git dir names the common dir in the file `commondir`. */
function commonDirOf(gitDir: string): string {
  const pointer = join(gitDir, 'commondir');
  return existsSync(pointer) ? resolve(gitDir, readFileSync(pointer, 'utf8').trimEnd()) : gitDir;
}

/** Whether a folder is the root of one of this repository's worktrees. */
export function isWorktreeOf({ commonDir }: Repository, root: string): boolean {
  const gitDir = gitDirAt(root);
  return (
    gitDir !== undefined &&
    isFolder(gitDir) &&
    realpathSync.native(commonDirOf(gitDir)) === realpathSync.native(commonDir)
  );
}

/** Asks git for the rest only when it is needed. A hook has been told `ignoreCase` already. */
export function repositoryAt(place: GitPlace, gitDir: string, ignoreCase?: boolean): Repository {
  const commonDir = commonDirOf(gitDir);
  return {
    ...place,
    gitDir,
    commonDir,
    isGit: true,
    get mainRoot(): string {
      if (gitDir === commonDir) return place.root;
      if (basename(commonDir) === '.git') return dirname(commonDir);
      // A submodule names its working tree in the config. A bare repository has none, and stands for itself.
      const configured = tryGit(place, ['config', '--file', join(commonDir, 'config'), 'core.worktree']);
      return resolve(commonDir, configured.stdout.trimEnd());
    },
    get ignoreCase(): boolean {
      ignoreCase ??= git(place, ['config', '--type=bool', '--default=false', 'core.ignorecase']).trim() === 'true';
      return ignoreCase;
    },
  };
}

/** The nearest folder, from this one upwards, that holds the name. */
function folderHolding(name: string, folder: string): string | undefined {
  if (existsSync(join(folder, name))) return folder;
  return folder === dirname(folder) ? undefined : folderHolding(name, dirname(folder));
}

function plainFolder(cwd: string, env: NodeJS.ProcessEnv): Repository {
  const root = folderHolding(STORE_LINK, cwd) ?? cwd;
  const home = join(root, STORE_LINK);
  return { root, env, gitDir: home, commonDir: home, mainRoot: root, ignoreCase: false, isGit: false };
}

export function findRepository(folder: string, env: NodeJS.ProcessEnv): Repository {
  if (!isFolder(folder)) throw usage(`\`${folder}\` is no folder`);
  const cwd = realpathSync.native(folder);
  // Messages and claims work where git is not installed. A bare repository has `HEAD` in place of `.git`.
  if (!env.GIT_DIR && !folderHolding('.git', cwd) && !folderHolding('HEAD', cwd)) return plainFolder(cwd, env);
  const asked = tryGit({ root: cwd, env }, ['rev-parse', '--show-toplevel', '--absolute-git-dir'], {
    env: { LC_ALL: 'C' },
  });
  // A broken worktree says "not a git repository: <path>", and must not pass for a plain folder.
  if (asked.stderr.includes('not a git repository (or any')) return plainFolder(cwd, env);
  if (asked.stderr.includes('must be run in a work tree')) throw usage(`\`${cwd}\` is not in a working tree`);
  const [root, gitDir] = asked.stdout.split('\n');
  if (asked.status !== 0 || !root || !gitDir) {
    const repair = "if the repository has moved, run `git worktree repair <this worktree's path>` in its main folder";
    const help = /not a git repository: .*\/worktrees\//.test(asked.stderr) ? repair : undefined;
    throw undecided(`git cannot open \`${cwd}\`: ${gitReason(asked.stderr)}`, help);
  }
  // Git runs at the root from here on, where relative values of these would point elsewhere.
  const pointers = (env.GIT_DIR || env.GIT_WORK_TREE) && { GIT_DIR: gitDir, GIT_WORK_TREE: root };
  return repositoryAt({ root: resolve(root), env: { ...env, ...pointers } }, resolve(gitDir));
}

export function requireGit(repository: Repository): void {
  if (!repository.isGit) throw usage(`\`${repository.root}\` is no git repository`, 'make it one: `git init`');
}

/** A new private folder. An agent's sandbox may deny the temporary folder, but one that can commit may write to git's. */
export function scratchFolder(place?: GitPlace, prefix = 'comunicate-'): string {
  const makeIn = (parent: string): string => realpathSync.native(mkdtempSync(join(parent, prefix)));
  try {
    return makeIn(tmpdir());
  } catch (error) {
    if (!place) throw error;
    return makeIn(git(place, ['rev-parse', '--absolute-git-dir']).replace(/\n$/, ''));
  }
}

/** Apart from the store, so that deleting the store is noticed by the hooks and does not remove them. */
export function hookHome({ commonDir }: Pick<Repository, 'commonDir'>): string {
  return join(commonDir, 'comunicate-hooks');
}
