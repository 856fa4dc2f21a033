// What one call of a client's hook leaves for a later one. Conversations belong to one machine, so this is not in the
// store. Each note is an empty file: making or removing one either succeeds or fails, for exactly one caller.
import { existsSync, mkdirSync, readdirSync, rmSync, unlinkSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { errorCode } from '../../core/answers/failure.js';
import type { Repository } from '../git/repository.js';

function succeeds(change: () => void, unless: string): boolean {
  try {
    change();
    return true;
  } catch (error) {
    if (errorCode(error) === unless) return false;
    throw error;
  }
}

export function notesOn({ commonDir }: Repository, subject: string) {
  const folder = path.join(commonDir, 'comunicate-conversations', subject);
  const fileOf = (name: string): string => path.join(folder, `-${encodeURIComponent(name).slice(0, 200)}`);
  const has = (name: string): boolean => existsSync(fileOf(name));
  return {
    has,
    /** Whether it is new. */
    add(name: string): boolean {
      mkdirSync(folder, { recursive: true });
      return succeeds(() => writeFileSync(fileOf(name), '', { flag: 'wx' }), 'EEXIST');
    },
    /** Whether it was there. */
    take: (name: string): boolean => has(name) && succeeds(() => unlinkSync(fileOf(name)), 'ENOENT'),
    keepOnly(names: string[]): void {
      const kept = new Set(names.map(fileOf));
      for (const name of existsSync(folder) ? readdirSync(folder) : [])
        if (!kept.has(path.join(folder, name))) rmSync(path.join(folder, name), { force: true });
    },
  };
}
