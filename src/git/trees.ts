// Reads and makes git trees and blobs, away from the user's index and files.
import { copyFileSync, existsSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { undecided, usage } from '../base/failure.js';
import { scratchFolder } from './repository.js';
import { type GitPlace, git, gitBytes, joinNul, splitLines, splitNul } from './run.js';

export interface TreeEntry {
  mode: string;
  blob: string;
}

export interface Edit {
  path: string;
  before?: TreeEntry;
  after?: TreeEntry;
  /** The old path, if the file was moved. `before` is then what it held there. */
  from?: string;
}

/** The first and last line of a run of lines. */
export type LineRange = [number, number];

const PATHS_IN_A_CALL = 200;
const BATCH_BYTES = 16 * 1024 * 1024;

/** Turns off the settings under which an index of ours would be written beside the user's, or leave files out. */
export const PLAIN_INDEX = ['sparseCheckout', 'splitIndex', 'fsmonitor', 'untrackedCache', 'safecrlf'].flatMap(
  (key) => ['-c', `core.${key}=false`],
);

/** Not a link, and not a submodule. */
export function isFileEntry(entry: TreeEntry | undefined): entry is TreeEntry {
  return entry?.mode.startsWith('100') ?? false;
}

export function isSubmodule(entry: TreeEntry | undefined): entry is TreeEntry {
  return entry?.mode === '160000';
}

export function sameEntry(a: TreeEntry | undefined, b: TreeEntry | undefined): boolean {
  return a?.blob === b?.blob && a?.mode === b?.mode;
}

export function treeOf(place: GitPlace, treeish: string): string {
  return git(place, ['rev-parse', '--verify', `${treeish}^{tree}`]).trim();
}

/** With `exactMoves`, a file that was moved and not edited is one edit, under its new name. */
export function editsBetween(place: GitPlace, from: string, to: string, exactMoves = false): Edit[] {
  return diffTrees(place, [exactMoves ? '--find-renames=100%' : '--no-renames', from, to]);
}

const entry = (mode = '', blob = ''): TreeEntry | undefined => (Number(mode) ? { mode, blob } : undefined);

export function diffTrees(place: GitPlace, args: string[]): Edit[] {
  const fields = splitNul(git(place, ['diff-tree', '-r', '-z', '--raw', '--ignore-submodules=none', ...args]));
  const edits: Edit[] = [];
  for (let at = 0; at < fields.length; at++) {
    // :100644 100644 <old blob> <new blob> R90, then the old name for a rename, then the name
    const [oldMode, newMode, oldBlob, newBlob, status] = (fields[at] ?? '').slice(1).split(' ');
    const moved = status?.startsWith('R') && { from: fields[++at] };
    edits.push({ ...moved, path: fields[++at] ?? '', before: entry(oldMode, oldBlob), after: entry(newMode, newBlob) });
  }
  return edits;
}

/**
 * What each commit changed, with one git call. A merge is compared with its first parent, or else only what
 * differs from all of its parents counts. Commits that the clone lacks are skipped.
 */
export function editsOfCommits(place: GitPlace, commits: string[], firstParent: boolean): Map<string, Edit[]> {
  const found = new Map<string, Edit[]>();
  if (commits.length === 0) return found;
  const walk = [
    '--stdin',
    '--no-walk=unsorted',
    '--ignore-missing',
    '--root',
    `--diff-merges=${firstParent ? 'first-parent' : 'combined'}`,
  ];
  const format = [
    '-z',
    '--raw',
    '--no-abbrev',
    '--no-renames',
    '--ignore-submodules=none',
    '--no-show-signature',
    '--format=%H',
  ];
  const fields = splitNul(git(place, ['log', ...walk, ...format], { input: `${commits.join('\n')}\n` }));
  let edits: Edit[] = [];
  for (let at = 0; at < fields.length; at++) {
    const field = (fields[at] ?? '').trim();
    // :100644 100644 <old blob> <new blob> M. For each further parent there is one more colon, mode and blob.
    const parents = /^:*/.exec(field)?.[0].length ?? 0;
    const words = field.slice(parents).split(' ');
    const [before, after] = [0, parents].map((nth) => entry(words[nth], words[parents + 1 + nth]));
    if (parents > 0) edits.push({ path: fields[++at] ?? '', before, after });
    else if (field) {
      edits = [];
      found.set(field, edits);
    }
  }
  return found;
}

export function entryAt(place: GitPlace, tree: string, path: string): TreeEntry | undefined {
  const [mode, , blob] = git(place, ['--literal-pathspecs', 'ls-tree', '-z', tree, '--', path]).split(/\s/);
  return mode && blob ? { mode, blob } : undefined;
}

/** The blob ids of the given paths that a tree has. Reads no blob, so a partial clone fetches none. */
export function blobsAt(place: GitPlace, tree: string, paths: string[]): Map<string, string> {
  const found = new Map<string, string>();
  for (let at = 0; at < paths.length; at += PATHS_IN_A_CALL) {
    const listing = git(place, [
      '--literal-pathspecs',
      'ls-tree',
      '-z',
      tree,
      '--',
      ...paths.slice(at, at + PATHS_IN_A_CALL),
    ]);
    // 100644 blob 5716ca5… TAB src/a.ts
    for (const [, blob = '', path = ''] of listing.matchAll(/ (\w+)\t([^\0]*)\0/g)) found.set(path, blob);
  }
  return found;
}

/** The lines of `after` that are new. */
export function touchedLines(place: GitPlace, { before, after }: Edit): LineRange[] {
  if (!isFileEntry(before) || !isFileEntry(after)) return [[1, Number.POSITIVE_INFINITY]];
  const flags = [
    '--unified=0',
    '--inter-hunk-context=0',
    '--text',
    '--ignore-cr-at-eol',
    '--no-color',
    '--no-ext-diff',
    '--no-textconv',
  ];
  const patch = git(place, ['diff', ...flags, before.blob, after.blob], { env: { GIT_DIFF_OPTS: undefined } });
  // @@ -3,2 +4,5 @@, where a count of 1 is left out
  return [...patch.matchAll(/\n@@ -\S+ \+(\d+)(?:,(\d+))? @@/g)]
    .map(([, first, count = 1]): LineRange => [Number(first), Number(first) + Number(count) - 1])
    .filter(([first, last]) => last >= first);
}

/** Each blob's id and content, read a few megabytes at a time. Those over `mostBytes` come without content. */
export function* readBlobs(place: GitPlace, blobs: string[], mostBytes = Infinity): Generator<[string, Buffer?]> {
  if (blobs.length === 0) return;
  const lines = (ids: string[]): string => `${ids.join('\n')}\n`;
  const batches: { id: string; size: number }[][] = [];
  let room = -1;
  for (const row of splitLines(git(place, ['cat-file', '--batch-check'], { input: lines([...new Set(blobs)]) }))) {
    const [id = '', type, sizeText] = row.split(' ');
    if (type !== 'blob') throw undecided(`git cannot read the blob ${id}`);
    const size = Number(sizeText);
    if (size > mostBytes) {
      yield [id];
      continue;
    }
    if (size > room) {
      batches.push([]);
      room = BATCH_BYTES;
    }
    batches.at(-1)?.push({ id, size });
    room -= size;
  }
  for (const batch of batches) {
    const output = gitBytes(place, ['cat-file', '--batch'], { input: lines(batch.map(({ id }) => id)) });
    let at = 0;
    for (const { id, size } of batch) {
      at = output.indexOf('\n', at) + 1;
      yield [id, output.subarray(at, at + size)];
      at += size + 1;
    }
  }
}

/** The given blobs that a partial clone has. Every other way to ask would download the rest. */
export function blobsAtHand(place: GitPlace, blobs: string[]): Set<string> {
  if (blobs.length === 0) return new Set();
  const args = ['rev-list', '--objects', '--no-object-names', '--missing=allow-any', '--ignore-missing', '--stdin'];
  return new Set(splitLines(git(place, args, { input: `${blobs.join('\n')}\n` })));
}

export function readBlob(place: GitPlace, blob: string): Buffer {
  return gitBytes(place, ['cat-file', 'blob', blob]);
}

/** With `path`, the content is a working file's, and passes through that path's filters and line-end conversion. */
export function writeBlob(place: GitPlace, content: Buffer, path?: string): string {
  const filters = path === undefined ? '--no-filters' : `--path=${path}`;
  return git(place, [...PLAIN_INDEX, 'hash-object', '-w', filters, '--stdin'], { input: content }).trim();
}

/** Input for `git update-index -z --index-info`. Mode 0 removes a path. */
export function indexInfo(edits: Edit[]): string {
  return edits.map(({ path, before, after }) => `${after?.mode ?? 0} ${(after ?? before)?.blob}\t${path}\0`).join('');
}

export function inScratchFolder<Result>(work: (folder: string) => Result, place?: GitPlace): Result {
  const folder = scratchFolder(place);
  try {
    return work(folder);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

function changeTree(place: GitPlace, tree: string, updateFlags: string[], input: string): string {
  if (input === '') return tree;
  return inScratchFolder((folder) => {
    const env = { GIT_INDEX_FILE: join(folder, 'index') };
    git(place, [...PLAIN_INDEX, 'read-tree', tree], { env });
    git(place, [...PLAIN_INDEX, 'update-index', '-z', ...updateFlags], { env, input });
    // Without the flag, a partial clone downloads every blob that it lacks.
    return git(place, [...PLAIN_INDEX, 'write-tree', '--missing-ok'], { env }).trim();
  }, place);
}

export function treeWithEdits(place: GitPlace, tree: string, edits: Edit[]): string {
  return changeTree(place, tree, ['--index-info'], indexInfo(edits));
}

/** `tree`, with these paths as the working tree has them. */
export function treeWithFiles(place: GitPlace, tree: string, paths: string[]): string {
  return changeTree(place, tree, ['--add', '--remove', '--replace', '--stdin'], joinNul(paths));
}

export function stagedTree(place: GitPlace): string {
  if (git(place, ['ls-files', '--unmerged']))
    throw usage('some files still have conflicts', 'resolve and stage them: `git status`');
  const index = resolve(place.root, git(place, ['rev-parse', '--git-path', 'index']).trimEnd());
  // On a copy, since `write-tree` takes the index's lock, which another git may hold.
  return inScratchFolder((folder) => {
    if (existsSync(index)) copyFileSync(index, join(folder, 'index'));
    return git(place, ['write-tree'], { env: { GIT_INDEX_FILE: join(folder, 'index') } }).trim();
  }, place);
}
