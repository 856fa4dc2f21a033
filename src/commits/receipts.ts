// Receipts, in the form that hooks/guard.sh reads and writes too.
import { appendFileSync, mkdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { filesIn, textIfPresent } from '../base/disk.js';
import { MINUTE } from '../base/text.js';
import { parentsOf } from '../git/history.js';
import { cloneRecords, moveIfPresent, oldPlace, worktreeState } from '../git/places.js';
import type { Repository } from '../git/repository.js';
import { resolveName } from '../git/run.js';
import { linkedWorktrees } from '../git/worktrees.js';

export interface Receipt {
  commit: string;
  /** An agent's id, `(person)` or `(unidentified)`; or one of the `MARKS`. */
  actor: string;
  /** HEAD when the guard decided, or `none`. Where that is no parent of the commit, the commit amends it. */
  head: string;
  /** The branch that it was made on, and the commit of which a rebase made it as a copy. */
  branch?: string;
  original?: string;
}

/** In place of an actor: a person vouches for the commit, wants it back though the base lost it, or `setup` made it. */
export const MARKS = { approved: '(approved)', restored: '(restored)', setup: '(setup)' };

/** No branch can have this name. */
const NO_BRANCH = 'HEAD';

function fieldsOf({ actor, head, branch = NO_BRANCH, original = 'none' }: Omit<Receipt, 'commit'>): string {
  return `${actor} ${head} ${branch} ${original}`;
}

/** Receipts are filed by the commit's first two digits, so a lookup reads 1 in 256 of them. */
function bucketOf(repository: Repository, commit: string): string {
  return join(cloneRecords(repository, 'receipts'), commit.slice(0, 2));
}

/** Returns a function that finds a commit's receipts. */
export function receiptFinder(repository: Repository): (commit: string) => Receipt[] {
  const buckets = new Map<string, string>();
  return (commit) => {
    const file = bucketOf(repository, commit);
    const text = buckets.get(file) ?? textIfPresent(file) ?? '';
    buckets.set(file, text);
    const found: Receipt[] = [];
    for (let at = text.indexOf(`\n${commit} `); at >= 0; at = text.indexOf(`\n${commit} `, at + 1)) {
      const end = text.indexOf('\n', at + 1);
      const [, actor, head, branch, original] = text
        .slice(at + 1, end < 0 ? undefined : end)
        .trimEnd()
        .split(' ');
      const made = { ...(branch !== NO_BRANCH && { branch }), ...(original !== 'none' && { original }) };
      if (actor && head) found.push({ commit, actor, head, ...made });
    }
    return found;
  };
}

export function recordReceipts(repository: Repository, receipts: Receipt[]): void {
  mkdirSync(cloneRecords(repository, 'receipts'), { recursive: true });
  for (const receipt of receipts)
    appendFileSync(bucketOf(repository, receipt.commit), `\n${receipt.commit} ${fieldsOf(receipt)}`);
}

/** The shell empties a pending receipt when it is used, since removing one would cost it a process. */
function sweep(folder: string): void {
  for (const file of filesIn(folder)) {
    const stats = statSync(file, { throwIfNoEntry: false });
    const keepFor = stats?.size ? 7 * 24 * 60 * MINUTE : MINUTE;
    if (stats && Date.now() - stats.mtimeMs > keepFor) rmSync(file, { force: true });
  }
}

/**
 * `target` is the file that guard.sh will read. It is named after git's process, so two commits at once keep their own.
 * The shell copies all that follows the tree into the receipt, and adds HEAD once more.
 */
export function writePendingReceipt(
  { gitDir }: Repository,
  target: string,
  { head = 'none', tree, ...made }: Omit<Receipt, 'commit' | 'head'> & { head?: string; tree: string },
): void {
  // The first release's guard.sh passes only the file's name, and stays installed until `install-hooks` runs.
  const file = basename(target) === target ? join(oldPlace(gitDir, 'pending'), target) : target;
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, `${head} ${tree} ${fieldsOf({ ...made, head })}\n`);
  sweep(dirname(file));
}

/**
 * Git moves the branch before it runs the hook that records the receipt, and a kill can fall between the two. This
 * records it, if HEAD is the very commit or amend that the guard passed for the agent.
 */
export function recordPendingReceipt(worktree: Repository, agentId: string): void {
  const [commit, tree] = ['HEAD', 'HEAD^{tree}'].map((name) => resolveName(worktree, name));
  for (const file of filesIn(worktreeState(worktree.gitDir, 'pending'))) {
    const [head, passed, actor, , branch, original] = textIfPresent(file)?.trimEnd().split(' ') ?? [];
    // A `git commit` that finds nothing to commit leaves a pass for HEAD's own files.
    if (!commit || !head || head === commit || passed !== tree || actor !== agentId) continue;
    const parents = parentsOf(worktree, commit).join();
    if (parents === head || (resolveName(worktree, `${head}^{commit}`) && parents === parentsOf(worktree, head).join()))
      recordReceipts(worktree, [{ commit, actor, head, branch, original }]);
    rmSync(file);
  }
}

/** Call it after replacing guard.sh, so that a commit whose editor is open still gets its receipt. */
export function moveOldPendingReceipts(repository: Repository): void {
  for (const gitDir of [repository.commonDir, ...linkedWorktrees(repository).map((linked) => linked.gitDir)])
    moveIfPresent(oldPlace(gitDir, 'pending'), worktreeState(gitDir, 'pending'));
}
