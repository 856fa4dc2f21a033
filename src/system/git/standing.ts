// How a commit stands to the base: what it adds, what it lacks, and how much of it has landed.
import { undecided } from '../../core/answers/failure.js';
import { baseCommits } from '../land/commits.js';
import { commitsBeyond, mergeBase } from './history.js';
import { mergeCommits } from './merges.js';
import { type GitPlace, git, splitLines, splitNul } from './run.js';

export interface Standing {
  head: string;
  base: string;
  ahead: number;
  behind: number;
  /** Where its history left the base's. */
  fork: string;
  /** Where its unlanded commits begin: the last one that has landed, or else `fork`. All has landed if this is `head`. */
  from: string;
  /** The footprint of its unlanded commits. */
  paths: string[];
  /** The footprint of what the base has gained since `fork`. */
  incoming: string[];
}

/** Each try is one merge. Past this many, commits count as not landed, which loses nothing. */
const MOST_TRIES = 200;
const DIFF = ['-r', '-z', '--raw', '--no-renames', '--ignore-submodules=none'];

/** The files that differ, and the folders that are gone: git moves what is added to a folder that was renamed. */
export function footprintBetween(place: GitPlace, from: string, to: string): string[] {
  if (from === to) return [];
  // :040000 000000 <old id> <new id> D NUL path NUL
  const fields = splitNul(git(place, ['diff-tree', ...DIFF, '-t', from, to]));
  return fields.filter((_, at) => at % 2 === 1 && !/^:\d+ 040000/.test(fields[at - 1] ?? ''));
}

/** For each commit of `fork..tip` along first parents, newest first, the paths in which it differs from `fork`. */
function changesSince(place: GitPlace, fork: string, tip: string, paths: string[] = []): Map<string, Set<string>> {
  const walk = ['--literal-pathspecs', 'rev-list', '--first-parent', '--ancestry-path', '--stdin'];
  const limit = paths.some((path) => path.includes('\n')) ? [] : paths;
  const commits = splitLines(git(place, walk, { input: [`${fork}..${tip}`, '--', ...limit, ''].join('\n') }));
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

/**
 * The newest commit whose change the base has, or once had: merging it there changes nothing. That finds a squash and a
 * rebase, also where the base has changed the same lines again since.
 */
function lastLanded(
  place: GitPlace,
  { head, base, fork }: Pick<Standing, 'head' | 'base' | 'fork'>,
): string | undefined {
  const own = changesSince(place, fork, head);
  const touched = [...new Set([...own.values()].flatMap((paths) => [...paths]))];
  if (touched.length === 0) return undefined;
  const [newest, ...older] = changesSince(place, fork, base, touched);
  // A squash by `land` names the commit that it stands for, which holds even where a file was generated anew.
  const squashed = baseCommits(place, fork, base).flatMap(({ landed }) => landed?.commit ?? []);
  const unlanded = squashed.length > 0 ? commitsBeyond(place, [head], [base, ...squashed], []) : undefined;
  let tries = 0;
  for (const [commit, paths] of own) {
    if (unlanded && !unlanded.some(({ id }) => id === commit)) return commit;
    // Most often it is in the base as it is now, or was just after it landed.
    for (const [state, changed] of newest && paths.size > 0 ? [newest, ...older.toReversed()] : []) {
      if (![...paths].every((path) => changed.has(path)) || ++tries > MOST_TRIES) continue;
      const { tree, conflicted } = mergeCommits(place, state, commit);
      if (conflicted.length === 0 && tree === git(place, ['rev-parse', `${state}^{tree}`]).trim()) return commit;
    }
  }
  return undefined;
}

export function standingOf(place: GitPlace, head: string, base: string): Standing {
  const fork = head === base ? base : mergeBase(place, head, base);
  if (!fork) throw undecided('it shares no history with the base', 'in a shallow clone: `git fetch --unshallow`');
  const counts = head === base ? '0 0' : git(place, ['rev-list', '--count', '--left-right', `${head}...${base}`, '--']);
  const [ahead = 0, behind = 0] = counts.split(/\s/).map(Number);
  const landed = ahead > 0 && behind > 0 ? lastLanded(place, { head, base, fork }) : undefined;
  const from = landed ?? fork;
  const [paths, incoming] = [footprintBetween(place, from, head), footprintBetween(place, fork, base)];
  return { head, base, ahead, behind, fork, from, paths, incoming };
}

export function hasLanded({ from, head }: Standing): boolean {
  return from === head;
}
