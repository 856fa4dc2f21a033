// The folders that hold snapshots. One review at a time holds a folder, under a kernel lock, and leaves it for the next.
import { lstatSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { logIgnored } from '../base/debug.js';
import { isFolder } from '../base/disk.js';
import { undecided } from '../base/failure.js';
import { FileLock } from '../base/file-lock.js';
import { MINUTE } from '../base/text.js';
import { type Repository, scratchFolder } from '../git/repository.js';

const PREFIX = 'comunicate-review-';
const KEPT_MS = 7 * 24 * 60 * MINUTE;

interface Label<Left> {
  /** The git folder of the clone that owns the snapshot. */
  clone: string;
  /** Only a review that asks for the same kind may reuse the folder. */
  kind: string;
  /** What the last review left. Absent while a review holds the folder, and after a review was killed. */
  left?: Left;
}

/** Ignores errors: a folder may be another user's, or be removed while we read it. */
function ignoringErrors<Value>(work: () => Value): Value | undefined {
  try {
    return work();
  } catch (error) {
    return logIgnored(error);
  }
}

function labelOf<Left>(folder: string): Label<Left> | undefined {
  return ignoringErrors(() => JSON.parse(readFileSync(join(folder, 'label.json'), 'utf8')));
}

/** This user's folders, of every clone, the most recently used first. */
function listFolders({ gitDir }: Repository): { folder: string; age: number }[] {
  return [tmpdir(), gitDir]
    .flatMap((parent) => {
      const names = ignoringErrors(() => readdirSync(parent)) ?? [];
      return names.filter((name) => name.startsWith(PREFIX)).map((name) => join(parent, name));
    })
    .flatMap((folder) => {
      const stats = ignoringErrors(() => lstatSync(folder));
      const isOurs = stats?.isDirectory() && stats.uid === (process.getuid?.() ?? stats.uid);
      return stats && isOurs ? { folder, age: Date.now() - stats.mtimeMs } : [];
    })
    .sort((a, b) => a.age - b.age);
}

export class KeptFolder<Left = unknown> {
  private constructor(
    readonly path: string,
    private readonly lock: FileLock,
    readonly label: Label<Left> | undefined,
  ) {}

  /** Locks the folder. Returns undefined while another review holds it. */
  static hold<Left>(path: string): KeptFolder<Left> | undefined {
    const lock = ignoringErrors(() => new FileLock(join(path, 'lock')));
    if (lock && ignoringErrors(() => lock.take())) return new KeptFolder<Left>(path, lock, labelOf(path));
    lock?.close();
    return undefined;
  }

  /** Locks a free folder of this kind that an earlier review left, if there is one. */
  static reuse<Left>(repository: Repository, kind: string): KeptFolder<Left> | undefined {
    const fits = (label?: Label<Left>): boolean =>
      label?.left !== undefined && label.clone === repository.commonDir && label.kind === kind;
    for (const { folder } of listFolders(repository)) {
      const held = fits(labelOf(folder)) ? KeptFolder.hold<Left>(folder) : undefined;
      if (held && fits(held.label)) return held.relabel(undefined);
      held?.release();
    }
    return undefined;
  }

  static make<Left>(repository: Repository, kind: string): KeptFolder<Left> {
    const path = scratchFolder(repository, PREFIX);
    const lock = new FileLock(join(path, 'lock'));
    if (!ignoringErrors(() => lock.take()))
      throw undecided(`\`${path}\` cannot be locked`, 'set TMPDIR to a folder on a local disk');
    return new KeptFolder<Left>(path, lock, { clone: repository.commonDir, kind }).relabel(undefined);
  }

  /** Releases the folder for the next review. */
  keep(left: Left): void {
    ignoringErrors(() => this.relabel(left));
    this.release();
  }

  remove(): void {
    const remove = (path: string): void => rmSync(path, { recursive: true, force: true, maxRetries: 5 });
    // The label goes last, so that a half-removed folder is still recognised as ours.
    ignoringErrors(() => [this.relabel(undefined), remove(join(this.path, 'tree'))]);
    this.release();
    ignoringErrors(() => remove(this.path));
  }

  release(): void {
    this.lock.close();
  }

  /** Making the file anew also gives the folder the time of its last use. */
  private relabel(left: Left | undefined): this {
    const file = join(this.path, 'label.json');
    rmSync(file, { force: true });
    writeFileSync(file, JSON.stringify({ ...this.label, left }));
    return this;
  }
}

/** The folders of killed reviews, of clones that are gone, and those that nobody has used for a week. */
export function abandonedFolders(repository: Repository): { path: string; clone?: string; remove: () => void }[] {
  return listFolders(repository).flatMap(({ folder, age }) => {
    const isAbandoned = (label?: Label<unknown>): boolean =>
      age > KEPT_MS || (label !== undefined && (label.left === undefined || !isFolder(label.clone)));
    const whileAbandoned = (): KeptFolder | undefined => {
      const held = isAbandoned(labelOf(folder)) ? KeptFolder.hold(folder) : undefined;
      if (held && isAbandoned(held.label)) return held;
      held?.release();
      return undefined;
    };
    const held = whileAbandoned();
    held?.release();
    return held ? { path: folder, clone: held.label?.clone, remove: () => whileAbandoned()?.remove() } : [];
  });
}

/** Removes this clone's folders, except those that a review is using. */
export function removeKeptFolders(repository: Repository): void {
  const own = listFolders(repository).filter(({ folder }) => labelOf(folder)?.clone === repository.commonDir);
  for (const { folder } of own) KeptFolder.hold(folder)?.remove();
}
