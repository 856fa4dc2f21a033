// Our lines, all ASCII, in a file that is the user's too, such as git's `info/exclude`.
import { appendFileSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { isFile } from './disk.js';

/** As latin1, bytes in any encoding come back as they were. */
const bytesOf = (file: string): string => (isFile(file) ? readFileSync(file, 'latin1') : '');

/** Finds them as whole lines, also after a byte order mark, and however an editor has ended them. */
function patternOf(lines: string): RegExp {
  const literal = lines.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
  return new RegExp(`(?<=^|^\xEF\xBB\xBF|\n)${literal.replaceAll('\n', '(?:\r?\n|$$)')}`);
}

/** Adds them to the end, unless the file has them. */
export function addLines(file: string, lines: string): void {
  const text = bytesOf(file);
  if (patternOf(lines).test(text)) return;
  mkdirSync(path.dirname(file), { recursive: true });
  appendFileSync(file, (/[^\n]$/.test(text) ? '\n' : '') + lines);
}

export function removeLines(file: string, lines: string): void {
  const text = bytesOf(file);
  const rest = text.replace(patternOf(lines), '');
  if (rest !== text) writeFileSync(file, rest, 'latin1');
}
