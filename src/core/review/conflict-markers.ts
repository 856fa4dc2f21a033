import type { RawFinding } from './finding.js';

/** A line of `=` alone is left out: it also underlines headings. */
const MARKER = /^(<{7}|>{7}|\|{7})( |\r?$)/;
const MIDDLE = /^={7}\r?$/;

/** For each kind of document, the line that opens a block of code, and the part of it that closes the block again. */
const FENCES: [RegExp, RegExp][] = [
  [/\.(md|mdx|mdc|markdown|rmd|qmd)$/i, /^[ \t]*(?:[-*+] |\d{1,9}[.)] )?(`{3,}(?=[^`]*$)|~{3,})/],
  [/\.(adoc|asciidoc)$/i, /^(-{4,}|\.{4,}|`{3})(?=\w*\r?$)/],
];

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

/** Markers in a document's block of code are an example, unless the conflict goes on outside that block. */
export function findConflictMarkers(path: string, content: string): RawFinding[] {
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
  const message = 'a merge conflict marker was left in the file';
  return markers
    .filter((at, nth) => blocks[at] === undefined || straddles(at, markers[nth + 1]) || straddles(markers[nth - 1], at))
    .map((at) => ({ level: 'error', rule: 'conflict-marker', message, path, line: at + 1 }));
}
