import type { GitPlace } from './run.js';
import { blobsAtHand, diffTrees, type Edit, isFile } from './trees.js';

/** More would not fit on a command line. */
const MOST_EXCLUDED = 200;

/**
 * The files among `edits` that were moved and edited. To find them git reads the deleted files, so those that a partial
 * clone would have to download are left out.
 */
export function similarMoves(place: GitPlace, from: string, to: string, edits: Edit[]): Edit[] {
  const deleted = edits.flatMap(({ path, before, after }) => (isFile(before) && !after ? { path, ...before } : []));
  const atHand = blobsAtHand(
    place,
    deleted.map(({ blob }) => blob),
  );
  const absent = deleted.filter(({ blob }) => !atHand.has(blob)).map(({ path }) => `:(exclude,literal)${path}`);
  if (absent.length === deleted.length || absent.length > MOST_EXCLUDED) return [];
  return diffTrees(place, ['--find-renames', '--diff-filter=R', from, to, '--', ...absent]);
}
