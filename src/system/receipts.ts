// Receipts, in the form that hooks/guard.sh reads and writes too.
import {
  appendFileSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import path from 'node:path';
import { MINUTE } from '../core/answers/duration.js';
import { homeOf, type Repository } from './git/repository.js';

export interface Receipt {
  commit: string;
  /** An agent's id, `(person)`, `(unidentified)`, or `(approved)`. */
  actor: string;
  /** HEAD when the guard decided, or `none`. Where that is no parent of the commit, the commit amends it. */
  head: string;
}

/** One file for each first two digits, so that a lookup reads a 256th of them. */
function bucketOf(repository: Repository, commit: string): string {
  return path.join(homeOf(repository), 'receipts', commit.slice(0, 2));
}

/** Gives a function that finds a commit's receipts. */
export function receiptFinder(repository: Repository): (commit: string) => Receipt[] {
  const buckets = new Map<string, string>();
  return (commit) => {
    const file = bucketOf(repository, commit);
    const text = buckets.get(file) ?? (existsSync(file) ? readFileSync(file, 'utf8') : '');
    buckets.set(file, text);
    const found: Receipt[] = [];
    for (let at = text.indexOf(`\n${commit} `); at >= 0; at = text.indexOf(`\n${commit} `, at + 1)) {
      const [, actor, head] = /^\S+ (\S+) (\S+)/.exec(text.slice(at + 1, at + 256)) ?? [];
      if (actor && head) found.push({ commit, actor, head });
    }
    return found;
  };
}

export function recordReceipts(repository: Repository, receipts: Receipt[]): void {
  mkdirSync(path.join(homeOf(repository), 'receipts'), { recursive: true });
  for (const { commit, actor, head } of receipts)
    appendFileSync(bucketOf(repository, commit), `\n${commit} ${actor} ${head}`);
}

/** The shell empties a pending receipt when it is used, since removing one would cost it a process. */
function sweep(folder: string): void {
  for (const name of readdirSync(folder)) {
    const stats = statSync(path.join(folder, name), { throwIfNoEntry: false });
    const keepFor = stats?.size ? 7 * 24 * 60 * MINUTE : MINUTE;
    if (stats && Date.now() - stats.mtimeMs > keepFor) rmSync(path.join(folder, name), { force: true });
  }
}

/** `gitId` names the git process, so that two commits at once in one worktree keep their own. */
export function writePendingReceipt(
  { gitDir }: Repository,
  gitId: string,
  { head = 'none', tree, actor }: { head?: string; tree: string; actor: string },
): void {
  const folder = path.join(gitDir, 'comunicate-pending');
  mkdirSync(folder, { recursive: true });
  writeFileSync(path.join(folder, gitId), `${head} ${tree} ${actor}\n`);
  sweep(folder);
}
