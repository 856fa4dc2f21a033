import path from 'node:path';
import type { Policy } from '../core/policy/policy.js';
import { homeOf, type Repository } from '../system/git/repository.js';
import { keepTidy } from './archive.js';
import { openFileStore } from './files/index.js';
import type { Store } from './store.js';
import { withUpgrade } from './upgrade.js';

export function storeFolder(repository: Repository, settings: Policy['store']): string {
  return settings.dir ? path.resolve(repository.mainRoot, settings.dir) : homeOf(repository);
}

/** `expected` says that the store has been made before, so that its absence is damage. */
export async function openStore(repository: Repository, settings: Policy['store'], expected: boolean): Promise<Store> {
  if (settings.postgres && settings.project) {
    const { openPostgresStore } = await import('./postgres/index.js');
    const store = openPostgresStore(repository.env, settings.project);
    store.beginCall();
    return keepTidy(withUpgrade(store));
  }
  return keepTidy(withUpgrade(openFileStore(storeFolder(repository, settings), expected)));
}
