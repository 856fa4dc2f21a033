// Brings edits made elsewhere into the user's index and files. Each is merged with what is there now, and where the two
// collide what is there stays. There is no stash, reset or checkout, so there is nothing to restore after a crash.
import { chmodSync, existsSync, lstatSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { type GitPlace, git, gitBytes, splitNul, tryGit } from '../git/run.js';
import {
  type Edit,
  indexInfo,
  inScratchFolder,
  isFile,
  readBlob,
  sameEntry,
  type TreeEntry,
  writeBlob,
} from '../git/trees.js';
import { whileBusy } from '../replace-file.js';
import { isBehindLink } from './lending.js';

export interface Delivery extends Edit {
  /** Makes the same edit to other content, for an edit that is known better than a merge could guess it. */
  redo?: (content: Buffer) => Buffer;
}

const COLLISION = Symbol('collision');

function mergeBlobs(place: GitPlace, current: string, before: string, after: string): string | undefined {
  return inScratchFolder((folder) => {
    const files = Object.entries({ current, before, after }).map(([name, blob]) => {
      writeFileSync(join(folder, name), readBlob(place, blob));
      return join(folder, name);
    });
    if (tryGit(place, ['merge-file', '--quiet', ...files]).status !== 0) return undefined;
    return writeBlob(place, readFileSync(join(folder, 'current')));
  });
}

/** What `current` becomes with the edit. */
function merged(
  place: GitPlace,
  edit: Delivery,
  current: TreeEntry | undefined,
): TreeEntry | undefined | typeof COLLISION {
  const { before, after, redo } = edit;
  if (sameEntry(current, before) || sameEntry(current, after)) return after;
  if (!isFile(current) || !isFile(after)) return COLLISION;
  if (redo) return { ...current, blob: writeBlob(place, redo(readBlob(place, current.blob))) };
  const blob = isFile(before) && mergeBlobs(place, current.blob, before.blob, after.blob);
  return blob ? { mode: before.mode === after.mode ? current.mode : after.mode, blob } : COLLISION;
}

function updateIndex(place: GitPlace, edits: Delivery[], onlyUnchanged: boolean): string[] {
  // 100644 <blob> 0<tab>path, where the number is the stage of a conflict
  const rows = splitNul(git(place, ['ls-files', '-z', '--stage']));
  const staged = new Map(rows.map((row) => [row.slice(row.indexOf('\t') + 1), row.split(/\s/, 3)]));
  const updates: Edit[] = [];
  const left: string[] = [];
  for (const edit of edits) {
    const [mode, blob, stage = '0'] = staged.get(edit.path) ?? [];
    const current = mode && blob ? { mode, blob } : undefined;
    const mayMerge = stage === '0' && (!onlyUnchanged || sameEntry(current, edit.before));
    const after = mayMerge ? merged(place, edit, current) : COLLISION;
    if (after === COLLISION) left.push(edit.path);
    else if (!sameEntry(after, current)) updates.push({ path: edit.path, before: current, after });
  }
  if (updates.length > 0) git(place, ['update-index', '-z', '--index-info'], { input: indexInfo(updates) });
  return left;
}

/** Returns the paths that were left as they are. With `onlyUnchanged`, those are all that differ from `before`. */
export function stageEdits(place: GitPlace, edits: Delivery[], onlyUnchanged = false): string[] {
  if (edits.length === 0) return [];
  // `git commit <path>` commits from a temporary index, and keeps the real one's successor in `index.lock`.
  const index = place.env.GIT_INDEX_FILE ?? '';
  const successor = resolve(place.root, dirname(index), 'index.lock');
  if (basename(index).startsWith('next-index-') && existsSync(successor)) {
    updateIndex({ ...place, env: { ...place.env, GIT_INDEX_FILE: successor } }, edits, onlyUnchanged);
  }
  return updateIndex(place, edits, onlyUnchanged);
}

function writeEdit(place: GitPlace, edit: Delivery): boolean {
  const { path, before, after } = edit;
  const file = join(place.root, path);
  if (isBehindLink(place.root, path) || (after && !isFile(after))) return false;
  const stats = lstatSync(file, { throwIfNoEntry: false });
  if (stats && !stats.isFile()) return false;
  const read = (): Buffer | undefined => (existsSync(file) ? readFileSync(file) : undefined);
  const content = read();
  // Not every file system has an executable bit, so the mode on disk is taken as unchanged.
  const current = content && { mode: (before ?? after)?.mode ?? '', blob: writeBlob(place, content, path) };
  const next = merged(place, edit, current);
  if (next === COLLISION) return false;
  if (sameEntry(next, current)) return true;

  const draft = join(dirname(file), `.comunicate-${process.pid}.tmp`);
  try {
    if (next) {
      mkdirSync(dirname(file), { recursive: true });
      writeFileSync(draft, gitBytes(place, ['cat-file', '--filters', `--path=${path}`, next.blob]));
      const keepsMode = stats && next.mode === current?.mode;
      chmodSync(draft, keepsMode ? stats.mode : Number.parseInt(next.mode.slice(3), 8));
    }
    // Git took some milliseconds, in which another agent may have written.
    const latest = read();
    if (latest && content ? !latest.equals(content) : latest !== content) return false;
    if (next) whileBusy(() => renameSync(draft, file));
    else rmSync(file);
    return true;
  } finally {
    rmSync(draft, { force: true });
  }
}

/** Returns the paths that were left as they are. */
export function writeEdits(place: GitPlace, edits: Delivery[]): string[] {
  return edits.filter((edit) => !writeEdit(place, edit)).map(({ path }) => path);
}
