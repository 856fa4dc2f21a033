// Small questions to the disk, about paths that may not exist.
import { existsSync, lstatSync, readdirSync, readFileSync, type Stats, statSync } from 'node:fs';
import path from 'node:path';

/** Every failure means that nothing is there: `core.hooksPath` may be /dev/null, and a name may be too long. */
function statsOf(file: string): Stats | undefined {
  try {
    return statSync(file, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

/** The stats of a link itself, and not of its target. */
export function ownStatsOf(file: string): Stats | undefined {
  try {
    return lstatSync(file, { throwIfNoEntry: false });
  } catch {
    // A name that is too long, or lies under a file, cannot exist.
    return undefined;
  }
}

export function isFolder(file: string): boolean {
  return statsOf(file)?.isDirectory() ?? false;
}

export function isFile(file: string): boolean {
  return statsOf(file)?.isFile() ?? false;
}

/** The full path of each entry. A missing folder has none. */
export function filesIn(folder: string): string[] {
  return existsSync(folder) ? readdirSync(folder).map((name) => path.join(folder, name)) : [];
}

export function textIfPresent(file: string): string | undefined {
  return existsSync(file) ? readFileSync(file, 'utf8') : undefined;
}
