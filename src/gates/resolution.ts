// Compares how conflicts were resolved with what git had made of the merge by itself.

import type { Violation } from '../base/refusal.js';
import { rememberedBase } from '../commits/base.js';
import type { OwnChange } from '../commits/own-change.js';
import { rebaseTarget } from '../git/in-progress.js';
import { resolvedSides } from '../git/index-files.js';
import { type AutomaticResult, mergeCommits, mergeTexts } from '../git/merges.js';
import { headBeforeReset } from '../git/rollbacks.js';
import { changedPaths, isAncestor, resolveName } from '../git/run.js';
import { entryAt, isFileEntry, readBlob, sameEntry, type TreeEntry } from '../git/trees.js';
import { generatedBy, landSettings } from '../policy/land-settings.js';
import { unresolvedInCode } from '../review/marker-rules.js';
import type { Workspace } from '../team/workspace.js';
import { keepsMarkers, undoesLanded, undoneLines } from './resolution-rules.js';

/** More files than this are compared whole, and not line by line. */
const FILES_READ = 200;

interface Sides {
  /** The work that is carried over, the side that it meets, and which blob of a conflict is the work's. */
  work: string;
  other: string;
  stage: 1 | 2;
  /** Commits that show what has landed, or is about to. */
  landed: string[];
}

/** A merge may go either way: the base into the branch, or a branch into a copy of the base. */
function sidesOf(workspace: Workspace, { operation, head = '', carried = [] }: OwnChange): Sides[] {
  const base = [rememberedBase(workspace)?.commit ?? []].flat();
  const picked: Sides = {
    work: carried[0] ?? '',
    other: head,
    stage: 2,
    landed: [...base, ...[rebaseTarget(workspace.repository) ?? []].flat()],
  };
  return operation === 'merge' ? [{ work: head, other: picked.work, stage: 1, landed: carried }, picked] : [picked];
}

/** A file that git merged by itself must not be put back as the work had it. */
function isPutBack(
  at: (tree: string) => TreeEntry | undefined,
  change: OwnChange,
  automatic: AutomaticResult,
  sides: Sides,
): boolean {
  const gits = at(automatic.tree);
  return sameEntry(at(change.tree), at(sides.work)) && sides.landed.some((one) => sameEntry(at(one), gits));
}

/** The work's own text, and git's merge of it with the other side, in which the work wins each conflict. */
function textsOf(
  { repository }: Workspace,
  automatic: AutomaticResult,
  path: string,
  sides: Sides,
): [Buffer, Buffer?] | undefined {
  const conflict = automatic.sides.get(path);
  if (!conflict) {
    const [work, gits] = [sides.work, automatic.tree].map((tree) => entryAt(repository, tree, path));
    return isFileEntry(work) && isFileEntry(gits)
      ? [readBlob(repository, work.blob), readBlob(repository, gits.blob)]
      : undefined;
  }
  // A file that both sides added, or that one deleted, is in conflict as a whole.
  if (![0, 1, 2].every((stage) => conflict[stage]) || !isFileEntry(entryAt(repository, automatic.tree, path)))
    return undefined;
  const [base, ours, theirs] = [0, sides.stage, 3 - sides.stage].map((stage) =>
    readBlob(repository, conflict[stage] ?? ''),
  ) as [Buffer, Buffer, Buffer];
  return [ours, mergeTexts(repository, { ours, base, theirs })];
}

function undoes(
  workspace: Workspace,
  change: OwnChange,
  automatic: AutomaticResult,
  path: string,
  sides: Sides,
  mayRead: boolean,
): boolean {
  const { repository } = workspace;
  const at = (tree: string): TreeEntry | undefined => entryAt(repository, tree, path);
  const resolved = at(change.tree);
  if (!automatic.sides.has(path)) {
    // Leaving out one's own change to a file loses nothing of the other side's.
    if (sameEntry(resolved, at(sides.other)) || sameEntry(at(sides.work), at(automatic.tree))) return false;
    if (isPutBack(at, change, automatic, sides)) return true;
  }
  const [work, merged] = (mayRead && isFileEntry(resolved) && textsOf(workspace, automatic, path, sides)) || [];
  if (!work || !merged || !resolved) return false;
  // Making the other side's clean changes once more changes nothing, unless one is missing.
  const ours = readBlob(repository, resolved.blob);
  const repaired = mergeTexts(repository, { ours, base: work, theirs: merged });
  if (!repaired || repaired.equals(ours)) return false;
  const landed = sides.landed
    .map(at)
    .filter(isFileEntry)
    .map(({ blob }) => `${readBlob(repository, blob)}`);
  return undoneLines({ resolved: `${ours}`, repaired: `${repaired}`, merged: `${merged}` }, landed).length > 0;
}

/** A generated file is made anew, so its lines say nothing. */
function undonePaths(workspace: Workspace, change: OwnChange, automatic: AutomaticResult, all: Sides[]): string[] {
  const { repository, policy } = workspace;
  const isGenerated = generatedBy(landSettings(policy).regenerate, repository.ignoreCase);
  return changedPaths(repository, automatic.tree, change.tree)
    .filter((path) => !isGenerated(path))
    .filter((path, at) => all.some((sides) => undoes(workspace, change, automatic, path, sides, at < FILES_READ)));
}

export function undoneByResolution(workspace: Workspace, change: OwnChange, automatic: AutomaticResult): Violation[] {
  const paths = change.head ? undonePaths(workspace, change, automatic, sidesOf(workspace, change)) : [];
  // Git can bring a conflict back only if its index has held one, which `merge -s ours` prevents.
  const wasInIndex = paths.length > 0 ? resolvedSides(workspace.repository, paths) : undefined;
  return paths.map((path) => undoesLanded(workspace.shell, path, wasInIndex?.has(path) ? undefined : automatic.tree));
}

/** `git reset --soft origin/main` is a usual way to squash. If the base has moved, the old files then undo what it gained. */
export function undoneAfterReset(workspace: Workspace, change: OwnChange): Violation[] {
  const { repository, shell } = workspace;
  const { head, tree, paths } = change;
  const work = head && headBeforeReset(repository);
  if (!head || !work || !resolveName(repository, `${work}^{commit}`) || isAncestor(repository, head, work)) return [];
  const editedSince = new Set(changedPaths(repository, work, tree));
  const stale = new Set(paths.filter((path) => !editedSince.has(path)));
  const base = stale.size > 0 ? rememberedBase(workspace) : undefined;
  if (!base) return [];
  const automatic = mergeCommits(repository, head, work);
  return undonePaths(workspace, change, automatic, [{ work, other: head, stage: 2, landed: [base.commit] }])
    .filter((path) => stale.has(path))
    .map((path) => undoesLanded(shell, path, automatic.tree));
}

/**
 * The review takes markers in a document's block of code for an example. Git remembers the sides of a conflict after
 * `git add`, and those tell a real one: it has more markers than they have, around their own lines.
 */
export function markersInCode({ repository, shell }: Workspace, tree: string, documents: string[]): Violation[] {
  return [...resolvedSides(repository, documents)].flatMap(([path, blobs]) => {
    const entry = entryAt(repository, tree, path);
    if (!isFileEntry(entry)) return [];
    const [text = '', ...sides] = [entry.blob, ...blobs].map((blob) => `${readBlob(repository, blob)}`);
    const line = unresolvedInCode(path, text, sides);
    return line ? keepsMarkers(shell, path, line) : [];
  });
}
