// Asks git's merge how two unlanded branches, or one and the base, conflict, and tells the agent whose work is hit.
// Nothing is checked out.

import { meets, overlap } from '../base/paths.js';
import { markOnce } from '../commits/marks.js';
import { receiptFinder } from '../commits/receipts.js';
import type { Base } from '../git/base.js';
import type { BaseComparison } from '../git/comparison.js';
import { lastCommitOn, patchOf } from '../git/history.js';
import { type BaseCommit, baseCommits } from '../git/landed-commits.js';
import { conflictsBetween, mergeCommits, scaffold, withSquashed } from '../git/merges.js';
import type { Repository } from '../git/repository.js';
import { type GitPlace, offline } from '../git/run.js';
import { entryAt, isFileEntry, readBlob } from '../git/trees.js';
import { workingTree } from '../git/uncommitted.js';
import { tell } from '../mail/tell.js';
import type { Workspace } from '../team/workspace.js';
import { changeText, nextStepText, type UnlandedEdit, whereText } from './conflict-rules.js';
import type { UnlandedBranch } from './survey.js';

const COMMITS_SEARCHED = 200;
/** Matches the base's side of a conflict: from `<<<<<<<` to `=======` or `|||||||`. */
const BASE_SIDE = /^<{7,} .*\n([\s\S]*?)^(?:={7,}|\|{7,} .*)\r?$/gm;

/** A side's change to a file, with the patch that tells one state of it from the next. */
export type SeenChange = UnlandedEdit & { patch: string };

const snapshots = new WeakMap<UnlandedBranch, { tip: string; covers: Set<string> }>();

/**
 * The base's commits that change the conflicts on these paths, oldest first. Others may have edited the same files
 * elsewhere.
 */
export function conflictingCommits(place: GitPlace, comparison: BaseComparison, paths: string[]): BaseCommit[] {
  const { fork, base, head, squashed } = comparison;
  const commits = baseCommits(place, fork, base, paths);
  if (commits.length < 2) return commits;
  const conflictsAt = (at: number): string => {
    const { tree, sides } = mergeCommits(place, withSquashed(place, commits[at]?.id ?? fork, squashed), head, base);
    const found = [...sides].filter(([path]) => paths.includes(path));
    return JSON.stringify(
      found.map(([path, blobs]) => {
        const entry = entryAt(place, tree, path);
        const parts = isFileEntry(entry) ? [...readBlob(place, entry.blob).toString().matchAll(BASE_SIDE)] : [];
        return [path, parts.length > 0 ? parts.map(([, text]) => text) : blobs[1]];
      }),
    );
  };
  // Halves the run of commits, and leaves out each half at whose ends the conflicts are the same.
  const within = (low: number, atLow: string, high: number, atHigh: string): BaseCommit[] => {
    if (atLow === atHigh) return [];
    if (high - low === 1) return commits.slice(high, high + 1);
    const middle = (low + high) >> 1;
    const atMiddle = conflictsAt(middle);
    return [...within(low, atLow, middle, atMiddle), ...within(middle, atMiddle, high, atHigh)];
  };
  const found = within(-1, '[]', commits.length - 1, conflictsAt(commits.length - 1));
  return found.length > 0 ? found : commits;
}

/** A commit that stands for the work, with its uncommitted files if they can affect these paths. */
export function tipOf(place: GitPlace, work: UnlandedBranch, paths: string[]): string {
  const { worktree, comparison, dirty, status } = work;
  const matters = meets([...paths, ...comparison.paths]);
  const needed = [...dirty, ...(dirty.length > 0 ? (status?.vacated ?? []) : [])].filter(matters);
  if (!worktree || needed.length === 0) return comparison.head;
  const known = snapshots.get(work);
  if (known && needed.every((path) => known.covers.has(path))) return known.tip;
  const tip = scaffold(place, workingTree(worktree, dirty, matters), [comparison.head]);
  snapshots.set(work, { tip, covers: new Set(needed) });
  return tip;
}

/** Commits that have landed under other ids would conflict with whatever came after them, so they are left out. */
function unlandedTip(place: GitPlace, work: UnlandedBranch, paths: string[]): string {
  const { from, fork, base } = work.comparison;
  const tip = tipOf(place, work, paths);
  if (from === fork) return tip;
  return scaffold(place, mergeCommits(place, scaffold(place, `${base}^{tree}`, [from]), tip, base).tree, [base]);
}

export function conflictsWithBase(place: GitPlace, work: UnlandedBranch): string[] {
  const { incoming, base, squashed } = work.comparison;
  if (!overlap(work.footprint, incoming)) return [];
  return conflictsBetween(place, tipOf(place, work, incoming), withSquashed(place, base, squashed), base);
}

export function conflictsOfPair(place: GitPlace, a: UnlandedBranch, b: UnlandedBranch): string[] {
  if (!overlap(a.footprint, b.footprint)) return [];
  const paths = conflictsBetween(
    place,
    unlandedTip(place, a, b.footprint),
    unlandedTip(place, b, a.footprint),
    a.comparison.base,
  );
  if (a.comparison.fork === b.comparison.fork && [a, b].every(({ comparison }) => comparison.from === comparison.fork))
    return paths;
  // The newer side carries more of the base, and a conflict with that is not the other side's doing.
  const [inA, inB] = [meets(a.footprint), meets(b.footprint)];
  const inBase = meets([...a.comparison.incoming, ...b.comparison.incoming]);
  return paths.filter((path) => (inA(path) && inB(path)) || !inBase(path));
}

/** A worktree and the handoff of its branch are the same work at two moments. Another clone's is not. */
export function isSameWork(a: Pick<UnlandedBranch, 'branch' | 'agentId' | 'handoff'>, b: typeof a): boolean {
  const isTwoAgents = a.agentId && b.agentId && a.agentId !== b.agentId;
  return a.branch === b.branch && !(isTwoAgents && (a.handoff?.hasBundle || b.handoff?.hasBundle));
}

export function isPrivate({ agentId, handoff, comparison }: UnlandedBranch): boolean {
  return !agentId && !handoff && comparison.ahead > 0;
}

export function changeBy(place: GitPlace, work: UnlandedBranch, path: string, from = work.comparison.from): SeenChange {
  const { branch, agentId, comparison, dirty } = work;
  const patch = patchOf(place, from, tipOf(place, work, [path]), path);
  const committed = !dirty.includes(path) || (from !== comparison.head && comparison.paths.includes(path));
  return { path, branch, agentId, where: whereText(patch), committed, isPrivate: isPrivate(work), patch };
}

/** The newest commit of the base on a path, or the newest that the branch conflicts with there. `by` is an agent's id, or else git's author. */
export function lastInBase(
  repository: Repository,
  comparison: BaseComparison,
  path: string,
  isConflict = false,
): { by: string; commit: string; subject: string } | undefined {
  const place = offline(repository);
  const newest = isConflict ? conflictingCommits(place, comparison, [path]).at(-1)?.id : undefined;
  const last = lastCommitOn(place, comparison.fork, newest ?? comparison.base, path);
  const agentId = last && receiptFinder(repository)(last.id).find(({ actor }) => !actor.startsWith('('))?.actor;
  return last && { by: agentId ?? last.author, commit: last.id, subject: last.subject };
}

/** What the base has done to a file since the work forked from it. */
export function changeInBase(
  repository: Repository,
  base: Base,
  work: UnlandedBranch,
  path: string,
  isConflict = false,
): SeenChange {
  const { comparison } = work;
  const patch = patchOf(offline(repository), comparison.from, base.commit, path);
  const head = isConflict ? tipOf(offline(repository), work, [path]) : comparison.head;
  // Another agent's commit may be waiting for this, so a long history is not searched for whose change it is.
  const isSearched = !isConflict || comparison.behind <= COMMITS_SEARCHED;
  const agentId = isSearched ? lastInBase(repository, { ...comparison, head }, path, isConflict)?.by : undefined;
  return { path, branch: base.name, agentId, isBase: true, where: whereText(patch), committed: true, patch };
}

/**
 * Tells an agent that somebody else's change conflicts with its work. `changes` are all on the branch `side`. Each
 * state of a change is told once, so a person's commit on the base's own branch is not told again when it becomes the
 * base. Returns a warning if the message could not be sent.
 */
export async function tellOfConflict(
  workspace: Workspace,
  { agentId, branch }: UnlandedBranch,
  changes: SeenChange[],
  { side, isRefused }: { side?: string; isRefused?: boolean },
): Promise<string[]> {
  // index <old blob>..<new blob>
  const stateOf = ({ patch }: SeenChange): string | undefined => /^index \w+\.\.(\w+)/m.exec(patch)?.[1];
  const isNew = (one: SeenChange): boolean =>
    markOnce(workspace.repository, ['told', agentId, branch, side, one.path, stateOf(one)]);
  const untold = agentId ? changes.filter(isNew) : [];
  if (!agentId || !untold[0]) return [];
  const text = [
    `Your work on \`${branch}\` conflicts with ${untold[0].isBase ? 'the base, which has moved' : "another's"}:`,
    ...untold.map((change) => `\`${change.path}\`: ${changeText(change)}`),
    isRefused ? 'That commit was refused, so your work goes first: hand it off when you can.' : nextStepText(untold[0]),
  ].join('\n');
  return (await tell(workspace, [{ to: agentId, text }])).warnings ?? [];
}
