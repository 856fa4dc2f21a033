// For folders of files that may be deleted at any time, also by another process.
import { existsSync, readdirSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';

export function newestFirst(folder: string): string[] {
  return (existsSync(folder) ? readdirSync(folder) : [])
    .map((name) => join(folder, name))
    .map((file) => ({ file, time: statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0 }))
    .sort((a, b) => b.time - a.time)
    .map(({ file }) => file);
}

export function keepNewest(folder: string, count: number): void {
  for (const file of newestFirst(folder).slice(count)) rmSync(file, { force: true });
}
