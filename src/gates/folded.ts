// A squash by hand would make others' commits look like the agent's own. Loaded only for a commit that follows one.

import { pathWords, remedy, type Violation } from '../base/refusal.js';
import { parentName } from '../branches/carried-rules.js';
import { sortBranch, subjectOn } from '../branches/own-commits.js';
import { foreignText } from '../branches/ownership-rules.js';
import { localBase } from '../commits/base.js';
import type { OwnChange } from '../commits/own-change.js';
import { changeOf, hasChange } from '../git/changes-in-base.js';
import { describeCommit, pathsOfCommit } from '../git/history.js';
import type { Folded } from '../git/rollbacks.js';
import { changedPaths, currentBranch } from '../git/run.js';
import { type Edit, treeWithEdits } from '../git/trees.js';
import type { Actor } from '../team/identity-rules.js';
import type { Workspace } from '../team/workspace.js';

function undoRemedy({ shell }: Workspace, { tip, by }: Folded, paths: string[]): string {
  if (by === 'merge') return 'git reset --merge  # undoes the squash';
  if (by === 'split')
    return `git --literal-pathspecs reset -q -- ${pathWords(shell, paths)}  # leaves that out; then commit again`;
  const note = 'puts the commits back, and drops what may not land; then `sync --squash` folds only your own';
  return `git reset --soft ${tip.slice(0, 12)} && ${remedy(shell, 'sync', { note })}`;
}

/** A file holds a commit's change if it is as the folded tip had it, or if making that change in it again changes nothing. */
export async function othersFoldedIn(
  workspace: Workspace,
  actor: Actor,
  { head, tree, paths }: OwnChange & { head: string },
  folded: Folded,
  suspects: Set<string>,
): Promise<Violation[]> {
  const { repository } = workspace;
  const { tip, by } = folded;
  const differing = new Set(changedPaths(repository, head, tip));
  const shared = new Set(paths.filter((path) => differing.has(path)));
  const [branch, base] = shared.size > 0 ? [currentBranch(repository), localBase(workspace)] : [];
  if (!branch || !base) return [];
  const editedSince = new Set(by === 'merge' ? [] : changedPaths(repository, tip, tree));
  const takenFrom = (commit: string): string[] => {
    const { before, edits } = changeOf(repository, commit);
    const isTaken = (edit: Edit): boolean => {
      if (!editedSince.has(edit.path)) return true;
      const change = { before, after: treeWithEdits(repository, before, [edit]), edits: [edit] };
      return hasChange(repository, tree, change) === true && hasChange(repository, head, change) !== true;
    };
    return edits.filter((edit) => shared.has(edit.path) && isTaken(edit)).map(({ path }) => path);
  };
  for (const other of await sortBranch(workspace, tip, base, await subjectOn(workspace, branch, tip, actor))) {
    if ((other.kind !== 'foreign' && other.kind !== 'borrowed') || !suspects.has(other.id)) continue;
    // A merge's own change is only where it differs from all of its parents.
    const own = pathsOfCommit(repository, other);
    const taken = takenFrom(other.id).filter((path) => own.includes(path));
    if (taken.length === 0) continue;
    const whose = other.kind === 'foreign' ? foreignText(other) : `belongs to ${parentName(other)}`;
    const reason = `this would fold in the commit ${describeCommit(repository, other.id)}, which ${whose}`;
    return [{ rule: 'foreign-commit', reason, remedy: undoRemedy(workspace, folded, taken) }];
  }
  return [];
}
