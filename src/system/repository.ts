import { existsSync, readFileSync, realpathSync, statSync } from 'node:fs';
import path from 'node:path';
import { undecided, usage } from '../core/failure.js';
import { STORE_LINK } from '../core/protected.js';
import { type GitPlace, git, tryGit } from './git.js';

/** All folders are absolute. In a folder that is no git repository, `.comunicate/` stands in for git's. */
export interface Repository extends GitPlace {
  gitDir: string;
  commonDir: string;
  readonly mainRoot: string;
  readonly ignoreCase: boolean;
  isGit: boolean;
}

/** The folder of the compiled policy and the receipts, and by default of the store. */
export function homeOf({ commonDir, isGit }: Repository): string {
  return isGit ? path.join(commonDir, 'comunicate') : commonDir;
}

/** The common dir of a git dir. A linked worktree's names it in the file `commondir`. */
export function commonDirOf(gitDir: string): string {
  const pointer = path.join(gitDir, 'commondir');
  return existsSync(pointer) ? path.resolve(gitDir, readFileSync(pointer, 'utf8').trimEnd()) : gitDir;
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
      if (path.basename(commonDir) === '.git') return path.dirname(commonDir);
      // A submodule names its working tree in the config. A bare repository has none, and stands for itself.
      const configured = tryGit(place, ['config', '--file', path.join(commonDir, 'config'), 'core.worktree']);
      return path.resolve(commonDir, configured.stdout.trimEnd());
    },
    get ignoreCase(): boolean {
      ignoreCase ??= git(place, ['config', '--type=bool', '--default=false', 'core.ignorecase']).trim() === 'true';
      return ignoreCase;
    },
  };
}

/** The nearest folder, from this one upwards, that holds the name. */
function folderHolding(name: string, folder: string): string | undefined {
  if (existsSync(path.join(folder, name))) return folder;
  return folder === path.dirname(folder) ? undefined : folderHolding(name, path.dirname(folder));
}

function plainFolder(cwd: string, env: NodeJS.ProcessEnv): Repository {
  const root = folderHolding(STORE_LINK, cwd) ?? cwd;
  const home = path.join(root, STORE_LINK);
  return { root, env, gitDir: home, commonDir: home, mainRoot: root, ignoreCase: false, isGit: false };
}

export function findRepository(folder: string, env: NodeJS.ProcessEnv): Repository {
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) throw usage(`\`${folder}\` is no folder`);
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
  if (asked.status !== 0 || !root || !gitDir) throw undecided(`git cannot open \`${cwd}\`: ${asked.stderr.trim()}`);
  return repositoryAt({ root: path.resolve(root), env }, path.resolve(gitDir));
}

export function requireGit(repository: Repository): void {
  if (!repository.isGit) throw usage(`\`${repository.root}\` is no git repository`, 'make it one: `git init`');
}
