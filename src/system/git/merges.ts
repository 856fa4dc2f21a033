// What git would have made of a merge or a pick by itself, worked out again without touching index or files.
import { undecided } from '../../core/answers/failure.js';
import { changedPaths, type GitPlace, git, gitReason, splitLines, splitNul, tryGit } from './run.js';

export interface AutomaticResult {
  tree: string;
  conflicted: string[];
}

const SCAFFOLD = Object.fromEntries(
  ['AUTHOR', 'COMMITTER'].flatMap((who) => [
    [`GIT_${who}_NAME`, 'comunicate'],
    [`GIT_${who}_EMAIL`, 'comunicate@localhost'],
  ]),
);

/** A commit that no ref points to, made only to give a tree these parents. */
function scaffold(place: GitPlace, tree: string, parents: string[]): string {
  const args = ['commit-tree', '--no-gpg-sign', '-m', 'scaffold', ...parents.flatMap((id) => ['-p', id]), tree];
  return git(place, args, { env: SCAFFOLD }).trim();
}

function merge(place: GitPlace, ours: string, theirs: string): AutomaticResult {
  const options = ['--write-tree', '-z', '--name-only', '--no-messages', '--allow-unrelated-histories'];
  const { status, stdout, stderr } = tryGit(place, ['merge-tree', ...options, ours, theirs]);
  const [tree, ...conflicted] = splitNul(stdout);
  if (status > 1 || !tree)
    throw undecided(`\`git merge-tree\` failed: ${gitReason(stderr)}`, 'it needs git 2.38 or later');
  // Where a file meets a folder, git moves the file to `<name>~<commit>`.
  return { tree, conflicted: conflicted.flatMap((path) => [path, path.replace(/~[0-9a-f]{40,64}$/, '')]) };
}

export function automaticMerge(place: GitPlace, head: string, others: string[]): AutomaticResult {
  const conflicted: string[] = [];
  let [ours, tree] = [head, head];
  for (const [at, other] of others.entries()) {
    const step = merge(place, ours, other);
    tree = step.tree;
    for (const path of step.conflicted) conflicted.push(path);
    if (at < others.length - 1) ours = scaffold(place, tree, [ours, other]);
  }
  return { tree, conflicted };
}

/** Git does not say which parent `cherry-pick -m` chose, so for a merge it is the one that comes nearest to `staged`. */
export function automaticPick(place: GitPlace, ontoTree: string, picked: string, staged: string): AutomaticResult {
  // Giving `ontoTree` the picked commit's parent makes that the merge base. `--merge-base` needs git 2.40.
  const from = (...parents: string[]): AutomaticResult => merge(place, scaffold(place, ontoTree, parents), picked);
  const parents = splitLines(git(place, ['rev-parse', `${picked}^@`]));
  if (parents.length < 2) return from(...parents);
  const distance = ({ tree }: AutomaticResult): number => changedPaths(place, tree, staged).length;
  return parents.map((parent) => from(parent)).reduce((best, next) => (distance(next) < distance(best) ? next : best));
}
