// The two kinds of small private file: marks and JSON values. git/places.ts names the folders that hold them.
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  unlinkSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { logIgnored } from './debug.js';
import { filesIn } from './disk.js';
import { errorCode } from './failure.js';

/** A set of names. Each is an empty file, so adding or taking a name succeeds for exactly one process. */
export interface Marks {
  has(name: string): boolean;
  /** Returns whether the name is new. */
  add(name: string): boolean;
  /** Removes the name, and returns whether it was there. */
  take(name: string): boolean;
  keepOnly(names: string[]): void;
  removeOlderThan(ms: number): void;
}

/** Named JSON values. No call fails, since git's folder may be read-only: a value that cannot be read is absent. */
export interface Values {
  get<T>(name: string): T | undefined;
  set(name: string, value: unknown): void;
  remember<T>(name: string, compute: () => Promise<T>): Promise<T>;
  /** Every value, the newest first. */
  all<T>(): T[];
}

/** Another process may delete a file at any moment. */
function writtenAt(file: string): number {
  return statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0;
}

function newestFirst(files: string[]): string[] {
  return files
    .map((file) => ({ file, time: writtenAt(file) }))
    .sort((a, b) => b.time - a.time)
    .map(({ file }) => file);
}

function removeAll(files: string[]): void {
  for (const file of files) rmSync(file, { force: true });
}

export function keepNewest(folder: string, count: number): void {
  if (existsSync(folder) && readdirSync(folder).length > count) removeAll(newestFirst(filesIn(folder)).slice(count));
}

function succeeds(change: () => void, unless: string): boolean {
  try {
    change();
    return true;
  } catch (error) {
    if (errorCode(error) === unless) return false;
    throw error;
  }
}

/** `prefix` starts each file's name, which makes `..` and the empty name safe. */
export function marksIn(folder: string, prefix: string): Marks {
  const fileOf = (name: string): string => join(folder, prefix + encodeURIComponent(name).slice(0, 200));
  const has = (name: string): boolean => existsSync(fileOf(name));
  return {
    has,
    add(name) {
      mkdirSync(folder, { recursive: true });
      return succeeds(() => writeFileSync(fileOf(name), '', { flag: 'wx' }), 'EEXIST');
    },
    take: (name) => has(name) && succeeds(() => unlinkSync(fileOf(name)), 'ENOENT'),
    keepOnly(names) {
      const kept = new Set(names.map(fileOf));
      removeAll(filesIn(folder).filter((file) => !kept.has(file)));
    },
    removeOlderThan: (ms) => removeAll(filesIn(folder).filter((file) => Date.now() - writtenAt(file) > ms)),
  };
}

function readValue<T>(file: string): T | undefined {
  try {
    return JSON.parse(readFileSync(file, 'utf8')) ?? undefined;
  } catch (error) {
    return logIgnored(error);
  }
}

/** Keeps the newest `limit` values. Keeps none if there is no folder. */
export function valuesIn(folder: string | undefined, limit = Number.POSITIVE_INFINITY): Values {
  const values: Values = {
    get: (name) => (folder ? readValue(join(folder, `${name}.json`)) : undefined),
    set(name, value) {
      if (!folder) return;
      try {
        const file = join(folder, `${name}.json`);
        const temporary = join(folder, `${process.pid}-${Math.random().toString(36).slice(2)}.tmp`);
        const isNew = !existsSync(file);
        if (isNew) mkdirSync(folder, { recursive: true });
        // Not synced, which would make each commit wait for the disk.
        writeFileSync(temporary, JSON.stringify(value));
        renameSync(temporary, file);
        if (isNew) keepNewest(folder, limit);
      } catch (error) {
        // The next reader finds the earlier value, or none.
        logIgnored(error);
      }
    },
    async remember<T>(name: string, compute: () => Promise<T>) {
      const known = values.get<T>(name);
      if (known) return known;
      const value = await compute();
      values.set(name, value);
      return value;
    },
    all: <T>() =>
      newestFirst(folder ? filesIn(folder) : [])
        .map(readValue<T>)
        .filter((value) => value !== undefined),
  };
  return values;
}
