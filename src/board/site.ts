import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import type { Workspace } from '../app/workspace.js';
import { bearer, type Exchange, type Site, sendJson } from '../system/http.js';
import { packageFile } from '../system/program.js';
import { Feed } from './feed.js';
import { Passes } from './passes.js';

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
    const type = TYPES[path.extname(name)];
    if (!type) continue;
    const content = readFileSync(path.join(folder, name));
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
  const passOf = async (exchange: Exchange): Promise<string> => {
    const check = async (pass: string): Promise<true | undefined> => (await passes.checker())(pass) || undefined;
    return (await bearer(exchange, 'a pass for the board', check)).token;
  };
  return {
    routes: {
      ...pageRoutes(),
      '/board/pass': {
        async POST(exchange) {
          const { holder } = await bearer(exchange, 'the admin token or an unused link', (secret) =>
            passes.issue(secret),
          );
          sendJson(exchange.response, 200, { pass: holder });
        },
        async DELETE(exchange) {
          passes.revoke(await passOf(exchange));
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
