// Compares a commit with the base: what it adds, what it lacks, and how much of it has landed.
import { undecided } from '../base/failure.js';
import { changeBetween, commitThatBrought, commitThatMerged, hasChange } from './changes-in-base.js';
import { commitsBeyond, mergeBase } from './history.js';
import { landedCommits } from './landed-commits.js';
import { type GitPlace, git, isAncestor, splitLines, splitNul } from './run.js';

export interface BaseComparison {
  head: string;
  base: string;
  ahead: number;
  behind: number;
  /** Where the history of `head` left the base's. */
  fork: string;
  /** Where its unlanded commits begin: the last one that has landed, or else `fork`. All has landed if this is `head`. */
  from: string;
  /** Commits that the base has under other ids, with their ancestors. A branch that merged others may have several. */
  squashed: string[];
  /** The base had the change up to `from`, and has since changed the same lines again. */
  isOvertaken?: boolean;
  /** The footprint of its unlanded commits. */
  paths: string[];
  /** The footprint of what the base has gained since `fork`. */
  incoming: string[];
}

/** Older commits than these count as landed only where `land` says so, which loses nothing. */
const COMMITS_TRIED = 200;
const DIFF = ['-r', '-z', '--raw', '--no-renames', '--ignore-submodules=none'];

/** The files that differ, and the folders that are gone: git moves what is added to a folder that was renamed. */
export function footprintBetween(place: GitPlace, from: string, to: string): string[] {
  if (from === to) return [];
  // :040000 000000 <old id> <new id> D NUL path NUL
  const fields = splitNul(git(place, ['diff-tree', ...DIFF, '-t', from, to]));
  return fields.filter((_, at) => at % 2 === 1 && !/^:\d+ 040000/.test(fields[at - 1] ?? ''));
}

/** For the newest commits of `fork..head` along first parents, the paths in which each differs from `fork`. */
function changesSince(place: GitPlace, fork: string, head: string): Map<string, Set<string>> {
  const walk = ['rev-list', '--first-parent', '--ancestry-path', `--max-count=${COMMITS_TRIED}`];
  const commits = splitLines(git(place, [...walk, `${fork}..${head}`, '--']));
  const input = commits.map((commit) => `${commit} ${fork}\n`).join('');
  const fields = splitNul(git(place, ['diff-tree', '--stdin', ...DIFF], { input }));
  const changes = new Map(commits.map((commit) => [commit, new Set<string>()]));
  let current: Set<string> | undefined;
  for (let at = 0; at < fields.length; at++) {
    if (fields[at]?.startsWith(':')) current?.add(fields[++at] ?? '');
    else current = changes.get(fields[at] ?? '');
  }
  return changes;
}

/** The commits of `head` that a squash by `land` stands for. That holds even where a file was generated anew. */
function squashedByLand(
  place: GitPlace,
  { head, base, fork }: Pick<BaseComparison, 'head' | 'base' | 'fork'>,
): string[] {
  const named = landedCommits(place, fork, base).map(({ landed }) => landed.commit);
  if (named.length === 0) return [];
  const unlanded = commitsBeyond(place, [head], [base, ...named], []);
  const [own, left] = [commitsBeyond(place, [head], [base], []), new Set(unlanded.map(({ id }) => id))];
  const edge = new Set([head, ...unlanded.flatMap(({ parents }) => parents)]);
  return own.map(({ id }) => id).filter((id) => !left.has(id) && edge.has(id));
}

/**
 * The newest commit whose change the base has now: merging it changes nothing. That finds a squash and a rebase. Where
 * the base has since changed the same lines, it must have had the change, and not have taken it out.
 */
function lastLanded(
  place: GitPlace,
  comparison: Omit<BaseComparison, 'from' | 'paths'>,
  searched: string,
): Pick<BaseComparison, 'from' | 'isOvertaken'> | undefined {
  const { head, base, fork, squashed } = comparison;
  const incoming = new Set(comparison.incoming);
  for (const [commit, paths] of changesSince(place, fork, head)) {
    if (squashed.includes(commit)) return { from: commit };
    if (paths.size === 0 || ![...paths].every((path) => incoming.has(path))) continue;
    const change = changeBetween(place, fork, commit);
    const has = hasChange(place, base, change);
    if (has === 'conflict' ? commitThatBrought(place, change, searched, base) : has)
      return { from: commit, isOvertaken: has === 'conflict' };
  }
  return undefined;
}

/** `earlier` is the last comparison of this branch. The history that it covered is not searched again. */
export function compareWithBase(place: GitPlace, head: string, base: string, earlier?: BaseComparison): BaseComparison {
  const fork = head === base ? base : mergeBase(place, head, base);
  if (!fork) throw undecided('it shares no history with the base', 'in a shallow clone: `git fetch --unshallow`');
  const counts = head === base ? '0 0' : git(place, ['rev-list', '--count', '--left-right', `${head}...${base}`, '--']);
  const [ahead = 0, behind = 0] = counts.split(/\s/).map(Number);
  const hasDiverged = ahead > 0 && behind > 0;
  const byLand = hasDiverged ? squashedByLand(place, { head, base, fork }) : [];
  const known = { head, base, ahead, behind, fork, squashed: byLand, incoming: footprintBetween(place, fork, base) };
  const isSearched =
    earlier?.head === head && earlier.from === fork && earlier.behind > 0 && isAncestor(place, earlier.base, base);
  const landed = hasDiverged ? lastLanded(place, known, isSearched ? earlier.base : fork) : undefined;
  const [from, squashed] = [landed?.from ?? fork, landed ? [...new Set([landed.from, ...byLand])] : byLand];
  return { ...known, ...landed, from, squashed, paths: footprintBetween(place, from, head) };
}

export function hasLanded({ from, head }: BaseComparison): boolean {
  return from === head;
}

/** The commit with which the base gained the whole branch, if it has. */
export function landingCommit(place: GitPlace, comparison: BaseComparison): string | undefined {
  const { head, fork, base } = comparison;
  if (!hasLanded(comparison)) return undefined;
  if (fork === head) return commitThatMerged(place, head, base);
  const squashes = landedCommits(place, fork, base);
  const squash =
    squashes.find(({ landed }) => landed.commit === head) ??
    squashes.find(({ landed }) => isAncestor(place, head, landed.commit));
  return squash?.id ?? commitThatBrought(place, changeBetween(place, fork, head), fork, base) ?? base;
}
