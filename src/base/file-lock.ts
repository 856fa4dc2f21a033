// A kernel lock on a file. The kernel frees it when its holder dies, and never takes it from one that is only paused.
import { closeSync, constants, mkdirSync, openSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname } from 'node:path';
import { errorCode } from './failure.js';

interface Native {
  tryLock(descriptor: number): boolean;
  unlock(descriptor: number): void;
}

let native: Native | undefined;

export class FileLock {
  readonly descriptor: number;
  private readonly native: Native;
  private held = false;

  /** Opens the file, or makes it. The native library is loaded only now, since most commits take no lock. */
  constructor(file: string) {
    native ??= createRequire(import.meta.url)('fs-native-extensions') as Native;
    this.native = native;
    this.descriptor = openSync(file, constants.O_RDWR | constants.O_CREAT);
  }

  /** Returns false while another process holds the lock. */
  take(): boolean {
    try {
      this.held = this.native.tryLock(this.descriptor);
    } catch (error) {
      // Windows reports a lock that is taken as an error.
      if (errorCode(error) !== 'EBUSY') throw error;
    }
    return this.held;
  }

  close(): void {
    try {
      if (this.held) this.native.unlock(this.descriptor);
    } finally {
      closeSync(this.descriptor);
    }
  }
}

/** Like `new FileLock`, but makes the file's folder too. The lock is not taken yet. */
export function openLock(file: string): FileLock {
  mkdirSync(dirname(file), { recursive: true });
  return new FileLock(file);
}
