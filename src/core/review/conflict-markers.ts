import type { RawFinding } from './finding.js';

/** A line of `=` alone is left out: it also underlines headings. */
const MARKER = /^(<{7}|>{7}|\|{7})( |\r?$)/;

export function findConflictMarkers(path: string, content: string): RawFinding[] {
  const message = 'a merge conflict marker was left in the file';
  return content
    .split('\n')
    .flatMap((text, at) =>
      MARKER.test(text) ? [{ level: 'error', rule: 'conflict-marker', message, path, line: at + 1 }] : [],
    );
}
