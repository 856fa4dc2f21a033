// What gets into a commit by accident, in files that the committer may well edit.
import { pathWord } from '../../core/answers/remedy.js';
import type { Violation } from '../../core/answers/violation.js';
import { hasCodeBlocks } from '../../core/review/conflict-markers.js';
import { putsSubmoduleBack } from '../../core/rules/resolution-rule.js';
import type { Actor } from '../../core/team/identity.js';
import { copiedFiles } from '../../system/copied-files.js';
import { foldedCommits, submodulesMovedBack } from '../../system/git/rollbacks.js';
import { entryAt } from '../../system/git/trees.js';
import type { Workspace } from '../workspace.js';
import type { Change } from './change.js';
import { markersInCode, undoneAfterReset, undoneByResolution } from './resolution.js';

/** Once a person has committed such a file, it is the project's. */
function copiesIn({ repository, shell }: Workspace, { head, paths }: Change): Violation[] {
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
function submodulesPutBack({ repository, shell }: Workspace, { head, tree, paths, operation }: Change): Violation[] {
  if (!head || operation !== 'commit' || paths.length < 2) return [];
  const back = submodulesMovedBack(repository, head, tree);
  return back.length < paths.length ? back.map((path) => putsSubmoduleBack(shell, path)) : [];
}

async function foldedIn(workspace: Workspace, actor: Actor, change: Change): Promise<Violation[]> {
  const { head, automatic } = change;
  if (!head || automatic || actor.kind !== 'agent') return [];
  for (const folded of foldedCommits(workspace.repository)) {
    const found = await (await import('./folded.js')).othersFoldedIn(workspace, actor, { ...change, head }, folded);
    if (found.length > 0) return found;
  }
  return [];
}

export async function accidentsIn(workspace: Workspace, actor: Actor, change: Change): Promise<Violation[]> {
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
