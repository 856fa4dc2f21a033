// Which of the base's commits a branch conflicts with. Many may have changed the same file elsewhere.
import type { BaseCommit } from '../../core/land/returns.js';
import { baseCommits } from '../land/commits.js';
import { mergeCommits, withSquashed } from './merges.js';
import type { GitPlace } from './run.js';
import type { BaseComparison } from './standing.js';
import { entryAt, isFile, readBlob } from './trees.js';

/** Matches the base's side of a conflict: from `<<<<<<<` to `=======` or `|||||||`. */
const BASE_SIDE = /^<{7,} .*\n([\s\S]*?)^(?:={7,}|\|{7,} .*)\r?$/gm;

/** Oldest first. A commit counts if it changes the conflicts on these paths. */
export function conflictingCommits(place: GitPlace, standing: BaseComparison, paths: string[]): BaseCommit[] {
  const { fork, base, head, squashed } = standing;
  const commits = baseCommits(place, fork, base, paths);
  if (commits.length < 2) return commits;
  const conflictsAt = (at: number): string => {
    const { tree, sides } = mergeCommits(place, withSquashed(place, commits[at]?.id ?? fork, squashed), head, base);
    const found = [...sides].filter(([path]) => paths.includes(path));
    return JSON.stringify(
      found.map(([path, blobs]) => {
        const entry = entryAt(place, tree, path);
        const parts = isFile(entry) ? [...readBlob(place, entry.blob).toString().matchAll(BASE_SIDE)] : [];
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
