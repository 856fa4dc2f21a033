// Reads files from the working tree without following any symbolic link, so nothing outside it is ever opened.
import { createHash } from 'node:crypto';
import { type Dirent, lstatSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { errorCode } from '../core/answers/failure.js';
import type { FileEntry, FileSource } from './git/tree-files.js';

export interface DiskFiles extends FileSource {
  /** What lies behind a link counts as there, unseen. */
  exists(path: string): boolean;
}

/** Files over `mostBytes` are listed with their size, and not opened. */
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
