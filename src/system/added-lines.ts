// Our lines, all ASCII, in a file that is the user's too, such as git's `info/exclude`.
import { appendFileSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { isFile } from './disk.js';

/** As latin1, bytes in any encoding come back as they were. */
const bytesOf = (file: string): string => (isFile(file) ? readFileSync(file, 'latin1') : '');

/** Adds them to the end, unless the file has them as whole lines. */
export function addLines(file: string, lines: string): void {
  const text = bytesOf(file);
  if (`\n${text}\n`.replaceAll('\r\n', '\n').includes(`\n${lines}`)) return;
  mkdirSync(path.dirname(file), { recursive: true });
  appendFileSync(file, (/[^\n]$/.test(text) ? '\n' : '') + lines);
}

export function removeLines(file: string, lines: string): void {
  const text = bytesOf(file);
  if (text.includes(lines)) writeFileSync(file, text.replace(lines, ''), 'latin1');
}
