// A store taken as a whole, for export and import.

import type { Policy } from '../core/policy/policy.js';
import type { AuditEntry } from '../core/records/audit.js';
import type { Repository } from '../system/git/repository.js';
import { wholeFileStore } from './files/whole.js';
import { storeFolder } from './open.js';
import type { Store } from './store.js';

export type StoreData = Omit<Store, 'location' | 'watch' | 'create' | 'inspect' | 'close'>;

/** With what only an import needs. */
export interface WholeStore extends StoreData {
  clearMail(): Promise<void>;
  setLastSeen(agentId: string, at: string): Promise<void>;
  appendAudit(entries: AuditEntry[]): Promise<void>;
}

export type Access = 'read' | 'write';

/** In PostgreSQL `work` is one transaction, and may be started again. Files change one at a time. */
export async function withWholeStore<T>(
  repository: Repository,
  settings: Policy['store'],
  access: Access,
  work: (store: WholeStore) => Promise<T>,
): Promise<T> {
  if (settings.postgres && settings.project) {
    const { withWholeProject } = await import('./postgres/whole.js');
    return withWholeProject(repository.env, settings.project, access, work);
  }
  return work(wholeFileStore(storeFolder(repository, settings)));
}
