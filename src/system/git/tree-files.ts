// Reads files from a git tree, whatever the index and the working tree hold.
import { groupBy } from '../../core/decisions/relations.js';
import { type GitPlace, git, splitNul } from './run.js';
import { readBlobs } from './trees.js';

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
  for (const [id, content = Buffer.alloc(0)] of readBlobs(place, [...byId.keys()], Number.POSITIVE_INFINITY)) {
    for (const file of byId.get(id) ?? []) yield [file, content];
  }
}

/** `tree` names a tree or a commit. */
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
