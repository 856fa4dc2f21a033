// States from which a commit may undo others' work unawares. Where neither holds, no git is started.
import { closeSync, existsSync, fstatSync, openSync, readFileSync, readSync } from 'node:fs';
import { join } from 'node:path';
import type { Repository } from './repository.js';
import { type GitPlace, isAncestor, resolveName } from './run.js';
import { editsBetween, isSubmodule } from './trees.js';
import { lastingEnvironment } from './worktrees.js';

const LONGEST_ENTRY = 1024;

/** The commit that HEAD was at, if the last thing that moved it was `git reset`. */
export function headBeforeReset({ gitDir }: Repository): string | undefined {
  const log = join(gitDir, 'logs', 'HEAD');
  if (!existsSync(log)) return undefined;
  const [file, end] = [openSync(log, 'r'), Buffer.alloc(LONGEST_ENTRY)];
  const length = readSync(file, end, { position: Math.max(0, fstatSync(file).size - LONGEST_ENTRY) });
  closeSync(file);
  // <old commit> <new commit> Name <address> 1700000000 +0000 TAB reset: moving to origin/main
  const [, from, to] = /(?:^|\n)(\w{40,}) (\w{40,}) .*\treset: .*\n$/.exec(end.toString('utf8', 0, length)) ?? [];
  return from === to ? undefined : from;
}

/** The tip of the commits that the next commit would stand for, after `git merge --squash` or `git reset`. */
export function foldedCommits(repository: Repository): { tip: string; by: 'reset' | 'merge' } | undefined {
  const message = join(repository.gitDir, 'SQUASH_MSG');
  const squashed = existsSync(message) ? /^commit (\w{40,})/m.exec(readFileSync(message, 'utf8'))?.[1] : undefined;
  const tip = squashed ?? headBeforeReset(repository);
  return tip && resolveName(repository, `${tip}^{commit}`) ? { tip, by: squashed ? 'merge' : 'reset' } : undefined;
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
