// Edits another program's JSON settings in place: comments, order, indentation and line ends stay as they are.
import { isDeepStrictEqual } from 'node:util';
import {
  applyEdits,
  createScanner,
  findNodeAtLocation,
  getNodeValue,
  type JSONPath,
  type Node,
  type ParseError,
  parseTree,
  printParseErrorCode,
} from 'jsonc-parser';
import { usage } from './failure.js';

/**
 * The value as it continues a line that begins with `lead`. A list of texts stays on one line if that fits in 80
 * columns, where a tab takes two: Prettier and Biome would leave it so.
 */
function printed(lead: string, value: unknown, unit: string): string {
  const indent = lead.slice(0, lead.search(/\S|$/));
  const lines = lead + JSON.stringify(value, null, unit).replaceAll('\n', `\n${indent}`);
  const folded = lines.replace(/^.*\[\n(\s*".*",?\n)+\s*\],?/gm, (list) => {
    const line = list.replace(/,\n\s*/g, ', ').replace(/\n\s*/g, '');
    return line.replaceAll('\t', '  ').length <= 80 ? line : list;
  });
  return folded.slice(lead.length);
}

export class JsonSettings {
  /** `file` is the path to name in errors. Line ends are `\n` here: the caller keeps the file's own. */
  constructor(
    public text: string,
    private readonly file: string,
    /** For a file that shows none of its own. */
    private readonly indent = '  ',
  ) {
    if (!this.tree()) this.text = `${text.trim() && `${text.trimEnd()}\n`}{}\n`;
    if (this.tree()?.type !== 'object') throw usage(`${file} must hold a JSON object`);
  }

  private tree(): Node | undefined {
    const errors: ParseError[] = [];
    const tree = parseTree(this.text, errors, { allowTrailingComma: true, allowEmptyContent: true });
    if (!errors[0]) return tree;
    const line = this.text.slice(0, errors[0].offset).split('\n').length;
    throw usage(
      `${this.file} is not valid JSON: ${printParseErrorCode(errors[0].error)} on line ${line}`,
      'correct it, then try again',
    );
  }

  private node(path: JSONPath): Node | undefined {
    return findNodeAtLocation(this.tree() as Node, path);
  }

  get(path: JSONPath): unknown {
    const node = this.node(path);
    return node && structuredClone(getNodeValue(node));
  }

  list(path: JSONPath): unknown[] {
    const value = this.get(path) ?? [];
    if (!Array.isArray(value)) throw usage(`${this.file}: \`${path.join('.')}\` must be a list`);
    return value;
  }

  /** Sets a key, or with the index of a list's end, adds an item. */
  set(path: JSONPath, value: unknown): void {
    const existing = this.node(path);
    if (existing && isDeepStrictEqual(this.get(path), value)) return;
    const unit = /^[ \t]+(?=")/m.exec(this.text)?.[0] ?? this.indent;
    if (existing) {
      const { offset, length } = existing;
      const lead = this.text.slice(this.text.lastIndexOf('\n', offset) + 1, offset);
      this.text = applyEdits(this.text, [{ offset, length, content: printed(lead, value, unit) }]);
      return;
    }
    const key = path.at(-1) as string | number;
    const isItem = typeof key === 'number';
    const parent = this.node(path.slice(0, -1));
    if (!parent || parent.type === 'null') this.set(path.slice(0, -1), isItem ? [value] : { [key]: value });
    else if (parent.type === (isItem ? 'array' : 'object')) {
      const indent = unit.repeat(path.length);
      const lead = indent + (isItem ? '' : `${JSON.stringify(key)}: `);
      this.append(parent, lead + printed(lead, value, unit), indent.slice(unit.length));
    } else throw usage(`${this.file}: \`${path.slice(0, -1).join('.')}\` must be ${isItem ? 'a list' : 'an object'}`);
  }

  // The library's own insertion and removal reformat the neighbouring lines, and move or drop their comments.
  private append(parent: Node, entry: string, closingIndent: string): void {
    const close = parent.offset + parent.length - 1;
    const last = parent.children?.at(-1);
    const lastEnd = last ? last.offset + last.length : parent.offset + 1;
    const trailingComma = last !== undefined && this.commaFrom(lastEnd) !== undefined;
    const contentEnd = this.text.slice(0, close).trimEnd().length;
    const gap = this.text.slice(contentEnd, close);
    this.text = [
      this.text.slice(0, lastEnd),
      last && !trailingComma ? ',' : '',
      this.text.slice(lastEnd, contentEnd),
      `\n${entry}`,
      trailingComma ? ',' : '',
      last || gap.includes('\n') ? gap : `\n${closingIndent}`,
      this.text.slice(close),
    ].join('');
  }

  private commaFrom(offset: number): number | undefined {
    const scanner = createScanner(this.text, true);
    scanner.setPosition(offset);
    scanner.scan();
    return this.text[scanner.getTokenOffset()] === ',' ? scanner.getTokenOffset() : undefined;
  }

  /** Removes a key or an item, and then each object or list above it that this leaves with nothing, not even a comment. */
  remove(path: JSONPath): void {
    const value = this.node(path);
    const entry = value?.parent?.type === 'property' ? value.parent : value;
    if (!entry?.parent) return;
    const siblings = entry.parent.children ?? [];
    const previous = siblings[siblings.indexOf(entry) - 1];
    const end = entry.offset + entry.length;
    const comma = this.commaFrom(end) ?? (previous && this.commaFrom(previous.offset + previous.length));
    const lead = this.text.slice(0, entry.offset);
    // The line break before the entry goes with it, unless it has to end a comment.
    const keepsBreak =
      /\/\/[^\n]*\s*$/.test(lead.slice(previous ? previous.offset + previous.length : entry.parent.offset)) &&
      !/^,?[ \t]*\n/.test(this.text.slice(end));
    const cuts = [{ offset: keepsBreak ? entry.offset : lead.trimEnd().length, end }];
    if (comma !== undefined) cuts.push({ offset: comma, end: comma + 1 });
    this.text = applyEdits(
      this.text,
      cuts.map(({ offset, end }) => ({ offset, length: end - offset, content: '' })),
    );

    const parent = this.node(path.slice(0, -1)) as Node;
    if (this.text.slice(parent.offset + 1, parent.offset + parent.length - 1).trim() === '')
      this.remove(path.slice(0, -1));
  }
}
