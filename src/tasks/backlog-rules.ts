// Reads a backlog: a Markdown list, of which each item is a task. The parser says where items and code are, and the
// text is then taken from the file as it was typed.
import type { Nodes, RootContent } from 'mdast';
import { fromMarkdown } from 'mdast-util-from-markdown';
import { type Failure, usage } from '../base/failure.js';
import { quoted } from '../base/text.js';
import type { BacklogItem } from './import-rules.js';
import { splitPaths } from './task-rules.js';

const WINDOW_LINES = 200;
const MARKER = /^\s*(?:[-*+]|\d+[.)])(?:\s+|$)/;
/** Not a link, such as `[x](https://x.com)`. */
const BOX = /^\\?\[\s*([xX✓✔~/>-]?)\s*\\?\](?!\()\s*|^([☐☑☒])\s*/;
const FIELD = /^\s*(?:[-*+]\s+)?[*_]{0,2}(paths|after)[*_]{0,2}\s*:(?:[*_]{2}(?=\s))?(.*)$/i;
/** As in `-[ ] Title`, `-Title`, `1.Title` or `[ ] Title`, which Markdown takes for plain text. */
const NEARLY_AN_ITEM = /^(?:(?:[-*+]|\d+[.)])?\[[ xX]?\](?!\()|(?:-|\d+[.)])\p{L})/u;

/** An item of an outermost list, or a block outside any list. Lines count from 0. */
interface BacklogBlock {
  type: RootContent['type'];
  first: number;
  last: number;
  /** The lines that may hold a field: its own paragraphs', and those of the list directly in it. */
  prose: number[];
}

const fault = (at: number, message: string, help?: string): Failure => usage(`line ${at + 1}: ${message}`, help);
const indentOf = (line = ''): number => line.replaceAll('\t', '    ').search(/\S|$/);

function blockOf(node: RootContent, linesBefore: number): BacklogBlock {
  const lineOf = ({ position }: Nodes, edge: 'start' | 'end'): number => linesBefore + (position?.[edge].line ?? 1) - 1;
  const proseOf = (one: Nodes, depth: number): number[] => {
    const [first, last] = [lineOf(one, 'start'), lineOf(one, 'end')];
    if (one.type === 'paragraph' || one.type === 'heading')
      return Array.from({ length: last - first + 1 }, (_, at) => first + at);
    const isList = one.type === 'list' || one.type === 'listItem';
    return isList && depth < 3 ? one.children.flatMap((child) => proseOf(child, depth + 1)) : [];
  };
  return { type: node.type, first: lineOf(node, 'start'), last: lineOf(node, 'end'), prose: proseOf(node, 0) };
}

/** Parses a window at a time, since the parser's time grows faster than its input. */
function blocksOf(lines: string[]): BacklogBlock[] {
  const found: BacklogBlock[] = [];
  for (let start = 0, size = WINDOW_LINES; ; ) {
    const blocks = fromMarkdown(lines.slice(start, start + size).join('\n'))
      .children.flatMap((node): RootContent[] => (node.type === 'list' ? node.children : [node]))
      .map((node) => blockOf(node, start));
    if (start + size >= lines.length) return found.concat(blocks);
    // The window's end may cut its last block short, so that block opens the next window.
    const next = blocks.pop()?.first ?? start + size;
    for (const block of blocks) found.push(block);
    [start, size] = [next, next === start ? size * 2 : WINDOW_LINES];
  }
}

/** Blanks out front matter, and turns a word processor's bullets and spaces into Markdown's. */
function linesOf(text: string): string[] {
  return text
    .replace(/\r\n?/g, '\n')
    .replace(/^---\n[\w-]+:[\s\S]*?\n---(?=\n)/, (matter) => matter.replace(/.+/g, ''))
    .replace(/[\u00a0\u202f\u3000]/g, ' ')
    .replace(/^\ufeff/gm, '')
    .replace(/^([ \t]*)[•◦▪‣●–][ \t]+/gm, '$1- ')
    .replace(/^([ \t]*)(?=[☐☑☒])/gm, '$1- ')
    .split('\n');
}

/** The items, each with what is indented under it. Markdown wants more indentation there than people type. */
function itemsAmong(blocks: BacklogBlock[], lines: string[]): BacklogBlock[] {
  const items: BacklogBlock[] = [];
  let open: BacklogBlock | undefined;
  for (const block of blocks) {
    const line = lines[block.first] ?? '';
    if (open && indentOf(line) >= indentOf(lines[open.first]) + 2) {
      open.last = block.last;
      open.prose = open.prose.concat(block.prose);
      continue;
    }
    open = block.type === 'listItem' ? block : undefined;
    if (open) items.push(open);
    else if (block.type === 'code' && MARKER.test(line))
      throw fault(block.first, 'this list is indented so far that Markdown reads it as code', 'remove the indentation');
    const stray = block.type === 'paragraph' ? block.prose.find((at) => FIELD.test(lines[at] ?? '')) : undefined;
    if (stray !== undefined && items.length > 0)
      throw fault(stray, `${quoted(lines[stray] ?? '')} belongs to no item`, 'indent it under its item');
  }
  return items;
}

function pathsIn(value: string, at: number): string[] {
  // A formatter writes `src/\*.ts`, and Windows `src\*.ts`.
  const typed = splitPaths(value.includes('/') ? value.replace(/\\(?=[*_[\]])/g, '') : value);
  return typed.map((one) => {
    const path = /^[`"'“‘]([^`"]*)[`"'”’]$/.exec(one)?.[1];
    const isSpaced = /\s/.test(one) && one.split(/\s+/).every((word) => word.includes('/'));
    if (path === undefined && (isSpaced || /[`;]/.test(one)))
      throw fault(at, `${quoted(one)} may be several paths`, 'put commas between paths, or backticks around one path');
    return path ?? one;
  });
}

function readItem({ first, last, prose }: BacklogBlock, lines: string[]): BacklogItem[] {
  const head = (lines[first] ?? '').replace(MARKER, '');
  const [box = '', mark = '', symbol = ''] = BOX.exec(head) ?? [];
  if (/[~/>-]/.test(mark)) throw fault(first, `${quoted(box.trim())} is neither open nor ticked`, 'write [ ] or [x]');
  // A backslash at the end is Markdown's line break.
  const title = head
    .slice(box.length)
    .trim()
    .replace(/\s*\\$/, '');
  const line = first + 1;
  if (mark !== '' || /[☑☒]/.test(symbol)) return [{ title, description: '', line, isDone: true }];
  if (/^(paths|after):/.test(title))
    throw fault(first, `${quoted(title)} is an item of its own`, 'indent it under its item');

  const isProse = new Set(prose);
  const fields: Record<string, string[]> = {};
  const body: string[] = [];
  for (let at = first + 1; at <= last; at++) {
    const [, name, typed = ''] = (isProse.has(at) && FIELD.exec(lines[at] ?? '')) || [];
    if (!name) {
      body.push((lines[at] ?? '').trimEnd());
      continue;
    }
    const [key, value] = [name.toLowerCase(), typed.trim().replace(/\s\\$/, '')];
    const values = key === 'paths' ? pathsIn(value, at) : [value];
    if (!values[0]) throw fault(at, `\`${key}:\` names nothing`, 'list them on the same line, with commas between');
    if (value.endsWith(',') && isProse.has(at + 1) && !FIELD.test(lines[at + 1] ?? ''))
      throw fault(at, `\`${key}:\` seems to go on in the next line`, `start that line with \`${key}:\` too`);
    fields[key] = (fields[key] ?? []).concat(values);
  }
  const margin = body.reduce((least, one) => (one ? Math.min(least, one.search(/\S/)) : least), Infinity);
  const description = body
    .map((one) => one.slice(margin))
    .join('\n')
    .replace(/^\n+/, '')
    .trimEnd();
  // An empty box is what an editor leaves after the last item.
  return title || description || Object.keys(fields).length > 0 ? [{ title, description, ...fields, line }] : [];
}

/** Text outside the lists, such as headings, is passed over. Throws a usage failure that names the line. */
export function readBacklog(text: string): BacklogItem[] {
  const lines = linesOf(text);
  const blocks = blocksOf(lines);
  const missed = blocks.flatMap(({ prose }) => prose).find((at) => NEARLY_AN_ITEM.test(lines[at] ?? ''));
  if (missed !== undefined)
    throw fault(missed, `${quoted(lines[missed] ?? '')} is no list item`, 'start it with a bullet and a space: `- `');
  return itemsAmong(blocks, lines).flatMap((item) => readItem(item, lines));
}
