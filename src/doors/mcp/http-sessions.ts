// The sessions of `serve`: one MCP server each, tied to the token that opened it.
import { randomUUID } from 'node:crypto';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import { logIgnored } from '../../base/debug.js';
import { MINUTE } from '../../base/text.js';
import { forBearer, holderOf } from '../../team/bearer.js';
import { hashToken, tokenMatcher } from '../../team/identity-rules.js';
import type { Workspace } from '../../team/workspace.js';
import { createServer } from './server.js';

const SESSIONS_OF_A_HOLDER = 32;
const IDLE_MS = 24 * 60 * MINUTE;
const SWEEP_EVERY_MS = 2000;

export interface HttpSession {
  transport: StreamableHTTPServerTransport;
  token: string;
  holder: string;
  /** Requests and streams under way. */
  busy: number;
  usedAt: number;
}

export class HttpSessions {
  private readonly byId = new Map<string, HttpSession>();
  private sweeper?: NodeJS.Timeout;

  constructor(
    private readonly workspace: Workspace,
    private readonly timeoutSeconds: number,
  ) {}

  /** The session is kept once its transport has accepted `initialize`. */
  async open(token: string, holder: string): Promise<HttpSession> {
    const transport = new StreamableHTTPServerTransport({
      sessionIdGenerator: randomUUID,
      onsessioninitialized: (id) => this.keep(id, session),
    });
    const session: HttpSession = { transport, token, holder, busy: 0, usedAt: Date.now() };
    transport.onclose = () => void this.byId.delete(transport.sessionId ?? '');
    const { workspace, timeoutSeconds } = this;
    await createServer(forBearer(workspace, token), { remote: true, timeoutSeconds }).connect(transport);
    return session;
  }

  /** A session's id is no credential: to another token it does not exist. */
  find(id: string, token: string): HttpSession | undefined {
    const session = this.byId.get(id);
    return session && tokenMatcher(token)(hashToken(session.token)) ? session : undefined;
  }

  async close(): Promise<void> {
    clearTimeout(this.sweeper);
    await Promise.all([...this.byId.values()].map(({ transport }) => transport.close()));
  }

  /** Most clients never end a session, so a new one takes the place of its holder's least used. */
  private async keep(id: string, session: HttpSession): Promise<void> {
    const others = [...this.byId.values()].filter(({ holder }) => holder === session.holder);
    this.byId.set(id, session);
    this.sweepLater();
    others.sort((a, b) => Math.sign(a.busy) - Math.sign(b.busy) || a.usedAt - b.usedAt);
    if (others.length >= SESSIONS_OF_A_HOLDER) await others[0]?.transport.close();
  }

  private sweepLater(): void {
    this.sweeper ??= setTimeout(async () => {
      // While the store is away nothing is known of the tokens, and the sessions wait for it.
      await this.sweep().catch(logIgnored);
      this.sweeper = undefined;
      if (this.byId.size > 0) this.sweepLater();
    }, SWEEP_EVERY_MS).unref();
  }

  /** Each request is checked as it comes. This ends what a revoked token still has open. */
  private async sweep(): Promise<void> {
    const holders = new Map<string, string | undefined>();
    for (const { transport, token, busy, usedAt } of [...this.byId.values()]) {
      if (busy > 0 && !holders.has(token)) holders.set(token, await holderOf(this.workspace, token));
      if (busy > 0 ? !holders.get(token) : Date.now() - usedAt > IDLE_MS) await transport.close();
    }
  }
}
