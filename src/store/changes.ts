// Waiting for a change in the store.
import type { Store, Topic } from './store.js';

export interface Waiting {
  signal?: AbortSignal;
  /** When to stop, as `Date.now()` counts. */
  until?: number;
  /** The longest time between two yields, for what changes with no write. */
  everyMs: number;
}

/** Yields at once, and then whenever the topic may have changed. A change while the caller is busy is not missed. */
export async function* changesOf(
  store: Store,
  topic: Topic,
  { signal, until = Infinity, everyMs }: Waiting,
): AsyncGenerator<void> {
  let wake = (): void => {};
  const onChange = (): void => wake();
  const stop = await store.watch(topic, onChange);
  signal?.addEventListener('abort', onChange);
  try {
    while (!signal?.aborted) {
      const changed = new Promise<void>((resolve) => {
        wake = resolve;
      });
      yield;
      if (Date.now() >= until) return;
      const timer = setTimeout(onChange, Math.min(everyMs, until - Date.now()));
      await changed;
      clearTimeout(timer);
    }
  } finally {
    signal?.removeEventListener('abort', onChange);
    stop();
  }
}
