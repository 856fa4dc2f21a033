// The manual, for tests that hold the product to it.
import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { PROJECT } from './sandbox.js';

export const read = (file) => readFileSync(path.resolve(PROJECT, file), 'utf8');

export const PAGES = readdirSync(path.join(PROJECT, 'docs'))
  .filter((name) => name.endsWith('.md'))
  .map((name) => `docs/${name}`);

/** Each match of a global pattern, or its first group. */
export const found = (text, pattern) => [...text.matchAll(pattern)].map(([whole, group]) => group ?? whole);

/** The inline code of some Markdown, and each line of its code blocks. */
export function codeIn(text) {
  return [...text.matchAll(/```\w*\n(.*?)```|`([^`]+)`/gs)].flatMap(([, block, span]) =>
    block ? block.split('\n') : span.replace(/\s+/g, ' '),
  );
}

/** The rows, as lists of cells, of each table whose head matches. */
export function rowsUnder(text, head) {
  return found(text, /(?:^\|.*\n)+/gm)
    .filter((table) => head.test(table.split('\n')[0]))
    .flatMap((table) => table.trim().split('\n').slice(2))
    .map((row) => row.slice(2, -2).split(' | '));
}
