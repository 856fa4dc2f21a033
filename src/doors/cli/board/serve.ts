// `serve`: joins the MCP endpoint and the board on one HTTP server.
import { once } from 'node:events';
import kleur from 'kleur';
import { type Failure, usage } from '../../../base/failure.js';
import { chooseColour } from '../../../base/terminal.js';
import { standingNotices } from '../../../gates/notices.js';
import { startedByAdmin } from '../../../team/bearer.js';
import { failureText } from '../../../team/wording.js';
import type { Workspace } from '../../../team/workspace.js';
import { listen } from '../../http.js';
import { hostnameOf, isLoopback, publicUrl } from '../../http-rules.js';
import { print, type Reply, stopSignal } from '../command.js';

export interface ServeOptions {
  host: string;
  port: number;
  url: string[];
  timeoutSeconds: number;
  json?: boolean;
}

const REPEAT_FAILURE_AFTER_MS = 60_000;

/** While a store is away, every request fails alike. */
function failureReporter({ shell }: Workspace): (failure: Failure) => void {
  let last = { message: '', at: 0 };
  return (failure) => {
    if (failure.message === last.message && Date.now() - last.at < REPEAT_FAILURE_AFTER_MS) return;
    last = { message: failure.message, at: Date.now() };
    console.error(failureText(failure, shell));
  };
}

function announcement(base: URL, local: URL, link: string | undefined): Reply {
  const mcp = new URL('mcp', base).href;
  const lines = [
    `MCP    ${kleur.cyan(mcp)}  (each agent sends its token as a bearer token)`,
    link
      ? `Board  ${kleur.cyan(link)}  (opens once, within an hour; after that use the admin token)`
      : `Board  ${kleur.cyan(base.href)}  (needs the admin token)`,
    `Listening on port ${local.port}. Ctrl-C ends this.`,
  ];
  return { json: { mcp, board: base.href, link: link ?? null, port: Number(local.port) }, text: lines.join('\n') };
}

export async function serve(workspace: Workspace, options: ServeOptions): Promise<void> {
  // This file is loaded on demand, with a copy of kleur of its own.
  chooseColour(process.env, process.stdout.isTTY && process.stderr.isTTY);
  // Node takes an empty host for every address, and an unset shell variable gives one.
  const host = options.host.trim().replace(/^\[(.*)\]$/, '$1');
  if (host === '') throw usage('`--host` is empty', 'give an address such as 127.0.0.1, or 0.0.0.0 for all');
  if (!workspace.origin) throw usage('comunicate is not set up here', 'set it up: `comunicate init`');
  const urls = options.url.map(publicUrl);
  const mayOpenBoard = await startedByAdmin(workspace);
  const { boardSite } = await import('../../board/site.js');
  const { mcpSite } = await import('../../mcp/http.js');
  const board = boardSite(workspace);
  const sites = [board, mcpSite(workspace, options.timeoutSeconds)];
  const stopped = once(stopSignal(), 'abort');
  const server = await listen({ host, port: options.port, urls, onFailure: failureReporter(workspace) }, sites);
  try {
    const base = urls[0] ?? server.url;
    const reply = announcement(base, server.url, mayOpenBoard ? await board.newLink(base) : undefined);
    const notices = await standingNotices(workspace);
    if (!isLoopback(hostnameOf(host)) && base.protocol !== 'https:') {
      notices.push('warning: tokens cross the network unencrypted; put TLS in front, and name it with `--url`');
    }
    print({ ...reply, notices }, options.json === true, workspace);
    await stopped;
  } finally {
    await server.close();
  }
}
