// What the guard asks of the machine about a tool call.

import { existsSync, readdirSync, readFileSync, realpathSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { logIgnored } from '../base/debug.js';
import { isFile, isFolder } from '../base/disk.js';
import { withSlashes } from '../git/program.js';
import { gitDirAt, type Repository, repositoryAt } from '../git/repository.js';
import { hooksFolder, resolveName, tryGit } from '../git/run.js';
import { lastingEnvironment, linkedWorktrees } from '../git/worktrees.js';
import { spawnSync } from '../process/spawn.js';

/** The timeout for all listings of one tool call. A client lets the call through when its hook takes 30 seconds. */
const LISTING_MS = 8000;

/** The repositories around a folder, innermost first. Reads the disk, since starting git would slow each tool call. */
export function* repositoriesAround(start: string, env: NodeJS.ProcessEnv): Generator<Repository> {
  let root = start;
  while (!isFolder(root) && root !== dirname(root)) root = dirname(root);
  if (!isFolder(root)) return;
  for (root = realpathSync.native(root); ; root = dirname(root)) {
    const gitDir = gitDirAt(root);
    if (gitDir) yield repositoryAt({ root, env: lastingEnvironment(env) }, realpathSync.native(gitDir));
    if (root === dirname(root)) return;
  }
}

/** The worktree of this repository in which git would work from a folder. An unknown folder counts as ours. */
export function worktreeAt(repository: Repository, folder: string | undefined): Repository | undefined {
  if (folder === undefined) return repository;
  const [nearest] = repositoriesAround(folder, repository.env);
  return nearest?.commonDir === repository.commonDir ? nearest : undefined;
}

export function isHooksFolder(repository: Repository, typed: string): boolean {
  const real = (folder: string): string => (existsSync(folder) ? realpathSync.native(folder) : folder);
  return real(resolve(repository.root, typed)) === real(hooksFolder(repository));
}

function cached<T>(ask: (key: string) => T): (key: string) => T {
  const answers = new Map<string, T>();
  return (key) => (answers.has(key) ? answers : answers.set(key, ask(key))).get(key) as T;
}

/** The `Surroundings` of the shell reader. */
export function shellSurroundings({ root, env }: Repository) {
  const placeAt = (folder = root): { root: string; env: NodeJS.ProcessEnv } => ({
    root: isFolder(folder) ? folder : root,
    env,
  });
  // alias.st LF status NUL
  const gitAliases = cached((folder) =>
    tryGit(placeAt(folder), ['config', '-z', '--get-regexp', '^alias\\.']).stdout.split('\0'),
  );
  // co: pr checkout
  const ghAliases = cached(
    () =>
      spawnSync('gh', ['alias', 'list'], {
        env,
        stdio: ['ignore', 'pipe', 'pipe'],
        encoding: 'utf8',
        timeout: 5000,
        windowsHide: true,
      }).stdout ?? '',
  );
  const gitPath = cached((question) => {
    const [folder, ...args] = question.split('\0');
    return tryGit(placeAt(folder), ['rev-parse', ...args]).stdout.trim() || undefined;
  });
  return {
    isFolder,
    gitAlias: (name: string, folder = root): string | undefined =>
      gitAliases(folder)
        .findLast((line) => line.startsWith(`alias.${name}\n`))
        ?.slice(`alias.${name}\n`.length),
    ghAlias: (name: string): string | undefined =>
      ghAliases('')
        .split(/\r?\n(?!\s)/)
        .find((line) => line.startsWith(`${name}:`))
        ?.slice(name.length + 1)
        .trim()
        .replace(/^\|-?\s+/, '')
        .replace(/^'(.*)'$/s, (_, text) => text.replaceAll("''", "'")),
    gitPath: (args: string[], folder = root): string | undefined => gitPath([folder, ...args].join('\0')),
  };
}

function entriesIn(folder: string): { name: string; isFolder: boolean }[] {
  try {
    return readdirSync(folder, { withFileTypes: true }).map((entry) => ({
      name: entry.name,
      isFolder: entry.isDirectory(),
    }));
  } catch (error) {
    // A shell also finds nothing in a folder that it cannot read.
    logIgnored(error);
    return [];
  }
}

/** What the shell reader asks of the disk, to learn which files a command would change. */
export function shellDisk(repository: Repository) {
  const { root, env } = repository;
  let timeLeft = LISTING_MS;

  const listing = cached((key): string[] | undefined => {
    const [cwd, program = '', ...args] = JSON.parse(key) as string[];
    const start = Date.now();
    const { status, stdout } = spawnSync(program, program === 'git' ? ['-c', 'core.quotePath=false', ...args] : args, {
      cwd,
      env: { ...env, GIT_OPTIONAL_LOCKS: '0' },
      stdio: ['ignore', 'pipe', 'ignore'],
      encoding: 'utf8',
      timeout: Math.max(1, timeLeft),
      maxBuffer: 2 ** 25,
      windowsHide: true,
    });
    timeLeft -= Date.now() - start;
    // With 1, grep has found nothing, and find could not read some folder.
    if (status !== 0 && status !== 1) return undefined;
    return stdout.split(stdout.includes('\0') ? '\0' : /\r?\n/).filter(Boolean);
  });

  return {
    entriesIn,
    exists: (file: string): boolean => existsSync(file),
    textOf: (file: string): string => (isFile(file) ? readFileSync(file, 'utf8') : ''),
    isRevision: (name: string, folder = root): boolean =>
      resolveName({ root: isFolder(folder) ? folder : root, env }, name) !== undefined,
    worktreeNamed(name: string): string | undefined {
      const named = linkedWorktrees(repository).filter((other) => withSlashes(other.root).endsWith(`/${name}`));
      return named.length === 1 ? named[0]?.root : undefined;
    },
    listedBy: (words: string[], folder: string) => listing(JSON.stringify([folder, ...words])),
  };
}
