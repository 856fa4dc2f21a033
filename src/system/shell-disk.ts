// What the shell reader asks of the disk, to learn which files a command would hit.
import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { isFile, isFolder } from './disk.js';
import type { Repository } from './git/repository.js';
import { resolveName } from './git/run.js';
import { linkedWorktrees } from './git/worktrees.js';
import { withSlashes } from './program.js';

/** The timeout for all listings of one tool call. A client lets the call through when its hook takes 30 seconds. */
const LISTING_MS = 8000;

function entriesIn(folder: string): { name: string; isFolder: boolean }[] {
  try {
    return readdirSync(folder, { withFileTypes: true }).map((entry) => ({
      name: entry.name,
      isFolder: entry.isDirectory(),
    }));
  } catch {
    // A shell also finds nothing in a folder that it cannot read.
    return [];
  }
}

export function shellDisk(repository: Repository) {
  const { root, env } = repository;
  let timeLeft = LISTING_MS;
  const listings = new Map<string, string[] | undefined>();

  function runListing([program = '', ...args]: string[], cwd: string): string[] | undefined {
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
  }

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
    listedBy(words: string[], folder: string): string[] | undefined {
      const key = [folder, ...words].join('\0');
      if (!listings.has(key)) listings.set(key, runListing(words, folder));
      return listings.get(key);
    },
  };
}
