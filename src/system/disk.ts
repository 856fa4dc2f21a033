// Questions about a path to which every failure is a "no": `core.hooksPath` may be /dev/null, and a name too long.
import { lstatSync, type Stats, statSync } from 'node:fs';

function statsOf(file: string): Stats | undefined {
  try {
    return statSync(file, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

/** Of a link itself, and not of what it leads to. */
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
