// MCP over Streamable HTTP. Every request shows a bearer token, which is the caller's only identity.
import type { IncomingMessage, ServerResponse } from 'node:http';
import { CancelledNotificationSchema, isJSONRPCRequest } from '@modelcontextprotocol/sdk/types.js';
import { settingValue } from '../../base/text.js';
import { holderOf, isAdminToken } from '../../team/bearer.js';
import type { Workspace } from '../../team/workspace.js';
import { bearer, type Exchange, HttpError, type Site } from '../http.js';
import { type HttpSession, HttpSessions } from './http-sessions.js';

const BODY_BYTES = 1024 * 1024;

async function readBody(request: IncomingMessage): Promise<unknown> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  try {
    for await (const chunk of request.iterator({ destroyOnReturn: false })) {
      bytes += chunk.length;
      if (bytes > BODY_BYTES) break;
      chunks.push(chunk);
    }
    if (bytes <= BODY_BYTES) return JSON.parse(Buffer.concat(chunks).toString());
  } catch {
    // The parser's own message quotes the body, which may hold a token.
    throw new HttpError(400, 'the body is not valid JSON');
  }
  // The rest is thrown away: a client that is cut off while it sends never sees the answer.
  request.resume();
  throw new HttpError(413, 'the body is over the limit: a request may hold 1 MiB');
}

/** An admin tool's argument is a token too, and a wrong one counts like any other. The tool itself refuses it. */
async function countAdminTokens({ attempt }: Exchange, workspace: Workspace, messages: unknown[]): Promise<void> {
  for (const { params } of messages.filter(isJSONRPCRequest)) {
    const given = (params?.arguments as { adminToken?: unknown } | null | undefined)?.adminToken;
    const token = typeof given === 'string' ? settingValue(given) : undefined;
    // Marked, so that an agent's token which is wrong here stays right as a bearer token.
    if (token) await attempt(`admin ${token}`, async () => (await isAdminToken(workspace, token)) || undefined);
  }
}

function track(session: HttpSession, response: ServerResponse, messages: unknown[]): void {
  const { transport } = session;
  session.busy++;
  response.on('close', () => {
    session.busy--;
    session.usedAt = Date.now();
    for (const message of messages) {
      // A cancelled call gets no reply, so nothing else would end its stream.
      const cancelled = CancelledNotificationSchema.safeParse(message).data?.params.requestId;
      if (cancelled !== undefined && response.statusCode === 202) transport.closeSSEStream(cancelled);
      // No reply can reach a client that has left, and a wait that went on would mark as read what nobody has seen.
      if (!response.writableFinished && isJSONRPCRequest(message)) {
        transport.onmessage?.({ jsonrpc: '2.0', method: 'notifications/cancelled', params: { requestId: message.id } });
      }
    }
  });
}

export function mcpSite(workspace: Workspace, timeoutSeconds: number): Site {
  const sessions = new HttpSessions(workspace, timeoutSeconds);

  async function handle(exchange: Exchange): Promise<void> {
    const { request, response } = exchange;
    const { token, holder } = await bearer(exchange, "an agent's token", (given) => holderOf(workspace, given));
    const body = request.method === 'POST' ? await readBody(request) : undefined;
    const messages = [body].flat();
    await countAdminTokens(exchange, workspace, messages);
    const id = request.headers['mcp-session-id'];
    const session = id === undefined ? await sessions.open(token, holder) : sessions.find(String(id), token);
    if (!session) throw new HttpError(404, 'there is no such session: send `initialize` again, without its id');
    if (response.destroyed) return;
    track(session, response, messages);
    await session.transport.handleRequest(request, response, body);
  }

  return { routes: { '/mcp': { POST: handle, GET: handle, DELETE: handle } }, close: () => sessions.close() };
}
