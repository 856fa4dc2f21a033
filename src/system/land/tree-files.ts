// What a commit holds and changes, as holds and the kept checkout need to know it.
import { createHash } from 'node:crypto';
import type { TreeFiles } from '../../core/land/judges.js';
import { type GitPlace, git, gitBytes, splitNul } from '../git/run.js';
import { compareWithBase } from '../git/standing.js';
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

/** A hash of what a commit adds to the base, which ignores line numbers. */
export function changeHash(place: GitPlace, commit: string, base: string): string {
  const flags = ['-r', '--patch', '--unified=0', '--full-index', '--no-renames', '--no-ext-diff', '--no-textconv'];
  const { from } = compareWithBase(place, commit, base);
  const patch = gitBytes(place, ['diff-tree', ...flags, '--ignore-submodules=none', from, commit]).toString('latin1');
  // Keep a binary file's `index` line, since only its ids show the content.
  const lines = patch.replace(/^index .*\n(?=--- )/gm, '').replace(/^@@ [^@]* @@.*/gm, '@@');
  return createHash('sha256').update(lines, 'latin1').digest('hex').slice(0, 32);
}
