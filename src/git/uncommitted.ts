// What a worktree holds beyond its commits. Its files, index and locks are only read.
import { copyFileSync, existsSync, statSync, utimesSync } from 'node:fs';
import { join, posix } from 'node:path';
import { ownStatsOf, textIfPresent } from '../base/disk.js';
import { undecided } from '../base/failure.js';
import { selfAndFolders } from '../base/paths.js';
import { rebasedBranch } from './history.js';
import { git, joinNul, splitNul } from './run.js';
import { inScratchFolder, PLAIN_INDEX } from './trees.js';
import type { Worktree } from './worktrees.js';

export interface WorktreeStatus {
  /** During a rebase, the branch that is being rebased and its commit from before. */
  branch?: string;
  head?: string;
  operation?: 'rebase' | 'merge' | 'cherry-pick' | 'revert';
  /** Staged, edited and untracked paths. */
  dirty: string[];
  untracked: string[];
  /** The folders that may have been renamed: those of deleted files, if files were also added. */
  vacated: string[];
}

const OPERATIONS = [
  ['rebase', 'rebase-merge'],
  ['rebase', 'rebase-apply'],
  ['merge', 'MERGE_HEAD'],
  ['cherry-pick', 'CHERRY_PICK_HEAD'],
  ['revert', 'REVERT_HEAD'],
] as const;

/** How many fields come before the path, by a line's first character. */
const FIELDS: Record<string, number> = { '1': 8, u: 10, '?': 1 };

const MIB = 1024 * 1024;
const MOST = { files: 20_000, bytes: 256 * MIB };

/** The status of all paths, or of those at or under `within`. */
export function worktreeStatus(worktree: Worktree, within: string[] = []): WorktreeStatus {
  const options = ['--porcelain=v2', '--branch', '--no-ahead-behind', '-z', '--no-renames', '--untracked-files=all'];
  // `# branch.head main`, `1 .D N... <three modes> <two ids> src/a.ts`, `? new.ts`
  const lines = splitNul(
    git(worktree, [
      '--literal-pathspecs',
      '--no-optional-locks',
      'status',
      ...options,
      '--ignore-submodules=dirty',
      '--',
      ...within,
    ]),
  );
  const pathsOf = (kind: RegExp): string[] =>
    lines
      .filter((line) => kind.test(line))
      .map((line) =>
        line
          .split(' ')
          .slice(FIELDS[line[0] ?? ''])
          .join(' '),
      )
      // A name that ends in a slash is another repository, or a worktree inside this one.
      .filter((file) => !file.endsWith('/'));
  const [operation, folder = ''] = OPERATIONS.find(([, file]) => existsSync(join(worktree.gitDir, file))) ?? [];
  const header = (name: string): string | undefined => {
    const value = lines.find((line) => line.startsWith(`# ${name} `))?.slice(`# ${name} `.length);
    return value === '(initial)' || value === '(detached)' ? undefined : value;
  };
  // `git am` uses `rebase-apply` too, but writes no `orig-head` there.
  const rebasedHead = operation === 'rebase' ? textIfPresent(join(worktree.gitDir, folder, 'orig-head')) : undefined;
  const deleted = pathsOf(/^(\?|1 (A|.A))/).length > 0 ? pathsOf(/^1 (D|.D)/) : [];
  return {
    branch: rebasedHead ? rebasedBranch(worktree.gitDir) : header('branch.head'),
    head: rebasedHead?.trim() ?? header('branch.oid'),
    operation,
    dirty: [...new Set(pathsOf(/^[1u?]/))],
    untracked: pathsOf(/^\?/),
    vacated: [...new Set(deleted.flatMap((file) => selfAndFolders(file).slice(1)))],
  };
}

/** Whether the path, or the nearest folder above it that exists, was written at or after this time. */
export function isTouchedSince(root: string, file: string, time: number): boolean {
  const stats = ownStatsOf(`${root}/${file}`);
  return stats ? stats.ctimeMs >= time : file === '.' || isTouchedSince(root, posix.dirname(file), time);
}

/**
 * The index as a tree, with these paths as the working tree has them. No ref reaches its objects, so `git gc` collects
 * them. A file over 1 MiB is read only if it `matters`.
 */
export function workingTree(worktree: Worktree, dirty: string[], matters: (path: string) => boolean): string {
  const files = dirty
    .map((file) => ({ file, size: ownStatsOf(join(worktree.root, file))?.size ?? 0 }))
    .filter(({ file, size }) => size <= MIB || matters(file));
  if (files.length > MOST.files || files.reduce((sum, { size }) => sum + size, 0) > MOST.bytes) {
    throw undecided('its uncommitted files are too many to compare: the limit is 20,000 files and 256 MiB');
  }
  return inScratchFolder((folder) => {
    const [index, copy] = [join(worktree.gitDir, 'index'), join(folder, 'index')];
    const { atime, mtimeMs } = statSync(index);
    copyFileSync(index, copy);
    // Git rereads a file that is as new as the index, since it may have changed again. A newer copy would hide that.
    utimesSync(copy, atime, new Date(mtimeMs - 1000));
    const env = { GIT_INDEX_FILE: copy };
    const input = joinNul(files.map(({ file }) => file).sort());
    git(worktree, [...PLAIN_INDEX, 'update-index', '-z', '--add', '--remove', '--replace', '--stdin'], { env, input });
    return git(worktree, [...PLAIN_INDEX, 'write-tree'], { env }).trim();
  });
}
