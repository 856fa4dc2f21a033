import { statSync } from 'node:fs';
import path from 'node:path';
import type { Repository } from './repository.js';
import { git, splitNul } from './run.js';

/** Gives a function that lists the tracked files: the same array until the index changes. */
export function trackedFiles(repository: Repository): () => string[] {
  let stamp: string | undefined;
  let files: string[] = [];
  return () => {
    const index = statSync(path.join(repository.gitDir, 'index'), { throwIfNoEntry: false });
    const current = index && `${index.ino} ${index.size} ${index.mtimeMs}`;
    // A conflicted file is listed once for each side.
    if (current !== stamp) files = [...new Set(splitNul(git(repository, ['ls-files', '-z'])))];
    stamp = current;
    return files;
  };
}
