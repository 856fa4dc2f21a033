// Git LFS content, which a commit holds only pointers to.
import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { replaceFiles } from '../replace-file.js';
import { type GitPlace, git, splitLines, tryGit } from './run.js';
import { readBlobs } from './trees.js';

const LARGEST_POINTER = 1024;
const POINTER = /^version https:\/\/git-lfs\.github\.com\/spec\/v1\r?\n(?:ext-.*\r?\n)*oid sha256:([0-9a-f]{64})\r?\n/;

/** Gives a function from a content's id to its file in this clone. */
function fileFinder(place: GitPlace): (id: string) => string {
  const commonDir = git(place, ['rev-parse', '--git-common-dir']).trimEnd();
  const storage = resolve(place.root, commonDir, tryGit(place, ['config', 'lfs.storage']).stdout.trim() || 'lfs');
  return (id) => join(storage, 'objects', id.slice(0, 2), id.slice(2, 4), id);
}

/** The ids of the content that the commit's history points to, leaving out the history that the remote has. */
export function largeFilesOf(place: GitPlace, commit: string, remote: string): string[] {
  const filters = [`--filter=blob:limit=${LARGEST_POINTER}`, '--filter=object:type=blob', '--filter-provided-objects'];
  const walk = ['rev-list', '--objects', '--no-object-names', ...filters, commit, '--not', `--remotes=${remote}`, '--'];
  const blobs = readBlobs(place, splitLines(git(place, walk)), LARGEST_POINTER);
  return [...blobs].flatMap(([, content]) => POINTER.exec(String(content))?.[1] ?? []);
}

export function lacksLargeFiles(place: GitPlace, ids: string[]): boolean {
  return !ids.map(fileFinder(place)).every((file) => existsSync(file));
}

/** The files of those that this clone has. */
export function storedLargeFiles(place: GitPlace, ids: string[]): string[] {
  return ids.length > 0 ? ids.map(fileFinder(place)).filter((file) => existsSync(file)) : [];
}

/** A tree that holds each file under its id, so that a bundle can carry them. */
export function treeOfLargeFiles(place: GitPlace, files: string[]): string {
  const blobs = splitLines(
    git(place, ['hash-object', '-w', '--no-filters', '--stdin-paths'], { input: `${files.join('\n')}\n` }),
  );
  const input = blobs.map((blob, at) => `100644 blob ${blob}\t${files[at]?.slice(-64)}\n`).join('');
  return git(place, ['mktree'], { input }).trim();
}

export function storeLargeFiles(place: GitPlace, tree: string): void {
  const fileOf = fileFinder(place);
  for (const [, blob = '', id = ''] of git(place, ['ls-tree', tree]).matchAll(/ (\w+)\t([0-9a-f]{64})$/gm)) {
    if (existsSync(fileOf(id))) continue;
    for (const [, content = ''] of readBlobs(place, [blob], Number.POSITIVE_INFINITY))
      replaceFiles([fileOf(id)], content);
  }
}
