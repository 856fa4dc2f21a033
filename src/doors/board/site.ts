// The board's routes: the page's files, signing in, the feed and the calls.
import { readdirSync, readFileSync } from 'node:fs';
import { extname, join } from 'node:path';
import { packageFile } from '../../git/program.js';
import { forPage } from '../../person/board/sources.js';
import type { Workspace } from '../../team/workspace.js';
import { bearer, type Exchange, HttpError, type Site, sendJson } from '../http.js';
import { ACTIONS, answer, type Call, explained, LOOKUPS } from './calls.js';
import { Feed } from './feed.js';
import { type PassEnd, Passes } from './passes.js';

const TYPES: Record<string, string> = {
  '.html': 'text/html',
  '.css': 'text/css',
  '.js': 'text/javascript',
  '.svg': 'image/svg+xml',
};

/** Nothing from outside, nothing inline, and no way for a script to turn text into markup. */
const CONTENT_POLICY = [
  "default-src 'none'",
  ...['script', 'style', 'img', 'connect'].map((kind) => `${kind}-src 'self'`),
  ...['base-uri', 'form-action', 'frame-ancestors', 'trusted-types'].map((directive) => `${directive} 'none'`),
  "require-trusted-types-for 'script'",
].join('; ');

/** The page's files hold no data, so anyone may have them. */
function pageRoutes(): Site['routes'] {
  const folder = packageFile('dist', 'board');
  const routes: Site['routes'] = {};
  for (const name of readdirSync(folder)) {
    const type = TYPES[extname(name)];
    if (!type) continue;
    const content = readFileSync(join(folder, name));
    const headers = { 'Content-Type': `${type}; charset=utf-8`, 'Content-Security-Policy': CONTENT_POLICY };
    const send = ({ response }: Exchange): void => void response.writeHead(200, headers).end(content);
    routes[name === 'index.html' ? '/' : `/board/${name}`] = { GET: send, HEAD: send };
  }
  return routes;
}

/** `newLink` gives the board's address under `base`, with a code that opens it once. */
export function boardSite(workspace: Workspace): Site & { newLink(base: URL): Promise<string> } {
  const passes = new Passes(workspace);
  const feed = new Feed(workspace, passes);
  /** Why the store cannot be read is told only to a caller who was let in before. */
  const failFor = (secret: string) => (error: unknown) => {
    throw passes.knows(secret) ? explained(error, workspace) : error;
  };
  const passOf = async (exchange: Exchange): Promise<string> => {
    let ended: PassEnd | undefined;
    const check = async (pass: string): Promise<true | undefined> => {
      ended = (await passes.checker().catch(failFor(pass)))(pass);
      return !ended || undefined;
    };
    try {
      return (await bearer(exchange, 'a pass for the board', check)).token;
    } catch (error) {
      throw error instanceof HttpError && ended
        ? new HttpError(error.status, error.message, error.headers, { ended })
        : error;
    }
  };
  const callRoutes = (kind: 'look' | 'do', calls: Record<string, Call>): Site['routes'] => {
    const route = (call: Call) => async (exchange: Exchange) => {
      await passOf(exchange);
      await answer(exchange, workspace, (input) => call(input as never, forPage(workspace), feed.sources));
    };
    return Object.fromEntries(
      Object.entries(calls).map(([name, call]) => [`/board/${kind}/${name}`, { POST: route(call) }]),
    );
  };
  return {
    routes: {
      ...pageRoutes(),
      ...callRoutes('look', LOOKUPS),
      ...callRoutes('do', ACTIONS),
      '/board/pass': {
        async POST(exchange) {
          const { holder } = await bearer(exchange, 'the admin token or an unused link', (secret) =>
            passes.issue(secret).catch(failFor(secret)),
          );
          sendJson(exchange.response, 200, { pass: holder });
        },
        // Signing out does not read the store, so it works while the store is down.
        async DELETE(exchange) {
          const { token } = await bearer(
            exchange,
            'a pass for the board',
            async (pass) => passes.revoke(pass) || undefined,
          );
          feed.end(token);
          exchange.response.writeHead(204).end();
        },
      },
      '/board/feed': { GET: async (exchange) => feed.add(await passOf(exchange), exchange.response) },
    },
    // A browser sends no fragment, so neither a proxy's log nor a chat's preview gets the code.
    newLink: async (base) => `${base.href}#code=${await passes.newCode()}`,
    close: () => feed.close(),
  };
}
