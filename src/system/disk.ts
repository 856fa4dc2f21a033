// Questions about a path to which every failure is a "no": `core.hooksPath` may be /dev/null, and a name too long.
import { type Stats, statSync } from 'node:fs';

function statsOf(file: string): Stats | undefined {
  try {
    return statSync(file, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

export function isFolder(file: string): boolean {
  return statsOf(file)?.isDirectory() ?? false;
}

export function isFile(file: string): boolean {
  return statsOf(file)?.isFile() ?? false;
}
