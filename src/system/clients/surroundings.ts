// What the guard asks of the machine about a tool call.
import { spawnSync } from 'node:child_process';
import { existsSync, realpathSync } from 'node:fs';
import path from 'node:path';
import { isFolder } from '../disk.js';
import { gitDirAt, type Repository, repositoryAt } from '../git/repository.js';
import { hooksFolder, tryGit } from '../git/run.js';
import { lastingEnvironment } from '../git/worktrees.js';

/** The repositories around a folder, innermost first. It reads the disk: a start of git would cost each tool call. */
export function* repositoriesAround(start: string, env: NodeJS.ProcessEnv): Generator<Repository> {
  let root = start;
  while (!isFolder(root) && root !== path.dirname(root)) root = path.dirname(root);
  if (!isFolder(root)) return;
  for (root = realpathSync.native(root); ; root = path.dirname(root)) {
    const gitDir = gitDirAt(root);
    if (gitDir) yield repositoryAt({ root, env: lastingEnvironment(env) }, realpathSync.native(gitDir));
    if (root === path.dirname(root)) return;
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
  return real(path.resolve(repository.root, typed)) === real(hooksFolder(repository));
}

function once<T>(ask: (key: string) => T): (key: string) => T {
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
  const gitAliases = once((folder) =>
    tryGit(placeAt(folder), ['config', '-z', '--get-regexp', '^alias\\.']).stdout.split('\0'),
  );
  // co: pr checkout
  const ghAliases = once(
    () =>
      spawnSync('gh', ['alias', 'list'], {
        env,
        stdio: ['ignore', 'pipe', 'pipe'],
        encoding: 'utf8',
        timeout: 5000,
        windowsHide: true,
      }).stdout ?? '',
  );
  const gitPath = once((question) => {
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
