import { closeSync, constants, fstatSync, ftruncateSync, mkdirSync, openSync } from 'node:fs';
import path from 'node:path';
import { errorCode, undecided } from '../../core/answers/failure.js';

const HELD_SECONDS = 20;
const BUSY_SECONDS = 120;
const LONGEST_NAP_MS = 40;

/** Each holder stamps the file, so a waiter can tell one that is stuck from many that take turns. */
async function waitFor(file: string, descriptor: number, acquired: () => boolean): Promise<void> {
  const start = Date.now();
  let holder = { stamp: 0, since: start };
  for (let tries = 1; !acquired(); tries++) {
    const now = Date.now();
    const stamp = fstatSync(descriptor).mtimeMs;
    if (stamp !== holder.stamp) holder = { stamp, since: now };
    if (now - holder.since > HELD_SECONDS * 1000) {
      throw undecided(
        `another process has held \`${file}\` for ${HELD_SECONDS} seconds`,
        'try again; if it lasts, resume or end the comunicate process that is stopped',
      );
    }
    if (now - start > BUSY_SECONDS * 1000)
      throw undecided(`\`${file}\` has been busy for ${BUSY_SECONDS} seconds`, 'try again');
    // Waiters that ask too often take the processor from the holder.
    await new Promise((resolve) => setTimeout(resolve, 1 + Math.random() * Math.min(2 ** tries, LONGEST_NAP_MS)));
  }
}

/**
 * Runs `work` under a kernel lock on `file`. The kernel frees it when its holder dies, and never takes it from one that
 * is only paused. `work` is synchronous, so that a lock is never held across a wait.
 */
export async function withLock<T>(file: string, work: () => T): Promise<T> {
  const { tryLock, unlock } = await import('fs-native-extensions');
  mkdirSync(path.dirname(file), { recursive: true });
  const descriptor = openSync(file, constants.O_RDWR | constants.O_CREAT);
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
    await waitFor(file, descriptor, acquired);
    try {
      // Unlike setting the time, this needs neither the file's ownership nor room on the disk.
      ftruncateSync(descriptor);
      return work();
    } finally {
      unlock(descriptor);
    }
  } finally {
    closeSync(descriptor);
  }
}
