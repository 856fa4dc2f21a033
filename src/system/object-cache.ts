// JSON values kept under names made from git object ids. An entry can never be stale, and losing one only costs time,
// so no failure here is an error: the repository may be read-only.
import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const MOST_ENTRIES = 48;

export interface ObjectCache {
  get<T>(name: string): T | undefined;
  set(name: string, value: unknown): void;
  remember<T>(name: string, compute: () => Promise<T>): Promise<T>;
}

function prune(folder: string): void {
  const files = readdirSync(folder).map((name) => join(folder, name));
  if (files.length <= MOST_ENTRIES) return;
  const byAge = files.map((file) => ({ file, written: statSync(file).mtimeMs })).sort((a, b) => a.written - b.written);
  for (const { file } of byAge.slice(0, MOST_ENTRIES / 2)) rmSync(file, { force: true });
}

/** With no folder, nothing is kept. */
export function objectCache(folder: string | undefined): ObjectCache {
  const cache: ObjectCache = {
    get(name) {
      try {
        return folder ? JSON.parse(readFileSync(join(folder, `${name}.json`), 'utf8')) : undefined;
      } catch {
        return undefined;
      }
    },
    set(name, value) {
      if (!folder) return;
      try {
        const temporary = join(folder, `${process.pid}-${Math.random().toString(36).slice(2)}.tmp`);
        mkdirSync(folder, { recursive: true });
        writeFileSync(temporary, JSON.stringify(value));
        renameSync(temporary, join(folder, `${name}.json`));
      } catch {
        // The next reader computes it again.
      }
    },
    async remember<T>(name: string, compute: () => Promise<T>) {
      const known = cache.get<T>(name);
      if (known) return known;
      const value = await compute();
      cache.set(name, value);
      try {
        if (folder) prune(folder);
      } catch {
        // Another process is pruning.
      }
      return value;
    },
  };
  return cache;
}
