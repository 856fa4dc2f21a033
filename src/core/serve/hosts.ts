// Which requests are meant for this server. A web page can point its own name at 127.0.0.1, and post to any address.
import { usage } from '../answers/failure.js';

export interface Arrival {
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

/** An address that clients use, as typed after `--url`. It comes back ending in `/`. */
export function publicUrl(typed: string): URL {
  const url = URL.canParse(typed) ? new URL(typed) : undefined;
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password || url.search || url.hash) {
    throw usage('`--url` takes an address such as https://agents.example.com, with no password, `?` or `#`');
  }
  url.pathname = url.pathname.replace(/\/mcp\/?$/, '').replace(/\/?$/, '/');
  return url;
}

/** Why the request must be turned away, if it must. `listensOn` is the name or address given to `--host`. */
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
