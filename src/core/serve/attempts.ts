import { MINUTE } from '../answers/duration.js';
import { hashToken } from '../team/tokens.js';

const MOST_FAILURES = 10;
const WINDOW_MS = MINUTE;
const MOST_REMEMBERED = 10_000;

function putNewest<V>(map: Map<string, V>, key: string, value: V): void {
  map.delete(key);
  map.set(key, value);
  const [oldest] = map.keys();
  if (map.size > MOST_REMEMBERED && oldest !== undefined) map.delete(oldest);
}

/**
 * Bounds how many wrong tokens one address may try. A whole team shares an address on loopback or behind a proxy, so
 * a client that repeats one stale token counts once, and a token that has been right is never made to wait.
 */
export class Attempts {
  private readonly failures = new Map<string, { hash: string; at: number }[]>();
  private readonly proven = new Map<string, true>();

  private recent(address: string, now: number): { hash: string; at: number }[] {
    return (this.failures.get(address) ?? []).filter(({ at }) => at + WINDOW_MS > now);
  }

  /** The seconds until this address may learn whether this token is right. */
  wait(address: string, token: string, now: number): number {
    const recent = this.recent(address, now);
    const [oldest] = recent;
    if (!oldest || recent.length < MOST_FAILURES || this.proven.has(hashToken(token))) return 0;
    return Math.ceil((oldest.at + WINDOW_MS - now) / 1000);
  }

  record(address: string, token: string, wasRight: boolean, now: number): void {
    const hash = hashToken(token);
    if (wasRight) {
      putNewest(this.proven, hash, true);
      return;
    }
    this.proven.delete(hash);
    const others = this.recent(address, now).filter((failure) => failure.hash !== hash);
    putNewest(this.failures, address, [...others, { hash, at: now }]);
  }
}
