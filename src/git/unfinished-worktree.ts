// A worktree whose `git worktree add` was killed. Git lists it like any other, with only some of its files.
import { existsSync, lstatSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { textIfPresent } from '../base/disk.js';
import { undecided } from '../base/failure.js';
import { runningGits } from './locks.js';
import type { Repository } from './repository.js';
import { type GitPlace, git, gitBytes, joinNul, splitNul } from './run.js';
import { linkGitCryptKeys } from './worktrees.js';

/** The reason of the lock that a worktree has until it is whole. Git's own is `initializing`, in the user's language. */
export const MAKING = 'comunicate is making it';
const WAIT_SECONDS = 60;

function isLockedForMaking(gitDir: string): boolean {
  const reason = textIfPresent(join(gitDir, 'locked'))?.trim();
  return reason === MAKING || reason === 'initializing';
}

/** Git writes the index after the last file. */
export function isUnfinished(gitDir: string): boolean {
  return isLockedForMaking(gitDir) || !existsSync(join(gitDir, 'index'));
}

/** Git may still be writing: it can outlive a killed run, and another run may be making the worktree now. */
export async function waitForGit(worktree: Repository): Promise<void> {
  const lock = join(worktree.gitDir, 'index.lock');
  const deadline = Date.now() + WAIT_SECONDS * 1000;
  while (existsSync(lock) && runningGits(worktree).length > 0) {
    if (Date.now() > deadline)
      throw undecided(`git may still be writing \`${worktree.root}\``, 'try again when no git command is running');
    await new Promise((resolve) => setTimeout(resolve, 200));
  }
  rmSync(lock, { force: true });
}

/** The file that git was writing when it was killed holds the start of its text. */
export function isCutShort(worktree: GitPlace, file: string, blob = `HEAD:${file}`): boolean {
  const onDisk = join(worktree.root, file);
  if (!lstatSync(onDisk).isFile()) return false;
  const [written, whole] = [
    readFileSync(onDisk),
    gitBytes(worktree, ['cat-file', '--filters', `--path=${file}`, blob]),
  ];
  return whole.subarray(0, written.length).equals(written);
}

/** Writes the files that are missing. Any that someone has edited since stay as they are. */
export async function completeWorktree(worktree: Repository): Promise<void> {
  await waitForGit(worktree);
  const { gitDir } = worktree;
  linkGitCryptKeys(worktree, gitDir);
  if (!existsSync(join(gitDir, 'index'))) git(worktree, ['read-tree', 'HEAD']);
  git(worktree, ['update-index', '-q', '--ignore-missing', '--refresh']);
  const differing = (filter: string): string[] =>
    splitNul(git(worktree, ['diff-files', '-z', '--name-only', `--diff-filter=${filter}`]));
  const files = [...differing('D'), ...differing('M').filter((file) => isCutShort(worktree, file))];
  git(worktree, ['checkout-index', '--force', '--index', '-z', '--stdin'], { input: joinNul(files) });
  if (isLockedForMaking(gitDir)) rmSync(join(gitDir, 'locked'), { force: true });
}
