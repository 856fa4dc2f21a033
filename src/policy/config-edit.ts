// Changes single keys of a config file, and keeps its comments and other values.
import { type ParseError, parse } from 'jsonc-parser';
import { Document, isMap, isScalar, isSeq, type Node, parseDocument, visit } from 'yaml';
import { JsonSettings } from '../base/json-settings.js';

/** A removal may leave an alias without its anchor. The caller finds that out when it reads the result. */
const STYLE = { lineWidth: 0, flowCollectionPadding: false, verifyAliasOrder: false };

/** Above each top-level key that is added. */
const COMMENTS: Record<string, string> = {
  agents: 'The team, and what each agent may edit without a claim.',
  open: 'What every agent may edit, unless another has claimed it.',
  base: 'The branch that work is for.',
  review: "What looks at an agent's changes, and when.",
  land: 'What must pass before work is in the base, and how a conflict in a lockfile is settled.',
  worktrees: 'What makes a new worktree ready. `copy: [.env]` would copy ignored files into it.',
};

function isJson(text: string): boolean {
  const errors: ParseError[] = [];
  return parse(text, errors, { allowTrailingComma: true }) !== undefined && errors.length === 0;
}

/** A value is written on one line, except `open` and a list of maps, which get a line for each item. */
function nodeFor(key: string[], value: unknown): Node {
  const node = new Document().createNode(value, { flow: true, aliasDuplicateObjects: false });
  if (isSeq(node) && (key[0] === 'open' || node.items.some(isMap))) {
    node.flow = false;
    for (const item of node.items) if (isMap(item)) item.flow = true;
  }
  return node;
}

function replaceIn(document: Document, key: string[], node: Node): void {
  const { comment, commentBefore } = (document.getIn(key, true) ?? {}) as Node;
  document.setIn(key, Object.assign(node, { comment, commentBefore }));
}

/** A new top-level key is written below the text, which then stays exactly as it is. */
function appended(text: string, key: string[], value: unknown): string {
  const addition = new Document();
  addition.setIn(key, nodeFor(key, value));
  const comment = COMMENTS[key[0] ?? ''];
  return `${text.trim() && text.replace(/\n*$/, '\n\n')}${comment ? `# ${comment}\n` : ''}${addition.toString(STYLE)}`;
}

/** `yaml` pads all brackets or none, and configs mix `{ a: [b] }`. Each pair of brackets keeps what it has. */
function keepPadding(document: Document, text: string): void {
  visit(document, {
    Collection(_, node) {
      const write = node.toString.bind(node);
      const flowCollectionPadding = node.flow && text[(node.range?.[0] ?? 0) + 1] === ' ' ? ' ' : '';
      node.toString = (context, ...rest) => write(context && { ...context, flowCollectionPadding }, ...rest);
    },
  });
}

function editYaml(text: string, key: string[], value: unknown): string {
  const document: Document = parseDocument(text, { stringKeys: true });
  keepPadding(document, text);
  if (value === undefined) {
    if (!document.hasIn(key)) return text;
    document.deleteIn(key);
  } else {
    // Appending gives no valid document below `{ }`, indented keys or `...`.
    const longer = appended(text, key, value);
    if (!document.has(key[0]) && parseDocument(longer).errors.length === 0) return longer;
    for (let depth = 0; depth < key.length; depth++) {
      const parent = key.slice(0, depth);
      if (isScalar(document.getIn(parent, true))) replaceIn(document, parent, document.createNode({}));
    }
    replaceIn(document, key, nodeFor(key, value));
  }
  return document.toString(STYLE);
}

/** The text, with LF line ends, of a valid config. With no `value` the key is taken out. */
export function editConfig(file: string, saved: string, key: string[], value?: unknown): string {
  // The config's loader takes a lone CR for a line end, and this parser does not.
  const text = saved.replace(/\r(?!\n)/g, '\n');
  if (!isJson(text) && (text.trim() || !file.endsWith('.json'))) return editYaml(text, key, value);
  const settings = new JsonSettings(text, file);
  if (value === undefined) settings.remove(key);
  else settings.set(key, value);
  return settings.text;
}
