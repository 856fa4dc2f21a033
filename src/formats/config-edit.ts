// Changes single keys of a config file, and leaves its comments and the layout of its other keys as they are.
import { type ParseError, parse } from 'jsonc-parser';
import { Document, isMap, isScalar, isSeq, type Node, type Pair, parseDocument, type YAMLMap } from 'yaml';
import { JsonSettings } from './json-settings.js';

const STYLE = { lineWidth: 0, flowCollectionPadding: false };

/** Above each top-level key that is added. */
const COMMENTS: Record<string, string> = {
  agents: 'The team, and what each agent may edit without a claim.',
  base: 'The branch that work is for.',
  review: "What looks at an agent's changes, and when.",
  land: 'What must pass before work is in the base, and how a conflict in a lockfile is settled.',
  worktrees: 'What makes a new worktree ready. `copy: [.env]` would copy ignored files into it.',
};

function isJson(text: string): boolean {
  const errors: ParseError[] = [];
  return parse(text, errors, { allowTrailingComma: true }) !== undefined && errors.length === 0;
}

/** On one line, but for a list of maps, which gets a line for each. */
function nodeFor(value: unknown): Node {
  const node = new Document().createNode(value, { flow: true, aliasDuplicateObjects: false });
  if (isSeq(node) && node.items.some(isMap)) {
    node.flow = false;
    for (const item of node.items) if (isMap(item)) item.flow = true;
  }
  return node;
}

function linesFor(key: string[], value: unknown, indent: number): string {
  const document = new Document();
  document.setIn(key, nodeFor(value));
  return document.toString(STYLE).replace(/^(?=.)/gm, ' '.repeat(indent));
}

const startOf = (node: unknown): number => (node as Node | null)?.range?.[0] ?? 0;
const lineStart = (text: string, offset: number): number => text.slice(0, offset).lastIndexOf('\n') + 1;
const isBlockMap = (node: unknown): node is YAMLMap => isMap(node) && !node.flow;
const isBlank = (node: unknown): boolean =>
  node === null || (isScalar(node) && node.source === '' && !node.type?.startsWith('QUOTE'));

/** Just past the line that holds the last of a pair's text. Comments below it are left to what follows. */
function pairEnd(text: string, { key, value }: Pair): number {
  const last = isBlockMap(value) ? value.items.at(-1) : undefined;
  if (last) return pairEnd(text, last);
  const end = ((isBlank(value) ? key : value) as Node).range?.[1] ?? 0;
  return text.indexOf('\n', end - 1) + 1;
}

function pairIn(map: YAMLMap, name?: string): Pair | undefined {
  return map.items.find(({ key }) => isScalar(key) && key.source === name);
}

/** Gives nothing where the change is more than whole lines, as inside `{ }`. */
function withLines(text: string, map: unknown, key: string[], value: unknown): string | undefined {
  if (!isBlockMap(map)) return undefined;
  const [pair, last] = [pairIn(map, key[0]), map.items.at(-1) as Pair];
  const indent = startOf(last.key) - lineStart(text, startOf(last.key));
  const splice = (from: number, to: number, lines: string): string => text.slice(0, from) + lines + text.slice(to);
  const end = pairEnd(text, pair ?? last);
  if (!pair) return value === undefined ? text : splice(end, end, linesFor(key, value, indent));
  if (key.length === 1) return value === undefined ? splice(lineStart(text, startOf(pair.key)), end, '') : undefined;
  if (isBlank(pair.value)) return splice(end, end, linesFor(key.slice(1), value, indent + 2));
  return withLines(text, pair.value, key.slice(1), value);
}

function replaceIn(document: Document, key: string[], value: unknown): void {
  const { comment, commentBefore } = (document.getIn(key, true) ?? {}) as Node;
  document.setIn(key, Object.assign(nodeFor(value), { comment, commentBefore }));
}

function editYaml(text: string, key: string[], value: unknown): string {
  const document = parseDocument(text);
  const { contents } = document;
  const [top = ''] = key;
  const isAtMargin = lineStart(text, startOf(contents)) === startOf(contents);
  const isNew = isBlank(contents) || (isBlockMap(contents) && isAtMargin && !pairIn(contents, top));
  if (isNew && value !== undefined && !document.directives.docEnd) {
    const comment = COMMENTS[top] ? `# ${COMMENTS[top]}\n` : '';
    return `${text}${text.trim() && !text.endsWith('\n\n') ? '\n' : ''}${comment}${linesFor(key, value, 0)}`;
  }
  const spliced = withLines(text, contents, key, value);
  if (spliced !== undefined) return spliced;
  for (let depth = 1; depth < key.length; depth++) {
    if (isScalar(document.getIn(key.slice(0, depth), true))) replaceIn(document, key.slice(0, depth), {});
  }
  if (value === undefined) document.deleteIn(key);
  else replaceIn(document, key, value);
  return document.toString(STYLE);
}

/** The text, with LF line ends, of a valid config. With no `value` the key is taken out. */
export function editConfig(file: string, saved: string, key: string[], value?: unknown): string {
  // The config's loader takes a lone CR for a line end, and this parser does not.
  const text = saved.replace(/\r(?!\n)/g, '\n');
  if (!isJson(text) && (text.trim() || !file.endsWith('.json'))) {
    return editYaml(text && !text.endsWith('\n') ? `${text}\n` : text, key, value);
  }
  const settings = new JsonSettings(text, file);
  if (value === undefined) settings.remove(key);
  else settings.set(key, value);
  return settings.text;
}
