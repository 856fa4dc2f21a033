// The files of a commit, of a change and of the disk, read in one way.
import { createHash } from 'node:crypto';
import { type Dirent, lstatSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { groupBy } from '../base/collections.js';
import { errorCode, usage } from '../base/failure.js';
import { type GitPlace, git, splitNul } from './run.js';
import { readBlobs, touchedLines } from './trees.js';

export interface FileEntry {
  path: string;
  /** `link` is a symbolic link or a submodule. Neither is ever followed. */
  kind: 'file' | 'folder' | 'link';
  /** Git's id for the content. Empty where there is none, as for a folder on disk. */
  id: string;
  size: number;
  /** Why the file could not be opened. */
  error?: string;
}

/** Files in a tree or on disk. Paths are relative to the root. */
export interface FileSource {
  /** The entries of the paths that exist. */
  find(paths: readonly string[]): FileEntry[];
  /** The files and links under a folder for which `wanted` holds. */
  list(folder: FileEntry, wanted: (path: string) => boolean): FileEntry[];
  /** In no particular order. */
  read(files: readonly FileEntry[]): Iterable<[FileEntry, Buffer]>;
}

export interface DiskFiles extends FileSource {
  /** What lies behind a link counts as there, unseen. */
  exists(path: string): boolean;
}

interface ChangedEntry {
  path: string;
  id: string;
  /** What it was before, perhaps under another name. */
  old?: { path: string; id: string };
}

/** `100644 blob 5716ca5…     120\tdocs/adr/0001-x.md` */
function listTree(place: GitPlace, args: string[], prefix = ''): FileEntry[] {
  return splitNul(git(place, ['ls-tree', '-z', '--long', '--full-tree', ...args])).map((row) => {
    const tab = row.indexOf('\t');
    const [mode = '', , id = '', size] = row.slice(0, tab).split(/ +/);
    const kind = mode.startsWith('100') ? 'file' : mode === '040000' ? 'folder' : 'link';
    return { path: prefix + row.slice(tab + 1), kind, id, size: Number(size) || 0 };
  });
}

/** Each of the files with its blob's content. */
export function* withContent<T extends { id: string }>(place: GitPlace, files: readonly T[]): Iterable<[T, Buffer]> {
  const byId = groupBy(files, ({ id }) => [id]);
  for (const [id, content = Buffer.alloc(0)] of readBlobs(place, [...byId.keys()])) {
    for (const file of byId.get(id) ?? []) yield [file, content];
  }
}

/** The files of a tree or a commit, whatever the index and the working tree hold. */
export function treeFiles(place: GitPlace, tree: string): FileSource {
  return {
    find(paths) {
      const named = paths.filter((path) => path !== '.');
      // Without `./`, a leading colon would be pathspec magic. `-t` keeps a folder that holds another of the paths.
      const found = named.length > 0 ? listTree(place, ['-t', tree, '--', ...named.map((path) => `./${path}`)]) : [];
      const root: FileEntry[] = paths.includes('.') ? [{ path: '.', kind: 'folder', id: tree, size: 0 }] : [];
      return [...root, ...found.filter(({ path }) => paths.includes(path))];
    },
    list({ path, id }, wanted) {
      const entries = path === '.' ? listTree(place, [id]) : listTree(place, ['-r', id], `${path}/`);
      return entries.filter((entry) => entry.kind !== 'folder' && wanted(entry.path));
    },
    read: (files) => withContent(place, files),
  };
}

/**
 * The files of the working tree. Follows no symbolic link, so nothing outside the tree is ever opened. Files over
 * `mostBytes` are listed with their size, and not opened.
 */
export function diskFiles(root: string, mostBytes: number): DiskFiles {
  const listings = new Map<string, Map<string, Dirent>>();
  // Names are looked up in listings, so that they match as exactly as they do in git, also where the disk ignores case.
  const children = (folder: string): Map<string, Dirent> => {
    const known =
      listings.get(folder) ??
      new Map(readdirSync(join(root, folder), { withFileTypes: true }).map((one) => [one.name.normalize('NFC'), one]));
    listings.set(folder, known);
    return known;
  };
  const child = (folder: string, name: string): string => (folder === '.' ? name : `${folder}/${name}`);
  const kindOf = (one: Dirent): FileEntry['kind'] => (one.isFile() ? 'file' : one.isDirectory() ? 'folder' : 'link');
  const bytesOf = (path: string): Buffer => readFileSync(join(root, path));

  /** The path as the disk spells it. */
  const walk = (path: string): Pick<FileEntry, 'path' | 'kind'> | 'behind-link' | undefined => {
    let reached: Pick<FileEntry, 'path' | 'kind'> = { path: '.', kind: 'folder' };
    for (const name of path === '.' ? [] : path.split('/')) {
      if (reached.kind === 'link') return 'behind-link';
      const next = reached.kind === 'folder' ? children(reached.path).get(name.normalize('NFC')) : undefined;
      if (!next) return undefined;
      reached = { path: child(reached.path, next.name), kind: kindOf(next) };
    }
    return reached;
  };

  const describe = ({ path, kind }: Pick<FileEntry, 'path' | 'kind'>): FileEntry => {
    if (kind !== 'file') return { path, kind, id: '', size: 0 };
    const { size } = lstatSync(join(root, path));
    if (size > mostBytes) return { path, kind, id: '', size };
    try {
      const bytes = bytesOf(path);
      return { path, kind, id: createHash('sha1').update(`blob ${bytes.length}\0`).update(bytes).digest('hex'), size };
    } catch (error) {
      return { path, kind, id: '', size, error: errorCode(error) ?? String(error) };
    }
  };

  const under = (folder: string): Pick<FileEntry, 'path' | 'kind'>[] =>
    [...children(folder).values()].flatMap((one) => {
      const path = child(folder, one.name);
      if (!one.isDirectory()) return [{ path, kind: kindOf(one) }];
      return folder === '.' ? [] : under(path);
    });

  return {
    exists: (path) => walk(path) !== undefined,
    find: (paths) => paths.map(walk).flatMap((found) => (typeof found === 'object' ? describe(found) : [])),
    list: (folder, wanted) =>
      under(folder.path)
        .filter(({ path }) => wanted(path))
        .map(describe),
    *read(files) {
      for (const file of files) yield [file, bytesOf(file.path)];
    },
  };
}

/** The regular files that `to`, or without it the index, adds, edits or renames. */
export function changedFiles(place: GitPlace, from: string, to?: string): ChangedEntry[] {
  const command = to ? ['diff-tree', '-r', from, to] : ['diff-index', '--cached', from];
  // `:100644 100644 <old id> <new id> R087\0<old path>\0<new path>\0`; any other status has one path.
  const fields = git(place, [...command, '-z', '--raw', '--no-abbrev', '-M', '--']).split('\0');
  const files: ChangedEntry[] = [];
  for (let at = 0; at + 1 < fields.length; ) {
    const [oldMode = '', mode = '', oldId = '', id = '', status = ''] = (fields[at++] ?? '').split(' ');
    const oldPath = fields[at++] ?? '';
    const path = status.startsWith('R') ? (fields[at++] ?? '') : oldPath;
    if (status === 'U') throw usage(`\`${path}\` has a conflict`, 'resolve it, and stage the file');
    const old = oldMode.startsWith(':100') ? { path: oldPath, id: oldId } : undefined;
    if (mode.startsWith('100')) files.push({ path, id, old });
  }
  return files;
}

/** Returns a test for the lines that one blob adds to another. No attribute or diff driver applies between blobs. */
export function addedLines(place: GitPlace, oldId: string, id: string): (line: number) => boolean {
  const [before, after] = [oldId, id].map((blob) => ({ mode: '100644', blob }));
  const ranges = touchedLines(place, { path: '', before, after });
  return (line) => ranges.some(([first, last]) => first <= line && line <= last);
}
