// Which part of a commit is the committer's own work.
import { checkLimit } from '../base/limits.js';
import { pathsOfCommit } from '../git/history.js';
import { inProgress } from '../git/in-progress.js';
import { type AutomaticResult, automaticMerge, automaticPick } from '../git/merges.js';
import { changedPaths, emptyTree, resolveName } from '../git/run.js';
import { treeOf } from '../git/trees.js';
import type { Workspace } from '../team/workspace.js';
import { keepTrusting, untrustedCommits } from './trust.js';

/** What is about to be committed. */
export interface Staged {
  /** Absent before the first commit. */
  head?: string;
  /** HEAD's tree, where the caller has it already. */
  headTree?: string;
  tree: string;
  /** The paths in which `tree` differs from HEAD. */
  paths: string[];
}

export interface CommitInMaking {
  operation: 'commit' | 'merge' | 'rebase' | 'cherry-pick';
  /** What to measure added lines from: for a merge or pick, the tree that git made by itself. Absent for the first commit. */
  base?: string;
  /** Files that git marked as conflicted. They are not among the committer's own paths. */
  resolved: string[];
  /** The commits that it carries over though they are not trusted. Their paths count as the committer's own. */
  untrusted?: string[];
}

/** The committer's own change. The edit rule, reviews and decision rules all look at this. */
export type OwnChange = Staged &
  CommitInMaking & {
    /** For a merge or pick: the commits that it brings in, and what git made of them by itself. */
    carried?: string[];
    automatic?: AutomaticResult;
  };

export function ownChange(workspace: Workspace, staged: Staged): OwnChange {
  const { repository } = workspace;
  const { head, tree } = staged;
  checkLimit('commitPaths', staged.paths.length, 'this commit');
  const carried = inProgress(repository);
  if (!carried) return { ...staged, operation: 'commit', base: head, resolved: [] };

  const { operation, commits } = carried;
  const merging = operation === 'merge' && head !== undefined;
  const automatic = merging
    ? automaticMerge(repository, head, commits)
    : automaticPick(repository, head ? treeOf(repository, head) : emptyTree(repository), commits[0] ?? '', tree);
  const untrusted = untrustedCommits(
    workspace,
    merging ? { tips: commits, not: [head] } : { tips: commits, tipsOnly: true },
  );
  if (merging && untrusted.length === 0) keepTrusting(workspace, commits);

  const differs = new Set(staged.paths);
  const conflicted = new Set(automatic.conflicted);
  // Leaving out part of a pick changes nothing. Leaving out part of a merge undoes the other side's work.
  const edited = automatic.tree === tree ? [] : changedPaths(repository, automatic.tree, tree);
  const paths = new Set([
    ...edited.filter((path) => !conflicted.has(path) && (merging || differs.has(path))),
    ...untrusted.flatMap((commit) => pathsOfCommit(repository, commit)).filter((path) => differs.has(path)),
  ]);
  // Git follows renames, so an unguarded edit can land under a name that its commit never had.
  if (untrusted.length > 0 && !merging) for (const path of differs) paths.add(path);
  const resolved = [...conflicted].filter((path) => !paths.has(path));
  return {
    ...staged,
    operation,
    base: untrusted.length > 0 ? head : automatic.tree,
    paths: [...paths],
    resolved,
    carried: commits,
    automatic,
    untrusted: untrusted.map(({ id }) => id),
  };
}

/** The conflicted files that the next commit would let through without a claim, whether or not they are staged yet. */
export function conflictedPaths(workspace: Workspace): string[] {
  const { repository } = workspace;
  if (!repository.isGit || !inProgress(repository)) return [];
  const head = resolveName(repository, 'HEAD');
  const tree = resolveName(repository, 'HEAD^{tree}') ?? emptyTree(repository);
  const editing = (paths: string[]): OwnChange => ownChange(workspace, { head, tree, paths });
  const { resolved, untrusted } = editing([]);
  // What an untrusted commit changed counts as the committer's own work, conflicted or not.
  return untrusted?.length ? editing(resolved).resolved : resolved;
}
