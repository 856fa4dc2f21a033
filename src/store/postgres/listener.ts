// LISTEN, on a connection of its own that comes back whenever it is lost.
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { logIgnored } from '../../base/debug.js';
import type { StopWatching, Topic } from '../store.js';
import type { Address } from './address.js';
import { channelOf, type Database } from './database.js';
import { DatabaseSession } from './session.js';

const RECONNECT_MS = 500;
/** A connection that the network dropped silently shows only when something is sent. */
const PING_MS = 10_000;
const NOTIFY_WAIT_MS = 2000;

/** Sends a notification from one connection to another, as a writer does to an agent that waits. */
export async function hearsNotifications(database: Database): Promise<boolean> {
  const [session, channel] = [new DatabaseSession(database.address()), channelOf(randomUUID())];
  let heard = false;
  try {
    await session.connect();
    const hear = (): void => {
      heard = true;
    };
    await session.listen(channel, hear, () => {});
    await database.query("select pg_notify($1, '')", [channel]);
    // The listener stays silent meanwhile: behind a pooler, a statement could get it the connection that listens.
    for (let waited = 0; !heard && waited < NOTIFY_WAIT_MS; waited += 10) await sleep(10);
    return heard;
  } finally {
    session.end();
  }
}

export class DatabaseListener {
  private readonly watchers = new Set<{ topic: Topic; listener: () => void }>();
  private session?: DatabaseSession;
  private connecting?: Promise<void>;
  private timer?: NodeJS.Timeout;
  private mayHaveMissed = false;

  constructor(
    private readonly address: () => Address,
    private readonly channel: string,
  ) {}

  /** Resolves even while the database is down, and calls `listener` once the database is back. */
  async watch(topic: Topic, listener: () => void): Promise<StopWatching> {
    const watcher = { topic, listener };
    this.watchers.add(watcher);
    this.timer?.ref();
    if (!this.session) await this.connect();
    return () => {
      this.watchers.delete(watcher);
      // The connection stays until the next ping, because an agent that waited for mail soon waits again.
      if (this.watchers.size === 0) this.timer?.unref();
    };
  }

  private tell(concerns: (topic: Topic) => boolean): void {
    for (const { topic, listener } of this.watchers) if (concerns(topic)) queueMicrotask(listener);
  }

  private later(delayMs: number): void {
    clearTimeout(this.timer);
    if (this.watchers.size === 0) this.close();
    else this.timer = setTimeout(() => void this.check(), delayMs);
  }

  private async check(): Promise<void> {
    const { session } = this;
    if (this.watchers.size === 0) this.close();
    else if (!session) await this.connect();
    else {
      this.later(PING_MS);
      await session.query('select').catch((error) => logIgnored(error) ?? this.lose(session));
    }
  }

  private lose(session: DatabaseSession): void {
    if (this.session !== session) return;
    session.end();
    this.session = undefined;
    this.mayHaveMissed = true;
    this.later(RECONNECT_MS);
  }

  private connect(): Promise<void> {
    this.connecting ??= this.listen().then((session) => {
      this.connecting = undefined;
      this.session = session;
      if (session && this.mayHaveMissed) this.tell(() => true);
      this.mayHaveMissed = !session;
      this.later(session ? PING_MS : RECONNECT_MS);
    });
    return this.connecting;
  }

  private async listen(): Promise<DatabaseSession | undefined> {
    const heard = (changed: string): void =>
      this.tell((topic) => topic === changed || (topic === 'mail' && changed.startsWith('inbox:')));
    let session: DatabaseSession | undefined;
    try {
      session = new DatabaseSession(this.address());
      await session.connect();
      await session.listen(this.channel, heard, this.lose.bind(this, session));
      return session;
    } catch (error) {
      // Whoever watches also reads, and is told the cause there.
      logIgnored(error);
      session?.end();
      return undefined;
    }
  }

  close(): void {
    clearTimeout(this.timer);
    this.watchers.clear();
    this.session?.end();
    this.session = undefined;
    this.mayHaveMissed = false;
  }
}
