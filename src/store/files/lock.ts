import { fstatSync, ftruncateSync, mkdirSync } from 'node:fs';
import path from 'node:path';
import { undecided } from '../../core/answers/failure.js';
import { FileLock } from '../../system/file-lock.js';

const HELD_SECONDS = 20;
const BUSY_SECONDS = 120;
const LONGEST_NAP_MS = 40;

/** Each holder stamps the file, so a waiter can tell one that is stuck from many that take turns. */
async function waitFor(file: string, lock: FileLock): Promise<void> {
  const start = Date.now();
  let holder = { stamp: 0, since: start };
  for (let tries = 1; !lock.take(); tries++) {
    const now = Date.now();
    const stamp = fstatSync(lock.descriptor).mtimeMs;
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

/** Runs `work` under a lock on `file`. `work` is synchronous, so that a lock is never held across a wait. */
export async function withLock<T>(file: string, work: () => T): Promise<T> {
  mkdirSync(path.dirname(file), { recursive: true });
  const lock = new FileLock(file);
  try {
    await waitFor(file, lock);
    // Unlike setting the time, this needs neither the file's ownership nor room on the disk.
    ftruncateSync(lock.descriptor);
    return work();
  } finally {
    lock.close();
  }
}
