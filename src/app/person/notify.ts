// Starts `notify.command` once for each new item on the person's list.
import { timestamp } from '../../core/answers/duration.js';
import { asFailure } from '../../core/answers/failure.js';
import type { Need } from '../../core/person/needs.js';
import type { Notified } from '../../core/person/records.js';
import { startNotifier } from '../../system/notifier.js';
import { audit } from '../audit.js';
import type { Workspace } from '../workspace.js';
import { listNeeds } from './needs.js';

/** The rest are started at the next look. */
const MOST_AT_ONCE = 10;

/** A mark made after `lookedAt` may be for an item that this look was too early to see. */
function compare(notified: Notified[], needs: Need[], lookedAt: number): { kept: Notified[]; fresh: Need[] } {
  const [known, waiting] = [new Set(notified.map(({ id }) => id)), new Set(needs.map(({ id }) => id))];
  return {
    kept: notified.filter(({ id, at }) => waiting.has(id) || Date.parse(at) >= lookedAt),
    fresh: needs.filter(({ id }) => !known.has(id)).slice(0, MOST_AT_ONCE),
  };
}

export async function notifyPerson(workspace: Workspace): Promise<void> {
  const { store, policy, repository } = workspace;
  const lookedAt = await store.now();
  // The reader is not the caller, and is at the root.
  const needs = await listNeeds({ ...workspace, shell: { program: workspace.shell.program, folder: '' } }, true);
  const { notified } = await store.needs.read();
  const seen = compare(notified, needs, lookedAt);
  if (!policy.notify || (seen.fresh.length === 0 && seen.kept.length === notified.length)) return;
  const fresh = await store.needs.update((state, now) => {
    const { kept, fresh } = compare(state.notified, needs, lookedAt);
    const marks = fresh.map(({ id }) => ({ id, at: timestamp(now) }));
    return { state: { ...state, notified: [...kept, ...marks] }, result: fresh };
  });
  for (const need of fresh) {
    await startNotifier(repository, policy.notify.command, need).catch((error) => {
      const subjects = [need.id, asFailure(error).message];
      return audit(workspace, { kind: 'person' }, { action: 'notify', subjects, outcome: 'failed' });
    });
  }
}
