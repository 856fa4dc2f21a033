import { isMarkdown } from '../../core/decisions/files.js';
import { isOnLines, type LineRange, type RawFinding } from '../../core/review/finding.js';
import { isInNotes } from '../../core/review/notes.js';
import type { GitPlace } from '../git/run.js';
import { type Edit, editsBetween, isFile, readBlob, touchedLines } from '../git/trees.js';

/** What `tree` has that none of its `bases` has. A push that merges two published branches has two. */
export class Change {
  private readonly againstEach: Map<string, Edit>[];
  private readonly touched = new Map<string, LineRange[][]>();
  private readonly texts = new Map<string, string[]>();
  readonly edits: Edit[];

  constructor(
    private readonly place: GitPlace,
    readonly bases: string[],
    readonly tree: string,
  ) {
    this.againstEach = bases.map(
      (base) => new Map(editsBetween(place, base, tree, true).map((edit) => [edit.path, edit])),
    );
    this.edits = [...(this.againstEach[0]?.values() ?? [])].filter(({ path }) => this.includes(path));
  }

  /** The files that are there to be read: no deleted ones, links or submodules. */
  get files(): string[] {
    return this.edits.filter(({ after }) => isFile(after)).map(({ path }) => path);
  }

  includes(path: string): boolean {
    return this.againstEach.every((edits) => edits.has(path));
  }

  touches(finding: RawFinding): boolean {
    const { path = '' } = finding;
    if (!this.includes(path)) return false;
    const ranges = this.touched.get(path) ?? this.editsOf(path).map((edit) => touchedLines(this.place, edit));
    this.touched.set(path, ranges);
    return ranges.every((touched) => isOnLines(finding, touched));
  }

  flaggedText({ path = '', line, endLine = line }: RawFinding): string {
    if (!line) return '';
    const flagged = this.linesOf(path).slice(line - 1, Math.max(line, endLine ?? line));
    return flagged.join('\n');
  }

  /** Whether it lies in what a handoff wrote into a story. */
  isAboutNotes({ path = '', line }: RawFinding): boolean {
    return line !== undefined && isMarkdown(path) && isInNotes(this.linesOf(path), line);
  }

  private linesOf(path: string): string[] {
    const after = this.editsOf(path)[0]?.after;
    if (!isFile(after)) return [];
    const lines = this.texts.get(path) ?? readBlob(this.place, after.blob).toString().split('\n');
    this.texts.set(path, lines);
    return lines;
  }

  private editsOf(path: string): Edit[] {
    return this.againstEach.flatMap((edits) => edits.get(path) ?? []);
  }
}
