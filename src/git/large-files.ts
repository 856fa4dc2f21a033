// Git LFS content, which a commit holds only pointers to.
import { existsSync, lstatSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { replaceFiles } from '../base/replace-file.js';
import type { Repository } from './repository.js';
import { type GitPlace, git, splitLines, tryGit } from './run.js';
import { readBlobs } from './trees.js';

const LARGEST_POINTER = 1024;
const POINTER = /^version https:\/\/git-lfs\.github\.com\/spec\/v1\r?\n(?:ext-.*\r?\n)*oid sha256:([0-9a-f]{64})\r?\n/;

export type Clone = GitPlace & Pick<Repository, 'commonDir'>;

/** The id of the object that this content stands for, if it is a pointer. */
export function pointerId(content: Buffer): string | undefined {
  return content.length <= LARGEST_POINTER ? POINTER.exec(content.toString())?.[1] : undefined;
}

export function pointerIdIn(file: string): string | undefined {
  const stats = lstatSync(file, { throwIfNoEntry: false });
  return stats?.isFile() && stats.size <= LARGEST_POINTER ? pointerId(readFileSync(file)) : undefined;
}

/** The Git LFS content that this clone has. Nothing is downloaded. */
export class LargeFiles {
  private storage?: string;

  constructor(private readonly repository: Clone) {}

  hasAny(): boolean {
    return existsSync(this.objects());
  }

  /** The object's file, if the clone has it. */
  fileOf(id: string): string | undefined {
    return existsSync(this.placeOf(id)) ? this.placeOf(id) : undefined;
  }

  /** Adds what a tree from `treeOfLargeFiles` holds. */
  store(tree: string): void {
    const { repository } = this;
    for (const [, blob = '', id = ''] of git(repository, ['ls-tree', tree]).matchAll(/ (\w+)\t([0-9a-f]{64})$/gm)) {
      if (this.fileOf(id)) continue;
      for (const [, content = ''] of readBlobs(repository, [blob])) replaceFiles([this.placeOf(id)], content);
    }
  }

  private placeOf(id: string): string {
    return join(this.objects(), id.slice(0, 2), id.slice(2, 4), id);
  }

  private objects(): string {
    const { repository } = this;
    this.storage ??= tryGit(repository, ['config', 'lfs.storage']).stdout.trim() || 'lfs';
    return resolve(repository.commonDir, this.storage, 'objects');
  }
}

/** The ids of the content that the commit's history points to, leaving out the history that the remote has. */
export function largeFilesOf(place: GitPlace, commit: string, remote: string): string[] {
  const filters = [`--filter=blob:limit=${LARGEST_POINTER}`, '--filter=object:type=blob', '--filter-provided-objects'];
  const walk = ['rev-list', '--objects', '--no-object-names', ...filters, commit, '--not', `--remotes=${remote}`, '--'];
  const blobs = readBlobs(place, splitLines(git(place, walk)), LARGEST_POINTER);
  return [...blobs].flatMap(([, content]) => (content && pointerId(content)) ?? []);
}

/** A tree that holds each file under its id, so that a bundle can carry them. */
export function treeOfLargeFiles(place: GitPlace, files: string[]): string {
  const blobs = splitLines(
    git(place, ['hash-object', '-w', '--no-filters', '--stdin-paths'], { input: `${files.join('\n')}\n` }),
  );
  const input = blobs.map((blob, at) => `100644 blob ${blob}\t${files[at]?.slice(-64)}\n`).join('');
  return git(place, ['mktree'], { input }).trim();
}
