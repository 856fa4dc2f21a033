import { isMarkdown } from '../../core/decisions/files.js';
import { isOnLines, type LineRange, type RawFinding } from '../../core/review/finding.js';
import { isInNotes } from '../../core/review/notes.js';
import { similarMoves } from '../git/moves.js';
import type { Repository } from '../git/repository.js';
import { type Edit, editsBetween, isFile, type TreeEntry, touchedLines } from '../git/trees.js';
import { Texts } from './texts.js';

function cached<Key, Value>(known: Map<Key, Value>, key: Key, find: () => Value): Value {
  if (!known.has(key)) known.set(key, find());
  return known.get(key) as Value;
}

const byPath = (edits: Edit[]): Map<string, Edit> => new Map(edits.map((edit) => [edit.path, edit]));

/** What `tree` has that none of its `bases` has. A push that merges two published branches has two bases. */
export class Change {
  private readonly diffs = new Map<string, Map<string, Edit>>();
  private readonly moves = new Map<string, Map<string, Edit>>();
  private readonly touched = new Map<Edit, LineRange[]>();
  private readonly contents = new Map<string, { lines: string[]; isPlain?: boolean }>();
  readonly texts: Texts;
  readonly edits: Edit[];

  constructor(
    private readonly repository: Repository,
    readonly bases: string[],
    readonly tree: string,
  ) {
    this.texts = new Texts(repository);
    this.edits = [...this.against(bases[0] ?? tree).values()].filter(({ path }) => this.includes(path));
  }

  /** The files that are there to be read: no deleted ones, links or submodules. */
  get files(): string[] {
    return this.edits.filter(({ after }) => isFile(after)).map(({ path }) => path);
  }

  includes(path: string): boolean {
    return this.bases.every((base) => this.against(base).has(path));
  }

  /** How the file differs from one base's, if it does. A file that was moved and edited is followed. */
  editOf(path: string, base: string): Edit | undefined {
    const edit = this.against(base).get(path);
    if (!edit || edit.before) return edit;
    const find = (): Edit[] => similarMoves(this.repository, base, this.tree, [...this.against(base).values()]);
    return cached(this.moves, base, () => byPath(find())).get(path) ?? edit;
  }

  /** Whether the finding is on a line that the change wrote. In a new file, every finding is. */
  touches(finding: RawFinding): boolean {
    const { path = '', line } = finding;
    return this.bases.every((base) => {
      const edit = this.editOf(path, base);
      if (!edit || !isFile(edit.before)) return edit !== undefined;
      if (line === undefined || !this.contentOf(edit.after).isPlain) return false;
      return isOnLines(
        finding,
        cached(this.touched, edit, () => touchedLines(this.repository, edit)),
      );
    });
  }

  flaggedText({ path = '', line, endLine = line }: RawFinding): string {
    if (!line) return '';
    const flagged = this.linesAt(path).slice(line - 1, Math.max(line, endLine ?? line));
    return flagged.join('\n');
  }

  /** Whether the finding lies in the notes that a handoff wrote into a story. */
  isAboutNotes({ path = '', line }: RawFinding): boolean {
    return line !== undefined && isMarkdown(path) && isInNotes(this.linesAt(path), line);
  }

  linesOf(entry: TreeEntry | undefined): string[] {
    return this.contentOf(entry).lines;
  }

  private linesAt(path: string): string[] {
    return this.linesOf(this.bases.flatMap((base) => this.against(base).get(path) ?? [])[0]?.after);
  }

  private contentOf(entry: TreeEntry | undefined): { lines: string[]; isPlain?: boolean } {
    if (!isFile(entry)) return { lines: [] };
    return cached(this.contents, entry.blob, () => {
      const { text, isPlain } = this.texts.of(entry.blob);
      return { lines: text?.split('\n') ?? [], isPlain };
    });
  }

  private against(base: string): Map<string, Edit> {
    return cached(this.diffs, base, () => byPath(editsBetween(this.repository, base, this.tree, true)));
  }
}
