// Waiting for paths that others hold.
import { randomUUID } from 'node:crypto';
import { timestamp } from '../../core/answers/duration.js';
import { isWaiting, type Turn } from '../../core/claims/waits.js';
import { changesOf } from '../../store/changes.js';
import type { Workspace } from '../workspace.js';

/** A waiter that was killed holds up those behind it for this long at most. */
const LEASE_MS = 6000;
const RENEW_EVERY_MS = 2000;
/** A claim that expires wakes no watcher, so the waiter also checks on a timer. */
const LOOK_EVERY_MS = 500;

export interface TurnRequest extends Pick<Turn, 'agentId' | 'paths'> {
  seconds: number;
  signal?: AbortSignal;
}

/** Holds a place in the queue, and calls `attempt` at each change until that gives true or the time is up. */
export async function waitInTurn(
  { store }: Workspace,
  { agentId, paths, seconds, signal }: TurnRequest,
  attempt: () => Promise<boolean>,
): Promise<void> {
  const [id, until] = [randomUUID(), Date.now() + seconds * 1000];
  const hold = (keep: boolean): Promise<void> =>
    store.waits.update((state, now) => {
      const own = keep ? [{ id, agentId, paths, until: timestamp(now + LEASE_MS) }] : [];
      const others = state.turns.flatMap((turn) => (turn.id === id ? own : isWaiting(turn, now) ? turn : []));
      const turns = state.turns.some((turn) => turn.id === id) ? others : [...others, ...own];
      return { state: { ...state, turns }, result: undefined };
    });
  let renewedAt = 0;
  try {
    for await (const _ of changesOf(store, 'claims', { signal, until, everyMs: LOOK_EVERY_MS })) {
      if (Date.now() - renewedAt >= RENEW_EVERY_MS) {
        renewedAt = Date.now();
        await Promise.all([hold(true), store.presence.touch(agentId).catch(() => {})]);
      }
      if (await attempt()) return;
    }
  } finally {
    await hold(false).catch(() => {});
  }
}
