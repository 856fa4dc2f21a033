// Computes merges, picks and rebases without touching the index or files. That shows what git made of one by itself,
// or what it would make.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { undecided } from '../base/failure.js';
import { underAttributesOf } from './attributes.js';
import { commitTree } from './branches.js';
import { type Commit, parentsOf } from './history.js';
import { changedPaths, type GitPlace, git, gitReason, splitNul, tryGit } from './run.js';
import { inScratchFolder, treeOf } from './trees.js';

export interface AutomaticResult {
  tree: string;
  conflicted: string[];
  /** For each conflicted path, its blobs: the merge base's, ours and theirs. */
  sides: Map<string, (string | undefined)[]>;
}

export interface Replayed {
  tip: string;
  /** Each new commit, with the one that it copies. */
  made: { commit: string; original?: string }[];
}

const SCAFFOLD = Object.fromEntries(
  ['AUTHOR', 'COMMITTER'].flatMap((who) => [
    [`GIT_${who}_NAME`, 'comunicate'],
    [`GIT_${who}_EMAIL`, 'comunicate@localhost'],
    // A fixed date makes the same object each time. Git walks history from the newest commit, so it is a late one.
    [`GIT_${who}_DATE`, '2147483647 +0000'],
  ]),
);

/** A commit that no ref points to, made only to give a tree these parents. */
export function scaffold(place: GitPlace, tree: string, parents: string[]): string {
  const args = ['commit-tree', '--no-gpg-sign', '-m', 'scaffold', ...parents.flatMap((id) => ['-p', id]), tree];
  return git(place, args, { env: SCAFFOLD }).trim();
}

/** Reads the rows of an index with conflicts, such as `100644 5716ca5… 2 TAB src/a.ts`. */
export function sidesIn(rows: string[]): AutomaticResult['sides'] {
  const sides: AutomaticResult['sides'] = new Map();
  for (const row of rows) {
    const [, blob, stage, path = ''] = /^\d+ (\w+) (\d)\t(.*)$/s.exec(row) ?? [];
    sides.set(path, Object.assign(sides.get(path) ?? [], { [Number(stage) - 1]: blob }));
  }
  return sides;
}

/** `merged` are the files whose contents git had to merge. */
function mergeHere(place: GitPlace, ours: string, theirs: string): AutomaticResult & { merged: string[] } {
  const options = ['--write-tree', '-z', '--messages', '--allow-unrelated-histories'];
  const { status, stdout, stderr } = tryGit(place, ['merge-tree', ...options, ours, theirs]);
  const [tree, ...fields] = stdout.split('\0');
  if (status > 1 || !tree)
    throw undecided(`\`git merge-tree\` failed: ${gitReason(stderr)}`, 'it needs git 2.38 or later');
  const end = fields.indexOf('');
  const sides = sidesIn(fields.slice(0, end));
  const [merged, troubled]: [string[], string[]] = [[], []];
  // Each message is a count, that many paths, its type and its text.
  for (let at = end + 1, count = Number(fields[at]); count > 0; at += count + 3, count = Number(fields[at])) {
    const [paths, type] = [fields.slice(at + 1, at + 1 + count), fields[at + 1 + count]];
    if (type === 'Auto-merging') merged.push(...paths);
    else if (type?.startsWith('CONFLICT')) troubled.push(...paths);
  }
  if (status === 0 || sides.size > 0) return { tree, conflicted: [...sides.keys()], sides, merged };
  // Git names no file when one side has split a folder to which the other adds. What is left there has no place.
  const listing = ['--literal-pathspecs', 'ls-tree', '-r', '-z', '--name-only', tree, '--', ...troubled];
  const left = troubled.length > 0 ? splitNul(git(place, listing)) : [];
  return { tree, conflicted: [left, troubled].find((paths) => paths.length > 0) ?? ['.'], sides, merged };
}

/** The attributes of the commit `base` decide how files merge. Without it they are the working tree's, as for git itself. */
export function mergeCommits(place: GitPlace, ours: string, theirs: string, base?: string): AutomaticResult {
  const result = mergeHere(place, ours, theirs);
  const again = (where: GitPlace): AutomaticResult => mergeHere(where, ours, theirs);
  return (base && underAttributesOf(place, base, result.merged, again)) || result;
}

/** Stands for `tip` in a merge with a branch of which it has the `squashed` commits under other ids. */
export function withSquashed(place: GitPlace, tip: string, squashed: string[]): string {
  return squashed.length > 0 ? scaffold(place, `${tip}^{tree}`, [tip, ...squashed]) : tip;
}

/** A merge of three texts, in which `ours` wins each conflict. Returns nothing for binary content. */
export function mergeTexts(place: GitPlace, texts: Record<'ours' | 'base' | 'theirs', Buffer>): Buffer | undefined {
  return inScratchFolder((folder) => {
    const files = (['ours', 'base', 'theirs'] as const).map((side) => {
      writeFileSync(join(folder, side), texts[side]);
      return join(folder, side);
    });
    return tryGit(place, ['merge-file', '--ours', ...files]).status === 0
      ? readFileSync(join(folder, 'ours'))
      : undefined;
  }, place);
}

/** Where a file meets a folder, git moves the file to `<name>~<commit>`. */
function ownName(path: string): string {
  return path.replace(/~[0-9a-f]{40,64}$/, '');
}

/** The paths at which git's merge of two commits stops. */
export function conflictsBetween(place: GitPlace, ours: string, theirs: string, base: string): string[] {
  return [...new Set(mergeCommits(place, ours, theirs, base).conflicted.map(ownName))];
}

export function automaticMerge(place: GitPlace, head: string, others: string[]): AutomaticResult {
  const conflicted: string[] = [];
  const sides: AutomaticResult['sides'] = new Map();
  let [ours, tree] = [head, head];
  for (const [at, other] of others.entries()) {
    const step = mergeCommits(place, ours, other);
    tree = step.tree;
    for (const path of step.conflicted) conflicted.push(path, ownName(path));
    for (const [path, blobs] of step.sides) sides.set(path, blobs);
    if (at < others.length - 1) ours = scaffold(place, tree, [ours, other]);
  }
  return { tree, conflicted, sides };
}

/** Git does not say which parent `cherry-pick -m` chose, so for a merge it is the one that comes nearest to `staged`. */
export function automaticPick(place: GitPlace, ontoTree: string, picked: string, staged: string): AutomaticResult {
  // Giving `ontoTree` the picked commit's parent makes that the merge base. `--merge-base` needs git 2.40.
  const from = (...parents: string[]): AutomaticResult =>
    automaticMerge(place, scaffold(place, ontoTree, parents), [picked]);
  const parents = parentsOf(place, picked);
  if (parents.length < 2) return from(...parents);
  const distance = ({ tree }: AutomaticResult): number => changedPaths(place, tree, staged).length;
  return parents.map((parent) => from(parent)).reduce((best, next) => (distance(next) < distance(best) ? next : best));
}

/** Copies commits, oldest first, and drops any that become empty. Returns the paths of a conflict. */
export function replayOnto(place: GitPlace, commits: Commit[], onto: string): Replayed | string[] {
  const result: Replayed = { tip: onto, made: [] };
  for (const { id, parents } of commits) {
    const before = treeOf(place, result.tip);
    const { tree, conflicted } = mergeCommits(place, scaffold(place, before, parents), id, onto);
    if (conflicted.length > 0) return conflicted;
    if (tree === before && treeOf(place, id) !== treeOf(place, `${id}^`)) continue;
    const format = ['--format=format:%an%n%ae%n%ad%n%B', '--date=raw', '--encoding=UTF-8', '--no-show-signature'];
    const [name, email, date, ...message] = git(place, ['log', '-1', ...format, id, '--']).split('\n');
    const env = { ...place.env, GIT_AUTHOR_NAME: name, GIT_AUTHOR_EMAIL: email, GIT_AUTHOR_DATE: `@${date}` };
    result.tip = commitTree({ root: place.root, env }, tree, [result.tip], message.join('\n'));
    result.made.push({ commit: result.tip, original: id });
  }
  return result;
}

/** Returns the conflicted paths, if there are any. */
export function mergeInto(place: GitPlace, head: string, other: string, message: string): Replayed | string[] {
  const { tree, conflicted } = mergeCommits(place, head, other, other);
  if (conflicted.length > 0) return conflicted;
  const tip = commitTree(place, tree, [head, other], message);
  return { tip, made: [{ commit: tip }] };
}
