// The HTTP server that the MCP endpoint and the board share: it turns away what is not meant for it, and routes the rest.
import { once } from 'node:events';
import { createServer, type IncomingMessage, type OutgoingHttpHeaders, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { asFailure, errorCode, type Failure, undecided, usage } from '../base/failure.js';
import { settingValue } from '../base/text.js';
import { Attempts, arrivalFault, hostnameOf } from './http-rules.js';

const REQUEST_TIMEOUT_MS = 30_000;
const MOST_CONNECTIONS = 4096;
const ALWAYS = { 'Cache-Control': 'no-store', 'X-Content-Type-Options': 'nosniff', 'Referrer-Policy': 'no-referrer' };

/** Ends a request with this status. */
export class HttpError extends Error {
  constructor(
    readonly status: number,
    message: string,
    readonly headers: OutgoingHttpHeaders = {},
    /** More for the caller to read, beside the message. */
    readonly data?: object,
  ) {
    super(message);
  }
}

export interface Exchange {
  request: IncomingMessage;
  response: ServerResponse;
  /** What `check` makes of a secret that the caller gave. `undefined` means wrong, and counts against the caller. */
  attempt<T>(secret: string, check: (secret: string) => Promise<T | undefined>): Promise<T | undefined>;
}

type Handler = (exchange: Exchange) => Promise<void> | void;

/** What a door adds to the server. */
export interface Site {
  /** By path, then by method. */
  routes: Record<string, Record<string, Handler>>;
  close(): Promise<void>;
}

interface HttpListener {
  host: string;
  port: number;
  urls: URL[];
  /** Something that is no fault of the caller, who is told less. */
  onFailure(failure: Failure): void;
}

export function sendJson(response: ServerResponse, status: number, body: unknown, headers?: OutgoingHttpHeaders): void {
  response.writeHead(status, { 'Content-Type': 'application/json', ...headers }).end(JSON.stringify(body));
}

/** The bearer token, and what `check` makes of it. `needed` says what to send, such as "an agent's token". */
export async function bearer<T>(
  { request, attempt }: Exchange,
  needed: string,
  check: (token: string) => Promise<T | undefined>,
): Promise<{ token: string; holder: T }> {
  const token = /^Bearer +(\S+)$/i.exec(request.headers.authorization ?? '')?.[1];
  if (!token || !settingValue(token)) {
    const cause = token ? 'the client did not fill in the variable in its header; ' : '';
    throw new HttpError(401, `${cause}send ${needed} as \`Authorization: Bearer …\``, { 'WWW-Authenticate': 'Bearer' });
  }
  const holder = await attempt(token, check);
  if (holder !== undefined) return { token, holder };
  throw new HttpError(401, `the bearer token is not ${needed} [invalid-token]`, {
    'WWW-Authenticate': 'Bearer error="invalid_token"',
  });
}

function attemptFrom(address: string, attempts: Attempts): Exchange['attempt'] {
  const admit = (secret: string): void => {
    const wait = attempts.wait(address, secret, Date.now());
    if (wait > 0) throw new HttpError(429, `too many wrong tokens: wait ${wait} s`, { 'Retry-After': wait });
  };
  return async (secret, check) => {
    admit(secret);
    const found = await check(secret);
    // Again, so that many tries at once learn no more than many in turn.
    admit(secret);
    attempts.record(address, secret, found !== undefined, Date.now());
    return found;
  };
}

function listenFailure(error: unknown, { host, port }: HttpListener): Failure {
  const code = errorCode(error) ?? '';
  if (code === 'EADDRINUSE') return undecided(`port ${port} is in use`, 'choose another: `comunicate serve --port 0`');
  const failure = ['EADDRNOTAVAIL', 'ENOTFOUND'].includes(code) ? usage : undecided;
  return failure(`cannot listen on \`${host}\`, port ${port}: ${asFailure(error).message}`);
}

/** `url` is where this machine reaches the server. */
export async function listen(listener: HttpListener, sites: Site[]): Promise<{ url: URL; close(): Promise<void> }> {
  const { host, port, urls, onFailure } = listener;
  const routes = new Map(sites.flatMap((site) => Object.entries(site.routes)));
  const attempts = new Attempts();

  const route = async (request: IncomingMessage, response: ServerResponse): Promise<void> => {
    const { headers, socket, method = '', url = '' } = request;
    const { localAddress, remoteAddress = '' } = socket;
    const fault = arrivalFault({ host: headers.host, origin: headers.origin, localAddress }, host, urls);
    if (fault) throw new HttpError(403, fault);
    const methods = routes.get(url.replace(/\?.*/, ''));
    if (!methods) throw new HttpError(404, 'there is nothing here: MCP is at /mcp, and the board at /');
    const handle = methods[method];
    if (!handle) throw new HttpError(405, `${method} is not allowed here`, { Allow: Object.keys(methods).join(', ') });
    await handle({ request, response, attempt: attemptFrom(remoteAddress, attempts) });
  };
  const server = createServer({ requestTimeout: REQUEST_TIMEOUT_MS, keepAlive: true }, (request, response) => {
    for (const [name, value] of Object.entries(ALWAYS)) response.setHeader(name, value);
    route(request, response).catch((error) => {
      if (!(error instanceof HttpError)) onFailure(asFailure(error));
      const { status, message, headers, data } =
        error instanceof HttpError ? error : new HttpError(503, "could not decide; the server's own output says why");
      // JSON-RPC's form, which MCP clients show and the page can read too.
      if (response.headersSent) response.destroy();
      else sendJson(response, status, { jsonrpc: '2.0', id: null, error: { code: -32000, message, data } }, headers);
    });
  });
  server.maxConnections = MOST_CONNECTIONS;
  await once(server.listen(port, host), 'listening').catch((error) => {
    throw listenFailure(error, listener);
  });
  server.on('error', (error) => onFailure(asFailure(error)));

  const bound = server.address() as AddressInfo;
  const reachable = ['0.0.0.0', '::'].includes(bound.address) ? '127.0.0.1' : hostnameOf(bound.address);
  return {
    url: new URL(`http://${reachable}:${bound.port}/`),
    async close() {
      const closed = once(server.close(), 'close');
      await Promise.all(sites.map((site) => site.close()));
      server.closeAllConnections();
      await closed;
    },
  };
}
