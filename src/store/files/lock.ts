import { closeSync, mkdirSync, openSync } from 'node:fs';
import path from 'node:path';
import { errorCode, undecided } from '../../core/failure.js';

const WAIT_SECONDS = 20;

/**
 * Runs `work` under a kernel lock on `file`. The kernel frees it when its holder dies, and never takes it from one that
 * is only paused. `work` is synchronous, so that a lock is never held across a wait.
 */
export async function withLock<T>(file: string, work: () => T): Promise<T> {
  const { tryLock, unlock } = await import('fs-native-extensions');
  mkdirSync(path.dirname(file), { recursive: true });
  const descriptor = openSync(file, 'a+');
  const acquired = (): boolean => {
    try {
      return tryLock(descriptor);
    } catch (error) {
      // Windows reports a lock that is taken as an error.
      if (errorCode(error) === 'EBUSY') return false;
      throw error;
    }
  };
  try {
    const deadline = Date.now() + WAIT_SECONDS * 1000;
    while (!acquired()) {
      if (Date.now() > deadline) {
        throw undecided(
          `another process has held \`${file}\` for ${WAIT_SECONDS} seconds`,
          'try again; if it lasts, resume or end the comunicate process that is stopped',
        );
      }
      await new Promise((resolve) => setTimeout(resolve, 1 + Math.random() * 9));
    }
    try {
      return work();
    } finally {
      unlock(descriptor);
    }
  } finally {
    closeSync(descriptor);
  }
}
