// The change under review: its edits against each base, and the text of its files.
import { closeSync, openSync, readFileSync, readSync, statSync } from 'node:fs';
import { LIMITS } from '../base/limits.js';
import { isMarkdown } from '../decisions/decision.js';
import { LargeFiles, pointerId } from '../git/large-files.js';
import type { Repository } from '../git/repository.js';
import type { GitPlace } from '../git/run.js';
import type { Edit, LineRange, TreeEntry } from '../git/trees.js';
import { blobsAtHand, diffTrees, editsBetween, isFileEntry, readBlobs, touchedLines } from '../git/trees.js';
import type { RawFinding } from '../records/reviews.js';
import { isOnLines } from './finding-rules.js';
import { isInNotes } from './report-rules.js';

/** More would not fit on a command line. */
const MOST_EXCLUDED = 200;

/** As far as git looks for a NUL byte, to call a file binary. */
const SNIFFED_BYTES = 8000;
const MOST_BYTES = LIMITS.reviewerOutputBytes.most;
const BYTE_ORDER_MARKS: Record<string, string> = { fffe: 'utf-16le', feff: 'utf-16be' };

/** The text that a blob stands for, which is not always its bytes. */
export type Content =
  /** `isPlain`: git's diff shows this text. It does not for UTF-16, or for a file under Git LFS. */
  | { text: string; isPlain: boolean }
  /** `absent` is an object of Git LFS that the clone lacks, or that is too large to read. */
  | { text?: undefined; isPlain?: undefined; why: 'binary' | 'too-large' | 'absent' };

/**
 * The files among `edits` that were moved and edited. To find them git reads the deleted files, so those that a partial
 * clone would have to download are left out.
 */
function similarMoves(place: GitPlace, from: string, to: string, edits: Edit[]): Edit[] {
  const deleted = edits.flatMap(({ path, before, after }) =>
    isFileEntry(before) && !after ? { path, ...before } : [],
  );
  const atHand = blobsAtHand(
    place,
    deleted.map(({ blob }) => blob),
  );
  const absent = deleted.filter(({ blob }) => !atHand.has(blob)).map(({ path }) => `:(exclude,literal)${path}`);
  if (absent.length === deleted.length || absent.length > MOST_EXCLUDED) return [];
  return diffTrees(place, ['--find-renames', '--diff-filter=R', from, to, '--', ...absent]);
}

function decoded(bytes: Buffer): string | undefined {
  const text = new TextDecoder(BYTE_ORDER_MARKS[bytes.toString('hex', 0, 2)]).decode(bytes);
  return text.slice(0, SNIFFED_BYTES).includes('\0') ? undefined : text;
}

function startOf(file: string): Buffer {
  const start = Buffer.alloc(SNIFFED_BYTES);
  const descriptor = openSync(file, 'r');
  try {
    return start.subarray(0, readSync(descriptor, start));
  } finally {
    closeSync(descriptor);
  }
}

class Texts {
  private readonly largeFiles: LargeFiles;

  constructor(private readonly repository: Repository) {
    this.largeFiles = new LargeFiles(repository);
  }

  /** Each blob's id and content, in no particular order. */
  *read(blobs: string[]): Generator<[string, Content]> {
    for (const [blob, bytes] of readBlobs(this.repository, blobs, MOST_BYTES)) {
      yield [blob, bytes ? this.contentOf(bytes) : { why: 'too-large' }];
    }
  }

  of(blob: string): Content {
    const [[, content] = []] = this.read([blob]);
    return content ?? { why: 'absent' };
  }

  private contentOf(bytes: Buffer): Content {
    const id = pointerId(bytes);
    const file = id && this.largeFiles.fileOf(id);
    if (id && !file) return { why: 'absent' };
    if (file && decoded(startOf(file)) === undefined) return { why: 'binary' };
    if (file && statSync(file).size > MOST_BYTES) return { why: 'absent' };
    const text = decoded(file ? readFileSync(file) : bytes);
    if (text === undefined) return { why: 'binary' };
    return { text, isPlain: !file && !bytes.subarray(0, SNIFFED_BYTES).includes(0) };
  }
}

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
    return this.edits.filter(({ after }) => isFileEntry(after)).map(({ path }) => path);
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
      if (!edit || !isFileEntry(edit.before)) return edit !== undefined;
      if (line === undefined || !this.contentOf(edit.after).isPlain) return false;
      const ranges = cached(this.touched, edit, () => touchedLines(this.repository, edit));
      return isOnLines(finding, ranges);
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
    if (!isFileEntry(entry)) return { lines: [] };
    return cached(this.contents, entry.blob, () => {
      const { text, isPlain } = this.texts.of(entry.blob);
      return { lines: text?.split('\n') ?? [], isPlain };
    });
  }

  private against(base: string): Map<string, Edit> {
    return cached(this.diffs, base, () => byPath(editsBetween(this.repository, base, this.tree, true)));
  }
}
