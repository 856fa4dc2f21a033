import { usage } from '../../core/answers/failure.js';
import { type GitPlace, git } from './run.js';
import { touchedLines } from './trees.js';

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

/** Returns a test for the lines that one blob adds to another. No attribute or diff driver applies between blobs. */
export function addedLines(place: GitPlace, oldId: string, id: string): (line: number) => boolean {
  const [before, after] = [oldId, id].map((blob) => ({ mode: '100644', blob }));
  const ranges = touchedLines(place, { path: '', before, after });
  return (line) => ranges.some(([first, last]) => first <= line && line <= last);
}
