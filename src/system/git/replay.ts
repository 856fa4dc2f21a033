// Makes the commits of a rebase or a merge without touching index or files, so that the result is known beforehand.
import { commitTree } from './branches.js';
import type { Commit } from './history.js';
import { mergeCommits, scaffold } from './merges.js';
import { type GitPlace, git } from './run.js';
import { treeOf } from './trees.js';

export interface Replayed {
  tip: string;
  /** Each new commit, with the one that it copies. */
  made: { commit: string; original?: string }[];
}

/** Copies commits, oldest first, and drops any that become empty. At a conflict it returns the conflicted paths. */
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
