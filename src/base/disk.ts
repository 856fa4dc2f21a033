// Questions about paths that may not exist, and edits to text files that belong to the user.
import {
  appendFileSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  type Stats,
  statSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { logIgnored } from './debug.js';

/** Every failure means that nothing is there: `core.hooksPath` may be /dev/null, and a name may be too long. */
function statsOf(file: string): Stats | undefined {
  try {
    return statSync(file, { throwIfNoEntry: false });
  } catch (error) {
    return logIgnored(error);
  }
}

/** The stats of a link itself, and not of its target. */
export function ownStatsOf(file: string): Stats | undefined {
  try {
    return lstatSync(file, { throwIfNoEntry: false });
  } catch (error) {
    // A name that is too long, or lies under a file, cannot exist.
    return logIgnored(error);
  }
}

export function isFolder(file: string): boolean {
  return statsOf(file)?.isDirectory() ?? false;
}

export function isFile(file: string): boolean {
  return statsOf(file)?.isFile() ?? false;
}

/** The full path of each entry. A missing folder has none. */
export function filesIn(folder: string): string[] {
  return existsSync(folder) ? readdirSync(folder).map((name) => join(folder, name)) : [];
}

export function textIfPresent(file: string): string | undefined {
  return existsSync(file) ? readFileSync(file, 'utf8') : undefined;
}

/** As latin1, bytes in any encoding come back as they were. */
const bytesOf = (file: string): string => (isFile(file) ? readFileSync(file, 'latin1') : '');

/** Matches `lines` as whole lines, also after a byte order mark, and with either kind of line end. */
function patternOf(lines: string): RegExp {
  const literal = lines.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
  return new RegExp(`(?<=^|^\xEF\xBB\xBF|\n)${literal.replaceAll('\n', '(?:\r?\n|$$)')}`);
}

/** Appends ASCII lines to a file of the user's, such as git's `info/exclude`, unless the file has them. */
export function addLines(file: string, lines: string): void {
  const text = bytesOf(file);
  if (patternOf(lines).test(text)) return;
  mkdirSync(dirname(file), { recursive: true });
  appendFileSync(file, (/[^\n]$/.test(text) ? '\n' : '') + lines);
}

export function removeLines(file: string, lines: string): void {
  const text = bytesOf(file);
  const rest = text.replace(patternOf(lines), '');
  if (rest !== text) writeFileSync(file, rest, 'latin1');
}
