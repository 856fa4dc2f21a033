// What a change adds. This works on objects, not paths, so no attribute, filter or diff driver can hide a line.
import { usage } from '../core/failure.js';
import { type GitPlace, git, gitBytes } from './git.js';

export interface ChangedFile {
  path: string;
  id: string;
  /** What it was before, perhaps under another name. */
  old?: { path: string; id: string };
}

/** The regular files that `to`, or without it the index, adds, edits or renames. */
export function changedFiles(place: GitPlace, from: string, to?: string): ChangedFile[] {
  const command = to ? ['diff-tree', '-r', from, to] : ['diff-index', '--cached', from];
  // `:100644 100644 <old id> <new id> R087\0<old path>\0<new path>\0`; any other status has one path.
  const fields = git(place, [...command, '-z', '--raw', '--no-abbrev', '-M', '--']).split('\0');
  const files: ChangedFile[] = [];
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

/** The numbers of the lines that one blob adds to another. A line whose ending alone changed is not added. */
export function addedLines(place: GitPlace, oldId: string, id: string): Set<number> {
  const plain = ['--no-color', '--no-ext-diff', '--no-textconv', '--text', '--unified=0', '--inter-hunk-context=0'];
  const patch = gitBytes(place, ['diff', ...plain, '--ignore-cr-at-eol', oldId, id, '--'], {
    env: { GIT_DIFF_OPTS: '' },
  });
  const added = new Set<number>();
  for (const [, start, count = '1'] of patch.toString('latin1').matchAll(/\n@@ -\S+ \+(\d+)(?:,(\d+))? @@/g)) {
    for (let offset = 0; offset < Number(count); offset++) added.add(Number(start) + offset);
  }
  return added;
}
