import type { TreeFiles } from '../../core/land/judges.js';
import { type GitPlace, git, splitNul } from '../git/run.js';
import { readBlob } from '../git/trees.js';

/** A file is read only when it is asked for, and then once. */
export function filesOfCommit(place: GitPlace, commit: string): TreeFiles {
  // 100644 blob 5716ca5… TAB src/a.ts
  const rows = splitNul(git(place, ['ls-tree', '-r', '-z', commit])).filter((row) => row.includes(' blob ', 6));
  const blobs = new Map(rows.map((row) => [row.slice(row.indexOf('\t') + 1), row.slice(12, row.indexOf('\t'))]));
  const texts = new Map<string, string>();
  return {
    paths: new Set(blobs.keys()),
    read(path) {
      const blob = blobs.get(path);
      if (blob && !texts.has(path)) texts.set(path, readBlob(place, blob).toString());
      return texts.get(path) ?? '';
    },
  };
}
