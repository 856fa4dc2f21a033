// What gets into a commit by accident, in files that the committer may well edit.

import { reachedFrom } from '../base/collections.js';
import { pathWord, type Violation } from '../base/refusal.js';
import type { OwnChange } from '../commits/own-change.js';
import { receiptFinder } from '../commits/receipts.js';
import { copiedFiles } from '../git/copied-files.js';
import { type Commit, commitsBeyond } from '../git/history.js';
import { whereCommitted } from '../git/in-progress.js';
import type { Repository } from '../git/repository.js';
import { foldedCommits, submodulesMovedBack } from '../git/rollbacks.js';
import { entryAt } from '../git/trees.js';
import { hasCodeBlocks } from '../review/marker-rules.js';
import { type Actor, actorName } from '../team/identity-rules.js';
import type { Workspace } from '../team/workspace.js';
import { markersInCode, undoneAfterReset, undoneByResolution } from './resolution.js';
import { putsSubmoduleBack } from './resolution-rules.js';

/** Once a person has committed such a file, it is the project's. */
function copiesIn({ repository, shell }: Workspace, { head, paths }: OwnChange): Violation[] {
  const copied = new Set(copiedFiles(repository));
  return paths
    .filter((path) => copied.has(path) && !(head && entryAt(repository, head, path)))
    .map((path) => ({
      rule: 'protected-path',
      path,
      reason: "was copied from the person's ignored files, and may hold secrets",
      remedy: `git --literal-pathspecs reset -q -- ${pathWord(shell, path)}  # then commit again`,
    }));
}

/** Git's own commands leave a submodule behind when the branch moves, and `commit -a` then stages its old commit. */
function submodulesPutBack({ repository, shell }: Workspace, { head, tree, paths, operation }: OwnChange): Violation[] {
  if (!head || operation !== 'commit' || paths.length < 2) return [];
  const back = submodulesMovedBack(repository, head, tree);
  return back.length < paths.length ? back.map((path) => putsSubmoduleBack(shell, path)) : [];
}

/**
 * The commits that hold anything which HEAD lacks and the agent did not write on this branch. An amend holds the commit
 * that it replaced, which had the same parents.
 */
function holdingOthersWork(repository: Repository, actor: Actor, head: string, commits: Commit[]): Set<string> {
  const [receiptsOf, { branch }] = [receiptFinder(repository), whereCommitted(repository)];
  const othersFormOf = ({ id, parents }: Commit): string | undefined => {
    const forms = new Set([id]);
    for (const form of forms) {
      const made = receiptsOf(form).find((one) => one.actor === actorName(actor) && one.branch === branch);
      if (!made || made.original) return form;
      if (made.head !== 'none' && !parents.includes(made.head)) forms.add(made.head);
    }
    return undefined;
  };
  const found = commits.map((commit) => ({ id: commit.id, form: othersFormOf(commit) ?? '' }));
  const forms = found.map(({ form }) => form).filter(Boolean);
  const lacking = new Set(forms.length > 0 ? commitsBeyond(repository, forms, [head], []).map(({ id }) => id) : []);
  return new Set(found.filter(({ form }) => lacking.has(form)).map(({ id }) => id));
}

/** Agents often reset their own commits. Two git calls at most rule those out, however many resets there were. */
async function foldedIn(workspace: Workspace, actor: Actor, change: OwnChange): Promise<Violation[]> {
  const { repository } = workspace;
  const { head, automatic } = change;
  const candidates = head && !automatic && actor.kind === 'agent' ? foldedCommits(repository) : [];
  if (!head || candidates.length === 0) return [];
  const tips = candidates.map(({ tip }) => tip);
  const commits = commitsBeyond(repository, tips, [head], []);
  const unchecked = holdingOthersWork(repository, actor, head, commits);
  const parentsOf = new Map(commits.map(({ id, parents }) => [id, parents]));
  for (const folded of candidates) {
    const suspects = [...reachedFrom(parentsOf, folded.tip)].filter((id) => unchecked.delete(id));
    if (suspects.length === 0) continue;
    const { othersFoldedIn } = await import('./folded.js');
    const found = await othersFoldedIn(workspace, actor, { ...change, head }, folded, new Set(suspects));
    if (found.length > 0) return found;
  }
  return [];
}

export async function accidentsIn(workspace: Workspace, actor: Actor, change: OwnChange): Promise<Violation[]> {
  const { automatic, tree, paths, resolved } = change;
  const documents = [...paths, ...resolved].filter(hasCodeBlocks);
  return [
    ...copiesIn(workspace, change),
    ...(await foldedIn(workspace, actor, change)),
    ...submodulesPutBack(workspace, change),
    ...(automatic ? [] : undoneAfterReset(workspace, change)),
    ...(automatic && automatic.tree !== tree ? undoneByResolution(workspace, change, automatic) : []),
    ...(documents.length > 0 ? markersInCode(workspace, tree, documents) : []),
  ];
}
