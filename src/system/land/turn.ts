// One `land` at a time in a clone, since they share a checkout.
import { closeSync, constants, mkdirSync, openSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { errorCode } from '../../core/answers/failure.js';
import type { Controls } from '../git/client.js';
import { homeOf, type Repository } from '../git/repository.js';

const NAP_MS = 200;

/** Waits for as long as it takes. The kernel frees the lock when its holder dies. */
export async function inTurn<Result>(
  repository: Repository,
  { signal, onProgress }: Controls,
  work: () => Promise<Result>,
): Promise<Result> {
  const { tryLock } = await import('fs-native-extensions');
  mkdirSync(homeOf(repository), { recursive: true });
  const descriptor = openSync(join(homeOf(repository), 'land.lock'), constants.O_RDWR | constants.O_CREAT);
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
    for (let naps = 0; !acquired(); naps++) {
      if (naps === 0) onProgress?.('waiting for another `land` in this clone');
      await sleep(NAP_MS, undefined, { signal });
    }
    return await work();
  } finally {
    closeSync(descriptor);
  }
}
