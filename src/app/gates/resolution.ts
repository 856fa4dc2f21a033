// Compares how conflicts were resolved with what git had made of the merge by itself.

import type { Violation } from '../../core/answers/violation.js';
import { landSettings } from '../../core/land/settings.js';
import { matcher } from '../../core/paths/patterns.js';
import { unresolvedInCode } from '../../core/review/conflict-markers.js';
import { keepsMarkers, undoesLanded, undoneLines } from '../../core/rules/resolution-rule.js';
import { rebaseTarget } from '../../system/git/in-progress.js';
import type { AutomaticResult } from '../../system/git/merges.js';
import { mergeTexts } from '../../system/git/merges.js';
import { changedPaths } from '../../system/git/run.js';
import { resolvedSides } from '../../system/git/staging.js';
import { entryAt, isFile, readBlob, sameEntry } from '../../system/git/trees.js';
import { rememberedBase } from '../work/known-base.js';
import type { Workspace } from '../workspace.js';
import type { Change } from './change.js';

/** More files than this are compared whole, and not line by line. */
const FILES_READ = 200;

interface Sides {
  /** The tree of the work that is carried over, and which blob of a conflict is its own. */
  work: string;
  stage: 1 | 2;
  /** Commits that show what has landed, or is about to. */
  landed: string[];
}

/** A merge may go either way: the base into the branch, or a branch into a copy of the base. */
function sidesOf(workspace: Workspace, { operation, head = '', carried = [] }: Change): Sides[] {
  const base = [rememberedBase(workspace)?.commit ?? []].flat();
  const picked: Sides = {
    work: carried[0] ?? '',
    stage: 2,
    landed: [...base, ...[rebaseTarget(workspace.repository) ?? []].flat()],
  };
  return operation === 'merge' ? [{ work: head, stage: 1, landed: carried }, picked] : [picked];
}

function judgePath(
  workspace: Workspace,
  change: Change,
  automatic: AutomaticResult,
  path: string,
  sides: Sides,
  mayRead: boolean,
): Violation | undefined {
  const { repository, shell } = workspace;
  const at = (tree: string) => entryAt(repository, tree, path);
  const read = (blob?: string): Buffer => (blob ? readBlob(repository, blob) : Buffer.alloc(0));
  const [conflict, resolved, gits] = [automatic.sides.get(path), at(change.tree), at(automatic.tree)];
  const landed = sides.landed.map(at);
  if (!conflict) {
    const [work, other] = [at(sides.work), at(sides.stage === 2 ? (change.head ?? '') : (change.carried?.[0] ?? ''))];
    // Leaving out one's own change to a file loses nothing of the other side's.
    if (sameEntry(resolved, other) || sameEntry(work, gits)) return undefined;
    const isPutBack = sameEntry(resolved, work) && landed.some((one) => sameEntry(one, gits));
    if (!mayRead || !isFile(work) || !isFile(gits) || !isFile(resolved) || isPutBack)
      return isPutBack ? undoesLanded(shell, path, automatic.tree) : undefined;
  } else if (!isFile(resolved) || !isFile(gits) || !conflict[0] || !conflict[1] || !conflict[2] || !mayRead)
    return undefined;

  const work = read(conflict ? conflict[sides.stage] : at(sides.work)?.blob);
  const merged = conflict
    ? mergeTexts(repository, { ours: work, base: read(conflict[0]), theirs: read(conflict[3 - sides.stage]) })
    : read(gits?.blob);
  const ours = read(resolved?.blob);
  const repaired = merged && mergeTexts(repository, { ours, base: work, theirs: merged });
  if (!repaired || repaired.equals(ours)) return undefined;
  const texts = { resolved: `${ours}`, repaired: `${repaired}`, merged: `${merged}` };
  const lines = undoneLines(
    texts,
    landed.filter(isFile).map(({ blob }) => `${read(blob)}`),
  );
  return lines.length > 0 ? undoesLanded(shell, path, conflict ? undefined : automatic.tree) : undefined;
}

/** A generated file is made anew, so its lines say nothing. */
export function undoneByResolution(workspace: Workspace, change: Change, automatic: AutomaticResult): Violation[] {
  const { repository, policy } = workspace;
  const isGenerated = matcher(
    landSettings(policy).regenerate.flatMap(({ paths }) => paths),
    repository.ignoreCase,
  );
  const paths = changedPaths(repository, automatic.tree, change.tree).filter((path) => !isGenerated(path));
  const all = paths.length > 0 && change.head ? sidesOf(workspace, change) : [];
  return paths.flatMap((path, at) =>
    all.flatMap((sides) => judgePath(workspace, change, automatic, path, sides, at < FILES_READ) ?? []).slice(0, 1),
  );
}

/**
 * The review takes markers in a document's block of code for an example. Git remembers the sides of a conflict after
 * `git add`, and those tell a real one: it has more markers than they have, around their own lines.
 */
export function markersInCode({ repository, shell }: Workspace, tree: string, documents: string[]): Violation[] {
  return [...resolvedSides(repository, documents)].flatMap(([path, blobs]) => {
    const entry = entryAt(repository, tree, path);
    if (!isFile(entry)) return [];
    const [text = '', ...sides] = [entry.blob, ...blobs].map((blob) => `${readBlob(repository, blob)}`);
    const line = unresolvedInCode(path, text, sides);
    return line ? keepsMarkers(shell, path, line) : [];
  });
}
