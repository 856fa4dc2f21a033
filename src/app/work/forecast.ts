// `conflicts`: which pieces of unlanded work conflict with each other, or with the base.
import { asFailure } from '../../core/answers/failure.js';
import { selfAndFolders } from '../../core/paths/paths.js';
import type { Base } from '../../system/git/base.js';
import { patchOf } from '../../system/git/history.js';
import { requireGit } from '../../system/git/repository.js';
import type { Workspace } from '../workspace.js';
import { conflictsOfPair, conflictsWithBase, isSameWork, tipOf } from './compare.js';
import { localBase, requireBase } from './known-base.js';
import { offline, type UnlandedBranch } from './pieces.js';
import { type Survey, survey, type Unknown } from './survey.js';

export interface Conflict {
  /** The base, if it is a side, comes second. */
  branches: [string, string];
  agents: [string | null, string | null];
  paths: string[];
  /** Each side's change to those paths, when asked for. */
  diffs?: [string, string];
}

export interface Forecast {
  base: string;
  conflicts: Conflict[];
  unknown: Unknown[];
}

const FILES_DIFFED = 50;
const CONTEXT_LINES = 3;

/** The pairs whose footprints meet, found through the paths so that pieces which share nothing cost nothing. */
function pairsAmong(pieces: UnlandedBranch[]): [UnlandedBranch, UnlandedBranch][] {
  const at = new Map<string, UnlandedBranch[]>();
  for (const piece of pieces) for (const path of piece.footprint) at.set(path, [...(at.get(path) ?? []), piece]);
  const pairs = new Map<string, [UnlandedBranch, UnlandedBranch]>();
  for (const piece of pieces) {
    for (const other of new Set(piece.footprint.flatMap(selfAndFolders).flatMap((path) => at.get(path) ?? []))) {
      const places = [pieces.indexOf(piece), pieces.indexOf(other)].sort((a, b) => a - b);
      if (!isSameWork(piece, other))
        pairs.set(places.join(), places.map((place) => pieces[place]) as [UnlandedBranch, UnlandedBranch]);
    }
  }
  return [...pairs.values()];
}

export function forecast(workspace: Workspace, base: Base, surveyed: Survey, { diff = false } = {}): Forecast {
  const place = offline(workspace.repository);
  const unknown = [...surveyed.unknown];
  const conflicts = new Map<string, Conflict>();
  const diffOf = (from: string, to: string, paths: string[]): string =>
    paths
      .slice(0, FILES_DIFFED)
      .map((path) => patchOf(place, from, to, path, CONTEXT_LINES))
      .join('');
  const sideOf = (piece: UnlandedBranch, paths: string[]): string =>
    diffOf(piece.comparison.from, tipOf(place, piece, paths), paths);

  const compare = (a: UnlandedBranch, b?: UnlandedBranch): void => {
    const branches: Conflict['branches'] = [a.branch, b?.branch ?? base.name];
    try {
      const key = JSON.stringify(b ? branches.toSorted() : [a.branch]);
      const known = conflicts.get(key);
      const found = b ? conflictsOfPair(place, a, b) : conflictsWithBase(place, a);
      const paths = [...new Set([...(known?.paths ?? []), ...found])].sort();
      if (paths.length === (known?.paths.length ?? 0)) return;
      const conflict: Conflict = { branches, agents: [a.agentId ?? null, b?.agentId ?? null], paths };
      if (diff)
        conflict.diffs = [sideOf(a, paths), b ? sideOf(b, paths) : diffOf(a.comparison.from, base.commit, paths)];
      conflicts.set(key, conflict);
    } catch (error) {
      const reason = `it could not be compared with \`${branches[1]}\`: ${asFailure(error).message}`;
      unknown.push({ branch: a.branch, path: a.worktree?.root, agentId: a.agentId, reason });
    }
  };

  // A handoff that its worktree still holds as it is need not be compared again.
  const isHeld = (piece: UnlandedBranch): boolean =>
    surveyed.pieces.some(
      (one) =>
        one.worktree &&
        isSameWork(one, piece) &&
        one.comparison.head === piece.comparison.head &&
        one.dirty.length === 0,
    );
  const pieces = surveyed.pieces.filter((piece) => !piece.isCancelled && (piece.worktree || !isHeld(piece)));
  for (const piece of pieces) compare(piece);
  for (const [a, b] of pairsAmong(pieces)) compare(a, b);
  return { base: base.name, conflicts: [...conflicts.values()], unknown };
}

/** It asks no remote, and changes no worktree. */
export async function findConflicts(workspace: Workspace, options: { diff?: boolean } = {}): Promise<Forecast> {
  requireGit(workspace.repository);
  const base = requireBase(localBase(workspace));
  return forecast(workspace, base, await survey(workspace, base), options);
}
