// The store's clock, which decides expiry. The browser's may differ from it.
import { useEffect, useState } from 'preact/hooks';

let ahead = 0;
const listeners = new Set<() => void>();
setInterval(() => {
  for (const listener of listeners) listener();
}, 1000);

export function setClock(storeNow: string): void {
  ahead = Date.parse(storeNow) - Date.now();
}

/** What `words` makes of the time now. The caller is drawn again when that changes. */
export function useClock(words: (now: number) => string): { text: string; now: number } {
  const [, setText] = useState('');
  useEffect(() => {
    const tick = (): void => setText(words(Date.now() + ahead));
    listeners.add(tick);
    return () => void listeners.delete(tick);
  });
  const now = Date.now() + ahead;
  return { text: words(now), now };
}
