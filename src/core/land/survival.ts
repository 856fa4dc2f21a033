// Whether a generated file that was made again still holds what each side of a merge had changed in it.

/** The file in the merge's common ancestor, and on its two sides. One that is absent is empty. */
export type Versions = Record<'ancestor' | Side, string>;
export type Side = 'base' | 'author';

/** A list gains a comma when an item is put after its last. */
function linesOf(text: string): Set<string> {
  return new Set(
    text
      .split('\n')
      .map((line) => line.trim().replace(/,$/, ''))
      .filter(Boolean),
  );
}

/** How many of the lines that a side brought the result lacks. Of a side that only removed lines: whether all are back. */
function lostLines(versions: Versions, side: Side, result: string): number {
  const [before, after, now] = [linesOf(versions.ancestor), linesOf(versions[side]), linesOf(result)];
  const added = [...after].filter((line) => !before.has(line));
  if (added.length > 0) return added.filter((line) => !now.has(line)).length;
  const removed = [...before].filter((line) => !after.has(line));
  return removed.every((line) => now.has(line)) ? removed.length : 0;
}

/**
 * `result` was made from one side's file, and `fromOtherSide`, if that has been tried, from the other's. A line that sums
 * up the whole, such as a hash or a count, is rightly new, and is then missing from both sides alike. Where lines shift,
 * as in a numbered list, the counts may differ, but it makes no difference which file the command started from.
 */
export function keepsBothChanges(versions: Versions, result: string, fromOtherSide?: string): boolean {
  const isSameEitherWay = result === fromOtherSide;
  if (result.includes('\0')) return isSameEitherWay;
  const [ofBase, ofAuthor] = [lostLines(versions, 'base', result), lostLines(versions, 'author', result)];
  return ofBase === ofAuthor || (isSameEitherWay && ofBase > 0 && ofAuthor > 0);
}
