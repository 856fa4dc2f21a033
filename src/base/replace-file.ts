// Writes files so that a reader, or a crash, sees either the old content or the new.
import { closeSync, fsyncSync, mkdirSync, openSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { errorCode } from './failure.js';

const WINDOWS = process.platform === 'win32';
const BUSY_WAIT_MS = 10_000;

/** Windows refuses to rename over, or to open, a file that another process is using at that moment. */
export function whileBusy<T>(step: () => T): T {
  for (const deadline = Date.now() + BUSY_WAIT_MS; ; ) {
    try {
      return step();
    } catch (error) {
      const busy = WINDOWS && ['EPERM', 'EACCES', 'EBUSY'].includes(errorCode(error) ?? '');
      if (!busy || Date.now() > deadline) throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1 + Math.random() * 4);
    }
  }
}

function withOpen(file: string, flags: string, mode: number | undefined, use: (descriptor: number) => void): void {
  const descriptor = openSync(file, flags, mode);
  try {
    use(descriptor);
    fsyncSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

/**
 * Replaces each file atomically, and syncs it. All are written before any is renamed, so a full disk changes none.
 * Under a lock, pass `locked`: the temporary name is then fixed, and a killed writer leaves no stray files.
 */
export function replaceFiles(
  files: string[],
  content: string | Uint8Array,
  options: { mode?: number; locked?: boolean } = {},
): void {
  const temporary = (file: string): string => `${file}${options.locked ? '' : `.${process.pid}`}.tmp`;
  const begun: string[] = [];
  try {
    for (const file of files) {
      mkdirSync(dirname(file), { recursive: true });
      withOpen(temporary(file), 'w', options.mode, (descriptor) => {
        begun.push(temporary(file));
        writeFileSync(descriptor, content);
      });
    }
    for (const file of files) whileBusy(() => renameSync(temporary(file), file));
  } catch (error) {
    for (const file of begun) rmSync(file, { force: true });
    throw error;
  }
  if (files[0] && !WINDOWS) withOpen(dirname(files[0]), 'r', undefined, () => {});
}
