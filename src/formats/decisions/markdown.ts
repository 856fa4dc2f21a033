// Markdown as lines of plain text. Code and HTML are left out, so an example of a status is no status.
import { createContext, Script } from 'node:vm';
import type { Nodes, RootContent } from 'mdast';
import { fromMarkdown } from 'mdast-util-from-markdown';

export interface Line {
  text: string;
  /** Set for a heading. */
  depth?: number;
  number: number;
  links: { url: string; text: string }[];
}

const WINDOW = 16 * 1024;
const PARSE_SECONDS = 30;
const sandbox = createContext({});
const runJob = new Script('job()');

/** Some runs of brackets or list markers take any CommonMark parser very long. Only `vm` can interrupt synchronous code. */
export function withinTime<T>(job: () => T, seconds = PARSE_SECONDS): T {
  sandbox.job = job;
  return runJob.runInContext(sandbox, { timeout: seconds * 1000 });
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
  while (rest.length > WINDOW) {
    const window = rest.slice(0, rest.lastIndexOf('\n', WINDOW) + 1 || WINDOW);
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
