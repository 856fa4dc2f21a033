// Git LFS. A review reads the objects that the clone has, and downloads none.
import { existsSync, lstatSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { Repository } from '../git/repository.js';
import { tryGit } from '../git/run.js';

const POINTER = /^version https:\/\/git-lfs\.github\.com\/spec\/v1\r?\n(?:ext-.*\r?\n)*oid sha256:([0-9a-f]{64})\r?\n/;
const LARGEST_POINTER = 1024;

/** The id of the object that this content stands for, if it is a pointer. */
export function pointerId(content: Buffer): string | undefined {
  return content.length <= LARGEST_POINTER ? POINTER.exec(content.toString())?.[1] : undefined;
}

export function pointerIdIn(file: string): string | undefined {
  const stats = lstatSync(file, { throwIfNoEntry: false });
  return stats?.isFile() && stats.size <= LARGEST_POINTER ? pointerId(readFileSync(file)) : undefined;
}

export class LargeFiles {
  private storage?: string;

  constructor(private readonly repository: Repository) {}

  hasAny(): boolean {
    return existsSync(this.objects());
  }

  /** The object's file, if the clone has it. */
  fileOf(id: string): string | undefined {
    const file = join(this.objects(), id.slice(0, 2), id.slice(2, 4), id);
    return existsSync(file) ? file : undefined;
  }

  private objects(): string {
    const { repository } = this;
    this.storage ??= tryGit(repository, ['config', 'lfs.storage']).stdout.trim() || 'lfs';
    return resolve(repository.commonDir, this.storage, 'objects');
  }
}
