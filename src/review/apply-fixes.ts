// Brings edits made elsewhere into the user's index and files. Each is merged with what is there now, and where the two
// collide what is there stays. There is no stash, reset or checkout, so there is nothing to restore after a crash.
// Write the files before the index: a review that is run again then has the same findings, and finishes the delivery.
import { chmodSync, existsSync, lstatSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { whileBusy } from '../base/replace-file.js';
import type { GitPlace } from '../git/run.js';
import { git, gitBytes, splitNul, tryGit } from '../git/run.js';
import type { Edit, TreeEntry } from '../git/trees.js';
import { indexInfo, inScratchFolder, isFileEntry, readBlob, sameEntry, writeBlob } from '../git/trees.js';
import type { Workspace } from '../team/workspace.js';
import { isBehindLink } from '../toolchain/borrowed-tools.js';
import type { ReviewReport } from './report-rules.js';
import type { Reviewed } from './review.js';

const COLLISION = Symbol('collision');

/** Git expects no file for an entry with this tag, as outside the cone of a sparse checkout. */
const SKIP_WORKTREE = 'S';

export interface Delivery extends Edit {
  /** Makes the same edit to other content, for an edit that is known better than a merge could guess it. */
  redo?: (content: Buffer) => Buffer;
}

function mergeBlobs(place: GitPlace, current: string, before: string, after: string): string | undefined {
  return inScratchFolder((folder) => {
    const files = Object.entries({ current, before, after }).map(([name, blob]) => {
      writeFileSync(join(folder, name), readBlob(place, blob));
      return join(folder, name);
    });
    if (tryGit(place, ['merge-file', '--quiet', ...files]).status !== 0) return undefined;
    return writeBlob(place, readFileSync(join(folder, 'current')));
  }, place);
}

/** What `current` becomes with the edit. */
function merged(
  place: GitPlace,
  edit: Delivery,
  current: TreeEntry | undefined,
): TreeEntry | undefined | typeof COLLISION {
  const { before, after, redo } = edit;
  if (sameEntry(current, before) || sameEntry(current, after)) return after;
  if (!isFileEntry(current) || !isFileEntry(after)) return COLLISION;
  if (redo) return { ...current, blob: writeBlob(place, redo(readBlob(place, current.blob))) };
  const blob = isFileEntry(before) && mergeBlobs(place, current.blob, before.blob, after.blob);
  return blob ? { mode: before.mode === after.mode ? current.mode : after.mode, blob } : COLLISION;
}

/** By path: the tag, the mode, the blob, and the stage of a conflict. */
function indexRows(place: GitPlace): Map<string, string[]> {
  // H 100644 <blob> 0<tab>path
  const rows = splitNul(git(place, ['ls-files', '-z', '-t', '--stage']));
  return new Map(rows.map((row) => [row.slice(row.indexOf('\t') + 1), row.split(/\s/, 4)]));
}

function updateIndex(place: GitPlace, edits: Delivery[], onlyUnchanged: boolean): string[] {
  const staged = indexRows(place);
  const updates: Edit[] = [];
  const left: string[] = [];
  for (const edit of edits) {
    const [, mode, blob, stage = '0'] = staged.get(edit.path) ?? [];
    const current = mode && blob ? { mode, blob } : undefined;
    const mayMerge = stage === '0' && (!onlyUnchanged || sameEntry(current, edit.before));
    const after = mayMerge ? merged(place, edit, current) : COLLISION;
    if (after === COLLISION) left.push(edit.path);
    else if (!sameEntry(after, current)) updates.push({ path: edit.path, before: current, after });
  }
  if (updates.length > 0) git(place, ['update-index', '-z', '--index-info'], { input: indexInfo(updates) });
  // A new entry has lost the tag, and its file would show as deleted.
  const skipped = updates.filter(({ path, after }) => after && staged.get(path)?.[0] === SKIP_WORKTREE);
  const input = skipped.map(({ path }) => `${path}\0`).join('');
  if (input) git(place, ['update-index', '-z', '--skip-worktree', '--stdin'], { input });
  return left;
}

/** Returns the paths that were left as they are. With `onlyUnchanged`, those are all that differ from `before`. */
function stageEdits(place: GitPlace, edits: Delivery[], onlyUnchanged: boolean): string[] {
  if (edits.length === 0) return [];
  // `git commit <path>` commits from a temporary index, and keeps the real one's successor in `index.lock`.
  const index = place.env.GIT_INDEX_FILE ?? '';
  const successor = resolve(place.root, dirname(index), 'index.lock');
  if (basename(index).startsWith('next-index-') && existsSync(successor)) {
    updateIndex({ ...place, env: { ...place.env, GIT_INDEX_FILE: successor } }, edits, onlyUnchanged);
  }
  return updateIndex(place, edits, onlyUnchanged);
}

const contentOf = (file: string): Buffer | undefined => (existsSync(file) ? readFileSync(file) : undefined);

/** Does all of git's work, and returns a function that writes the file. That function returns false on a collision. */
function prepareWrite(place: GitPlace, edit: Delivery, isSkipped: (path: string) => boolean): () => boolean {
  const { path, before, after } = edit;
  const file = join(place.root, path);
  if (isBehindLink(place.root, path) || (after && !isFileEntry(after))) return () => false;
  const stats = lstatSync(file, { throwIfNoEntry: false });
  if (stats && !stats.isFile()) return () => false;
  if (!stats && before && isSkipped(path)) return () => true;
  const content = contentOf(file);
  // Not every file system has an executable bit, so the mode on disk is taken as unchanged.
  const current = content && { mode: (before ?? after)?.mode ?? '', blob: writeBlob(place, content, path) };
  const next = merged(place, edit, current);
  if (next === COLLISION) return () => false;
  if (sameEntry(next, current)) return () => true;
  const wanted = next && {
    content: gitBytes(place, ['cat-file', '--filters', `--path=${path}`, next.blob]),
    mode: stats && next.mode === current?.mode ? stats.mode : Number.parseInt(next.mode.slice(3), 8),
  };

  return () => {
    // Another agent may have written meanwhile.
    const latest = contentOf(file);
    if (latest && content ? !latest.equals(content) : latest !== content) return false;
    if (wanted) replaceWith(file, wanted.content, wanted.mode);
    else rmSync(file);
    return true;
  };
}

/** The temporary file's name is fixed, so the next delivery removes a file that an interrupted delivery left. */
function replaceWith(file: string, content: Buffer, mode: number): void {
  const draft = join(dirname(file), `.comunicate-${basename(file).slice(-50)}.tmp`);
  try {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(draft, content);
    chmodSync(draft, mode);
    whileBusy(() => renameSync(draft, file));
  } finally {
    rmSync(draft, { force: true });
  }
}

/** Returns the paths that were left as they are. No file changes until git, which takes most of the time, is done. */
export function writeEdits(place: GitPlace, edits: Delivery[]): string[] {
  let staged: Map<string, string[]> | undefined;
  const isSkipped = (path: string): boolean => {
    staged ??= indexRows(place);
    return staged.get(path)?.[0] === SKIP_WORKTREE;
  };
  const writes = edits.map((edit) => ({ path: edit.path, write: prepareWrite(place, edit, isSkipped) }));
  return writes.filter(({ write }) => !write()).map(({ path }) => path);
}

// Delivers a review's fixes to the user's index and files, with a notice for each that could not go in.

/**
 * Brings edits into the index and the files, and says where it could not. With `ofFiles` they were made on working
 * files, so one is staged only where all that it was made on is staged.
 */
export function applyEdits({ repository }: Workspace, edits: Delivery[], ofFiles = false): string[] {
  const notWritten = writeEdits(repository, edits);
  const notStaged = stageEdits(repository, edits, ofFiles);
  return [
    ...(ofFiles ? [] : notStaged).map(
      (path) => `\`${path}\` has other staged edits in the way, so the index lacks the fix`,
    ),
    ...notWritten.map((path) => `\`${path}\` has unstaged edits in the way: it was left as it is, and lacks the fix`),
  ];
}

/** Applies the fixes, and puts the fixer's refused edits in the files alone. */
export function deliver(workspace: Workspace, { report, fixes, rejected }: Reviewed, ofFiles = false): ReviewReport {
  const notices = [...report.notices, ...applyEdits(workspace, fixes, ofFiles)];
  // A protected file, such as a hook, would take effect without ever being committed.
  const harmless = rejected.filter(({ violation }) => violation.rule !== 'protected-path').map(({ edit }) => edit);
  const collided = new Set(writeEdits(workspace.repository, harmless));
  const fate = (edit: Edit): string =>
    harmless.includes(edit) && !collided.has(edit.path) ? 'left unstaged' : 'dropped';
  for (const { edit, violation } of rejected) {
    notices.push(`the fixer's edit of \`${edit.path}\` was ${fate(edit)}: ${violation.reason} [${violation.rule}]`);
  }
  return { ...report, notices };
}
