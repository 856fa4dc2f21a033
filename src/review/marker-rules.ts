// Finds conflict markers that were left in a file, and tells them from examples in a document's code blocks.
import type { RawFinding } from '../records/reviews.js';

/** A line of `=` alone is left out: it also underlines headings. */
const MARKER = /^(<{7}|>{7}|\|{7})( |\r?$)/;
const MIDDLE = /^={7}\r?$/;

/** For each kind of document, the line that opens a block of code, and the part of it that closes the block again. */
const FENCES: [RegExp, RegExp][] = [
  [/\.(md|mdx|mdc|markdown|rmd|qmd)$/i, /^[ \t]*(?:[-*+] |\d{1,9}[.)] )?(`{3,}(?=[^`]*$)|~{3,})/],
  [/\.(adoc|asciidoc)$/i, /^(-{4,}|\.{4,}|`{3})(?=\w*\r?$)/],
];

/** Git names a side of a conflict by its commit, as in `>>>>>>> 1a2b3c4 (Page the list)`. */
const NAMED_COMMIT = /^[<>]{7} (?:parent of )?([0-9a-f]{7,64})\b/;

/** For each line, the line at which its block of code opened. A block that is never closed does not count. */
function codeBlocks(path: string, lines: string[]): (number | undefined)[] {
  const blocks = new Array<number | undefined>(lines.length);
  const opener = FENCES.find(([name]) => name.test(path))?.[1];
  if (!opener) return blocks;
  let open: { at: number; fence: string } | undefined;
  for (const [at, text] of lines.entries()) {
    const fence = opener.exec(text)?.[1];
    if (!fence) continue;
    if (!open) open = { at, fence };
    else if (text.trim() === fence && fence.startsWith(open.fence)) {
      blocks.fill(open.at, open.at, at);
      open = undefined;
    }
  }
  return blocks;
}

export function hasCodeBlocks(path: string): boolean {
  return FENCES.some(([name]) => name.test(path));
}

/**
 * The first line of a conflict in a block of code that the review would take for an example, and that is made of the
 * lines of the conflict's `sides`.
 */
export function unresolvedInCode(path: string, content: string, sides: string[]): number | undefined {
  const known = new Set(sides.flatMap((side) => side.split('\n')));
  const isFound = new Set(findConflictMarkers(path, content, () => true).map(({ line }) => line));
  for (const { 0: conflict, index } of content.matchAll(/^<{7} [\s\S]*?^>{7} .*/gm)) {
    const line = content.slice(0, index).split('\n').length;
    const isOfSides = conflict
      .split(/^\|{7} [\s\S]*?^={7}\r?$/m)
      .join('')
      .split('\n')
      .every((one) => known.has(one) || MARKER.test(one) || MIDDLE.test(one));
    if (isOfSides && !isFound.has(line) && !sides.some((side) => side.includes(conflict))) return line;
  }
  return undefined;
}

/**
 * Markers in a document's block of code are an example, unless the conflict goes on outside that block, or names a
 * commit for which `isCommit` holds.
 */
export function findConflictMarkers(path: string, content: string, isCommit = (_id: string) => false): RawFinding[] {
  const lines = content.split('\n');
  const markers = lines.flatMap((text, at) => (MARKER.test(text) ? at : []));
  if (markers.length === 0) return [];
  const blocks = codeBlocks(path, lines);
  const straddles = (first?: number, second?: number): boolean =>
    first !== undefined &&
    second !== undefined &&
    lines[second]?.startsWith('>') === true &&
    blocks[first] !== blocks[second] &&
    lines.slice(first, second).some((text, at) => MIDDLE.test(text) && blocks[first + at] === undefined);
  const namesCommit = (at: number): boolean => {
    const id = NAMED_COMMIT.exec(lines[at] ?? '')?.[1];
    return id !== undefined && isCommit(id);
  };
  const isGits = (nth: number): boolean => {
    const opening = markers.slice(0, nth + 1).findLast((at) => lines[at]?.startsWith('<'));
    const closing = markers.slice(nth).find((at) => lines[at]?.startsWith('>'));
    return [opening, closing].some((at) => at !== undefined && namesCommit(at));
  };
  const message = 'a merge conflict marker was left in the file';
  return markers
    .filter(
      (at, nth) =>
        blocks[at] === undefined || straddles(at, markers[nth + 1]) || straddles(markers[nth - 1], at) || isGits(nth),
    )
    .map((at) => ({ level: 'error', rule: 'conflict-marker', message, path, line: at + 1 }));
}
