// Which requests the server accepts, and when a caller has failed too often.
import { usage } from '../base/failure.js';
import { MINUTE } from '../base/text.js';
import { hashToken } from '../team/identity-rules.js';

const MOST_FAILURES = 10;
const WINDOW_MS = MINUTE;
const MOST_REMEMBERED = 10_000;

interface Arrival {
  host?: string;
  origin?: string;
  /** The server's own address that the connection came in on. */
  localAddress?: string;
}

export function isLoopback(hostname: string): boolean {
  return /^(localhost|127(\.\d{1,3}){3}|\[::1\])$/.test(hostname);
}

/** An address as it stands in a URL. */
export function hostnameOf(address: string): string {
  const plain = address.replace(/^::ffff:(?=\d+\.)/, '').toLowerCase();
  return plain.includes(':') ? `[${plain}]` : plain;
}

/** An address that clients use, as typed after `--url`. The result ends in `/`. */
export function publicUrl(typed: string): URL {
  const url = URL.canParse(typed) ? new URL(typed) : undefined;
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password || url.search || url.hash) {
    throw usage('`--url` takes an address such as https://agents.example.com, with no password, `?` or `#`');
  }
  url.pathname = url.pathname.replace(/\/mcp\/?$/, '').replace(/\/?$/, '/');
  return url;
}

/**
 * Why the request must be turned away, if it must: a web page can point its own name at 127.0.0.1, and post to any
 * address. `listensOn` is the name or address given to `--host`.
 */
export function arrivalFault(arrival: Arrival, listensOn: string, urls: URL[]): string | undefined {
  const { host = '', origin, localAddress = '' } = arrival;
  const asked = /^[\w.:[\]-]+$/.test(host) && URL.canParse(`http://${host}`) ? new URL(`http://${host}`) : undefined;
  const names = [hostnameOf(listensOn), hostnameOf(localAddress), ...urls.map(({ hostname }) => hostname)];
  if (!asked || !(isLoopback(asked.hostname) || names.includes(asked.hostname))) {
    return 'this server does not answer to that Host; if the name is its own, start it with `--url <address>`';
  }
  if (origin !== undefined && origin !== asked.origin && !urls.some((url) => url.origin === origin)) {
    return 'this server takes no requests from that Origin; if the page is its own, start it with `--url <address>`';
  }
  return undefined;
}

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
