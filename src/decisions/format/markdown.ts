// Reads a record's front matter and lines, and finds its title, status and decision, whichever template it follows.
import type { Nodes, RootContent } from 'mdast';
import { fromMarkdown } from 'mdast-util-from-markdown';
import { parseDocument } from 'yaml';
import { isFields } from '../../base/collections.js';
import { logIgnored } from '../../base/debug.js';
import { fold, normalizeStatus } from './status.js';

const WINDOW_CHARACTERS = 16 * 1024;

const STATUS = /^(status|state|estado|situacao)( d[ao] (decisao|adr))?$/;
const DECISION = /^(decisions?( outcome)?|decis(ao|oes)( tomada)?|resultado da decisao)$/;
const PROSE = /^(context|decis(ion|ao)(?! (metadata|record|details))|consequenc|considered|options|opcoes|alternativ)/;

/** A line of plain text. Code and HTML are left out, so an example of a status is no status. */
export interface Line {
  text: string;
  /** Set for a heading. */
  depth?: number;
  number: number;
  links: { url: string; text: string }[];
}

export interface FrontMatter {
  /** By key, in lower case and without `-` or `_`. Every scalar is a string, so `0010` and `no` stay as typed. */
  fields: Map<string, unknown>;
  /** Why a key could not be read. */
  errors: Map<string, string>;
  /** The rest of the file, with blank lines in the front matter's place so that lines keep their numbers. */
  body: string;
}

export interface Section {
  /** Folded, without numbering, emoji or a closing colon. Empty for what comes before any section. */
  name: string;
  heading?: Line;
  lines: Line[];
}

function descendants(root: Nodes): Nodes[] {
  const found: Nodes[] = [];
  const pending = [root];
  for (let node = pending.pop(); node; node = pending.pop()) {
    found.push(node);
    if ('children' in node) for (const child of node.children.toReversed()) pending.push(child);
  }
  return found;
}

function linesOf(block: Nodes, definitions: Map<string, string>): Line[] {
  const depth = block.type === 'heading' ? block.depth : undefined;
  let line: Line = { text: '', depth, number: block.position?.start.line ?? 1, links: [] };
  const lines = [line];
  const write = (text: string): void => {
    for (const [at, part] of text.split('\n').entries()) {
      if (at > 0) {
        line = { text: '', depth, number: line.number + 1, links: [] };
        lines.push(line);
      }
      line.text += part;
    }
  };
  for (const node of descendants(block)) {
    if (node.type === 'text' || node.type === 'inlineCode') write(node.value);
    else if (node.type === 'break' || (node.type === 'html' && /^<br\b/i.test(node.value))) write('\n');
    const url = 'url' in node ? node.url : 'identifier' in node ? definitions.get(node.identifier) : undefined;
    if (url === undefined) continue;
    const text = descendants(node).reduce((all, inner) => all + ('value' in inner ? inner.value : ''), '');
    line.links.push({ url, text });
  }
  return lines.map((one) => ({ ...one, text: one.text.trim() })).filter(({ text, links }) => text || links.length > 0);
}

function linesIn(blocks: RootContent[], linesBefore: number): Line[] {
  const nodes = descendants({ type: 'root', children: blocks });
  const definitions = new Map(
    nodes.flatMap((node) => (node.type === 'definition' ? [[node.identifier, node.url]] : [])),
  );
  return nodes
    .filter(({ type }) => type === 'paragraph' || type === 'heading')
    .flatMap((block) => linesOf(block, definitions))
    .map((line) => ({ ...line, number: line.number + linesBefore }));
}

/** A long text is parsed a window at a time: the parser's time and memory grow faster than its input. */
export function markdownLines(markdown: string): Line[] {
  const found: Line[][] = [];
  let rest = markdown;
  let linesBefore = 0;
  while (rest.length > WINDOW_CHARACTERS) {
    const window = rest.slice(0, rest.lastIndexOf('\n', WINDOW_CHARACTERS) + 1 || WINDOW_CHARACTERS);
    const blocks = fromMarkdown(window).children;
    const last = blocks.at(-1);
    // The window's end may cut its last block short, so that block opens the next window.
    const lastStart = window.lastIndexOf('\n', last?.position?.start.offset) + 1;
    const fillsWindow = blocks.length <= 1 || lastStart === 0;
    found.push(linesIn(fillsWindow ? blocks : blocks.slice(0, -1), linesBefore));
    const done = fillsWindow ? window : window.slice(0, lastStart);
    // Code or a comment that is longer than a window stays open in the next.
    const isOpen = fillsWindow && (last?.position?.end.offset ?? 0) >= window.length && window.endsWith('\n');
    const opener = (isOpen && /^(`{3,99}|~{3,99}|<!--)/.exec(window.trimStart())?.[0]) || '';
    linesBefore += done.split('\n').length - (opener ? 2 : 1);
    rest = (opener && `${opener}\n`) + rest.slice(done.length);
    if (opener && done.length <= opener.length + 1) rest = rest.slice(opener.length + 1);
  }
  return [...found, linesIn(fromMarkdown(rest).children, linesBefore)].flat();
}

function fieldKey(key: string): string {
  return key.toLowerCase().replace(/[-_]/g, '');
}

/** Throws an error of one line. */
export function parseYaml(text: string): unknown {
  const document = parseDocument(text, { schema: 'failsafe', prettyErrors: false, logLevel: 'silent' });
  const [error] = document.errors;
  if (error) throw error;
  return document.toJS();
}

function readFields(yaml: string): Pick<FrontMatter, 'fields' | 'errors'> {
  const fields = new Map<string, unknown>();
  const errors = new Map<string, string>();
  const take = (text: string): void => {
    const table = parseYaml(text);
    for (const [key, value] of isFields(table) ? Object.entries(table) : []) {
      if (fields.has(fieldKey(key))) errors.set(fieldKey(key), 'the key is given twice');
      else fields.set(fieldKey(key), value);
    }
  };
  try {
    take(yaml);
  } catch (error) {
    // Key by key, so that a stray colon in a title does not switch the record's rules off.
    logIgnored(error);
    for (const entry of yaml.split(/^(?=[\w-]+ *:)/m)) {
      try {
        take(entry);
      } catch (error) {
        errors.set(fieldKey(/^[\w-]*/.exec(entry)?.[0] ?? ''), (error as Error).message);
      }
    }
  }
  return { fields, errors };
}

/** `text` has `\n` line ends. */
export function splitFrontMatter(text: string): FrontMatter {
  const lines = text.split('\n');
  const first = lines.findIndex((line) => line.trim() !== '');
  const none = { fields: new Map(), errors: new Map(), body: text };
  if (lines[first]?.trim() !== '---') return none;
  const end = lines.findIndex((line, at) => at > first && ['---', '...'].includes(line.trimEnd()));
  if (end < 0) return none;
  const yaml = lines.slice(first + 1, end).join('\n');
  // Two rules with prose between them are no front matter.
  if (yaml.trim() && !/^[ \t"']*[\w-]+["' ]*:/m.test(yaml)) return none;
  return { ...readFields(yaml), body: '\n'.repeat(end + 1) + lines.slice(end + 1).join('\n') };
}

function label(text: string): string {
  return fold(text)
    .replace(/[^a-z]+/g, ' ')
    .trim();
}

export function isStatusSection({ name }: Section): boolean {
  return STATUS.test(name);
}

export function titleLine(lines: readonly Line[]): Line | undefined {
  const [first] = lines.filter(({ depth }) => depth);
  return first && (first.depth === 1 || !(STATUS.test(label(first.text)) || PROSE.test(label(first.text))))
    ? first
    : lines.find(({ depth }) => depth === 1);
}

/** Without the `5.`, `ADR-003:` or `ADR 0009 —` before it. */
export function plainTitle(title: string): string {
  return title.replace(
    /^(\[?(adr[- #]?|[A-Z]{2,12}-)\d+\]?\s*[.:·—–-]\s+|\[?adr[- #]?\d+\]?:?\s+|\d+\s?[.:·—–-]\s+)/i,
    '',
  );
}

export function sectionsOf(lines: readonly Line[], title: Line | undefined): Section[] {
  let section: Section = { name: '', lines: [] };
  const sections = [section];
  for (const line of lines) {
    if (line === title) continue;
    if (line.depth) {
      section = { name: label(line.text), heading: line, lines: [] };
      sections.push(section);
    } else section.lines.push(line);
  }
  return sections;
}

/** The sections before the prose begins, where a `Status: …` line is about the record itself. */
export function openingSections(sections: readonly Section[]): Section[] {
  const end = sections.findIndex(({ name }) => PROSE.test(name));
  return sections.slice(0, end < 0 ? undefined : end);
}

function cells(line: Line | undefined): string[] {
  return line?.text.startsWith('|') ? line.text.slice(1).split('|') : [];
}

/** The value of `Name: value`, also among other fields in a line, or of a table's row or column of that name. */
function field(lines: readonly Line[], name: RegExp): string | undefined {
  for (const [at, line] of lines.entries()) {
    const column = cells(line).findIndex((cell) => name.test(label(cell)));
    if (column >= 0) {
      const beside = cells(line)[column + 1] ?? '';
      const isHeader = /^[\s|:-]+$/.test(lines[at + 1]?.text ?? '') && normalizeStatus(beside) === 'unknown';
      return (isHeader ? cells(lines[at + 2])[column] : beside)?.trim();
    }
    const parts = line.text.split(/(?= [|·•] )/);
    const start = parts.findIndex((part) => part.includes(':') && name.test(label(part.split(':')[0] ?? '')));
    if (start < 0) continue;
    const [, ...value] = parts.slice(start).join('').split(':');
    return value.join(':').trim() || chosenLine(lines.slice(at + 1));
  }
  return undefined;
}

/** The first line, or of a tick list the last that is ticked. A line that is struck out is history. */
function chosenLine(lines: readonly Line[]): string | undefined {
  const texts = lines.map(({ text }) => text).filter((text) => text && !/^~~[^~]*~~$/.test(text));
  if (!/^\[[ x]?\]/i.test(texts[0] ?? '')) return texts[0];
  return texts.findLast((text) => /^\[x\]/i.test(text))?.replace(/^\[x\]\s*/i, '');
}

export function statusText(sections: readonly Section[]): string | undefined {
  const section = sections.find(isStatusSection);
  const stated = section && (field(section.lines.slice(0, 3), STATUS) ?? chosenLine(section.lines));
  if (stated && normalizeStatus(stated) !== 'unknown') return stated;
  const opening = openingSections(sections).flatMap(({ heading, lines }) => (heading ? [heading, ...lines] : lines));
  return field(opening, STATUS) ?? stated;
}

/** What was decided, or failing that how the record starts. */
export function decisionText(sections: readonly Section[]): string {
  const join = (lines: readonly Line[]): string => lines.map(({ text }) => text).join(' ');
  const at = sections.findIndex(({ name }) => DECISION.test(name));
  const stated = at < 0 ? undefined : sections.slice(at).find(({ lines }) => lines.some(({ text }) => text));
  if (stated) return join(stated.lines);
  const all = sections.filter((section) => !isStatusSection(section)).flatMap(({ lines }) => lines);
  return field(all, DECISION) ?? join(all);
}
