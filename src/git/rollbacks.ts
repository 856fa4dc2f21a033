// Finds the states in which a commit may undo others' work by accident: after a reset or a squash, and with a submodule
// left behind. Starts no git unless the project has submodules.
import { closeSync, existsSync, fstatSync, openSync, readSync } from 'node:fs';
import { join } from 'node:path';
import { textIfPresent } from '../base/disk.js';
import type { Repository } from './repository.js';
import { type GitPlace, isAncestor, resolveName, splitLines } from './run.js';
import { editsBetween, isSubmodule } from './trees.js';
import { lastingEnvironment } from './worktrees.js';

const REFLOG_BYTES_READ = 16 * 1024;

/** `by` is `split` where part of what a reset left has been committed already. */
export interface Folded {
  tip: string;
  by: 'reset' | 'split' | 'merge';
}

/** The commits that `git reset` took HEAD from, newest first, for as long as only resets and commits have moved it. */
function resets({ gitDir }: Repository): { tip: string; hasCommitsSince: boolean }[] {
  const log = join(gitDir, 'logs', 'HEAD');
  if (!existsSync(log)) return [];
  const [file, end] = [openSync(log, 'r'), Buffer.alloc(REFLOG_BYTES_READ)];
  const length = readSync(file, end, { position: Math.max(0, fstatSync(file).size - REFLOG_BYTES_READ) });
  closeSync(file);
  if (!end.includes('\treset: ')) return [];
  const found = [];
  let hasCommitsSince = false;
  for (const entry of splitLines(end.toString('utf8', 0, length)).reverse()) {
    // <old commit> <new commit> Name <address> 1700000000 +0000 TAB reset: moving to origin/main
    const [, tip, to, action] = /^(\w{40,}) (\w{40,}) .*\t(reset|commit)[: ]/.exec(entry) ?? [];
    if (!tip) break;
    if (action === 'commit') hasCommitsSince = true;
    else if (tip !== to) found.push({ tip, hasCommitsSince });
  }
  return found;
}

/** The commit that HEAD was at, if the last thing that moved it was `git reset`. */
export function headBeforeReset(repository: Repository): string | undefined {
  return resets(repository).find(({ hasCommitsSince }) => !hasCommitsSince)?.tip;
}

/** The tips of the commits that the next commit may stand for, after `git merge --squash` or `git reset`. */
export function foldedCommits(repository: Repository): Folded[] {
  const message = textIfPresent(join(repository.gitDir, 'SQUASH_MSG')) ?? '';
  const squashed = /^commit (\w{40,})/m.exec(message)?.[1];
  return squashed
    ? [{ tip: squashed, by: 'merge' }]
    : resets(repository).map(({ tip, hasCommitsSince }) => ({ tip, by: hasCommitsSince ? 'split' : 'reset' }));
}

/** The submodules that `tree` has at an earlier commit than `head` has. */
export function submodulesMovedBack(place: GitPlace, head: string, tree: string): string[] {
  if (!existsSync(join(place.root, '.gitmodules'))) return [];
  return editsBetween(place, head, tree).flatMap(({ path, before, after }) => {
    if (!isSubmodule(before) || !isSubmodule(after)) return [];
    const inner = { root: join(place.root, path), env: lastingEnvironment(place.env) };
    // A submodule that was left behind may not even have fetched the newer commit.
    const isBack =
      existsSync(join(inner.root, '.git')) &&
      (isAncestor(inner, after.blob, before.blob) || !resolveName(inner, `${before.blob}^{commit}`));
    return isBack ? path : [];
  });
}
