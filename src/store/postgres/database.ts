// A project's pool of connections, and what is retried.
import { setTimeout as sleep } from 'node:timers/promises';
import { logIgnored } from '../../base/debug.js';
import { sha256 } from '../../base/hash.js';
import type { Address } from './address.js';
import { DatabaseFailure } from './failures.js';
import { checkProject, ONLY_OUR_VERSION } from './schema.js';
import {
  DatabaseSession,
  type Rows,
  type Sql,
  type Statement,
  type Transaction,
  type TransactionOptions,
} from './session.js';

const MOST_SESSIONS = 4;
const IDLE_MS = 30_000;
const BUSY_WAIT_MS = 20_000;
/** After a silence, calls fail at once for this long: a hook makes several, and must not wait for each to time out. */
const AWAY_MS = 2000;

export interface Database extends Sql {
  readonly project: string;
  /** Where the project's changes are announced. */
  readonly channel: string;
  /** Throws if the address is missing or invalid. */
  address(): Address;
  /** `work` may run more than once, and is committed at most once. */
  transaction<T>(work: (sql: Transaction) => Promise<T>, options?: TransactionOptions): Promise<T>;
  /** For reading that checks the schema's version and the project itself, which a new connection then need not. */
  checking<T>(work: (sql: Sql) => Promise<T>): Promise<T>;
  /** Resolves once `work` has sent its first batch, the only one that it may send on `sql`. A failure is ignored. */
  post(work: (sql: Sql) => Promise<unknown>): Promise<void>;
  /** Resolves once all that was posted has been answered. */
  posted(): Promise<unknown>;
}

/** What a new connection does first. `trust` does nothing, unless the work has failed once. */
type Preparation = typeof checkProject | 'trust';

/** A digest, since a channel's name holds only 63 bytes. */
export function channelOf(project: string): string {
  return `comunicate_${sha256(project).slice(0, 32)}`;
}

export class Connections implements Database {
  readonly channel: string;
  private readonly idle: { session: DatabaseSession; timer: NodeJS.Timeout }[] = [];
  private readonly waiting: (() => void)[] = [];
  private readonly unanswered = new Set<Promise<unknown>>();
  private inUse = 0;
  private away?: { error: unknown; until: number };
  private closed = false;

  constructor(
    readonly address: () => Address,
    readonly project: string,
  ) {
    this.channel = channelOf(project);
  }

  /** Only for statements that do no harm when run twice. */
  query<Row>(text: string, values?: unknown[]): Promise<Row[]> {
    return this.withSession((session) => session.query<Row>(text, values));
  }

  batch(statements: Statement[]): Promise<Rows[]> {
    return this.withSession((session) => session.batch(statements));
  }

  transaction<T>(work: (sql: Transaction) => Promise<T>, options?: TransactionOptions): Promise<T> {
    return this.withSession((session) =>
      session
        .transaction(() => work(session), { ...options, guard: ONLY_OUR_VERSION })
        .catch(async (error) => {
          // The schema check's division by zero, or a row whose project has gone. The check tells the cause.
          if (['22012', '23503'].includes(error?.state)) await checkProject(session, this.project);
          throw error;
        }),
    );
  }

  checking<T>(work: (sql: Sql) => Promise<T>): Promise<T> {
    return this.withSession(work, 'trust');
  }

  post(work: (sql: Sql) => Promise<unknown>): Promise<void> {
    return this.withSession(async (session) => {
      const answered: Promise<unknown> = work(session)
        .catch(logIgnored)
        .then(() => this.unanswered.delete(answered));
      this.unanswered.add(answered);
    }, 'trust');
  }

  posted(): Promise<unknown> {
    return Promise.all(this.unanswered);
  }

  /** `prepare` runs on a new connection in place of the check that the project is there. */
  async withSession<T>(work: (session: DatabaseSession) => Promise<T>, prepare?: Preparation): Promise<T> {
    if (this.inUse < MOST_SESSIONS) this.inUse++;
    else await new Promise<void>((resolve) => this.waiting.push(resolve));
    try {
      return await this.withRetries(work, prepare);
    } finally {
      const next = this.waiting.shift();
      if (next) next();
      else this.inUse--;
    }
  }

  private async withRetries<T>(work: (session: DatabaseSession) => Promise<T>, prepare?: Preparation): Promise<T> {
    const start = performance.now();
    for (let mayReconnect = true; ; ) {
      if (this.away && performance.now() < this.away.until) throw this.away.error;
      let session = typeof prepare === 'function' ? undefined : this.takeIdle();
      try {
        session ??= await this.connect(prepare === 'trust' && !mayReconnect ? checkProject : prepare);
        return await work(session);
      } catch (error) {
        const trouble = error instanceof DatabaseFailure ? error.trouble : undefined;
        if (trouble === 'silent') this.away = { error, until: performance.now() + AWAY_MS };
        if (trouble === 'silent' || trouble === 'stale') this.endIdle();
        const waitMs = session ? BUSY_WAIT_MS : this.address().timeoutMs;
        if (trouble === 'stale' && session && mayReconnect) {
          // The connection may still work, as under an older schema, but only a new one migrates.
          session.end();
          [session, mayReconnect] = [undefined, false];
        } else if (trouble !== 'busy' || performance.now() - start > waitMs) throw error;
      } finally {
        if (session) this.putBack(session);
      }
      await sleep(20 + Math.random() * 80);
    }
  }

  private async connect(prepare: Preparation = checkProject): Promise<DatabaseSession> {
    const session = new DatabaseSession(this.address());
    await session.connect();
    try {
      if (prepare !== 'trust') await prepare(session, this.project);
    } catch (error) {
      session.end();
      throw error;
    }
    return session;
  }

  private takeIdle(): DatabaseSession | undefined {
    const last = this.idle.pop();
    clearTimeout(last?.timer);
    return !last || last.session.isSound ? last?.session : this.takeIdle();
  }

  private putBack(session: DatabaseSession): void {
    if (this.closed || !session.isSound) session.end();
    // The oldest is first in the list, and its timer is the first to fire.
    else this.idle.push({ session, timer: setTimeout(() => this.idle.shift()?.session.end(), IDLE_MS).unref() });
  }

  private endIdle(): void {
    for (let session = this.takeIdle(); session; session = this.takeIdle()) session.end();
  }

  async close(): Promise<void> {
    await this.posted();
    this.closed = true;
    this.endIdle();
  }
}
