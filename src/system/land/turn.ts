// One `land` at a time in a clone, since they share a checkout.
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { FileLock } from '../file-lock.js';
import type { Controls } from '../git/client.js';
import { homeOf, type Repository } from '../git/repository.js';

const NAP_MS = 200;

/** Waits for as long as it takes. */
export async function inTurn<Result>(
  repository: Repository,
  { signal, onProgress }: Controls,
  work: () => Promise<Result>,
): Promise<Result> {
  mkdirSync(homeOf(repository), { recursive: true });
  const lock = new FileLock(join(homeOf(repository), 'land.lock'));
  try {
    for (let naps = 0; !lock.take(); naps++) {
      if (naps === 0) onProgress?.('waiting for another `land` in this clone');
      await sleep(NAP_MS, undefined, { signal });
    }
    return await work();
  } finally {
    lock.close();
  }
}
