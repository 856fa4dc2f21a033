// One `land` at a time in a clone, since they share a checkout.
import { mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { FileLock } from '../file-lock.js';
import type { Controls } from '../git/client.js';
import type { Repository } from '../git/repository.js';
import { cloneState } from '../places.js';

const RETRY_MS = 200;

/** Waits for the lock with no timeout. */
export async function inTurn<Result>(
  repository: Repository,
  { signal, onProgress }: Controls,
  work: () => Promise<Result>,
): Promise<Result> {
  const file = cloneState(repository, 'land.lock');
  mkdirSync(dirname(file), { recursive: true });
  const lock = new FileLock(file);
  try {
    for (let tries = 0; !lock.take(); tries++) {
      if (tries === 0) onProgress?.('waiting for another `land` in this clone');
      await sleep(RETRY_MS, undefined, { signal });
    }
    return await work();
  } finally {
    lock.close();
  }
}
