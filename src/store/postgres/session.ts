// One connection, on which nothing waits for ever.
import type { Socket } from 'node:net';
import pg from 'pg';
import type { Address } from './address.js';
import { DatabaseFailure, explained, silence, troubleOf } from './failures.js';
import { parameter, parseStored } from './text.js';

const TICK_MS = 100;
const LOCK_WAIT_MS = 2000;
/** The database ends a transaction whose process has been paused this long, so that its locks come free. */
const PAUSE_MS = 10_000;
const LONG_WORK_MS = 300_000;

export interface Sql {
  /** With no values, `text` may hold several statements, and the rows are those of the last. */
  query<Row = Record<string, unknown>>(text: string, values?: unknown[]): Promise<Row[]>;
}

export interface TransactionOptions {
  /** It only reads, and sees one moment throughout. */
  snapshot?: boolean;
  /** It may take minutes, as a migration or an import does. */
  long?: boolean;
}

export class DatabaseSession implements Sql {
  private readonly client: pg.Client;
  private patienceMs: number;
  private failure?: DatabaseFailure;

  constructor(readonly address: Address) {
    this.client = new pg.Client(address.config);
    this.patienceMs = address.patienceMs;
    this.client.setTypeParser(pg.types.builtins.JSON, parseStored);
    this.client.on('error', (error) => this.fail(error));
  }

  get isSound(): boolean {
    return !this.failure;
  }

  private get socket(): Socket {
    return this.client.connection.stream as Socket;
  }

  private fail(error: unknown): DatabaseFailure {
    this.failure ??= explained(error, this.address);
    this.socket.destroy();
    return this.failure;
  }

  /** Silence is counted in ticks, not by the clock: time that this process spends blocked is not the database's. */
  private async awaited<T>(start: () => Promise<T>): Promise<T> {
    if (this.failure) throw this.failure;
    let [heard, quietMs] = [this.socket.bytesRead, 0];
    const watchdog = setInterval(() => {
      quietMs = this.socket.bytesRead === heard ? quietMs + TICK_MS : 0;
      heard = this.socket.bytesRead;
      if (quietMs >= this.patienceMs) this.fail(silence(this.address));
    }, TICK_MS);
    try {
      return await start();
    } catch (error) {
      const failure = this.failure ?? explained(error, this.address);
      throw failure.trouble === 'stale' ? this.fail(failure) : failure;
    } finally {
      clearInterval(watchdog);
    }
  }

  async connect(): Promise<void> {
    await this.awaited(() => this.client.connect()).catch((error) => Promise.reject(this.fail(error)));
    // Whoever waits for an answer has a timer running, so a connection at rest keeps no process alive.
    this.socket.unref();
  }

  async query<Row>(text: string, values?: unknown[]): Promise<Row[]> {
    const results = await this.awaited(() => this.client.query(text, values?.map(parameter)));
    return [results].flat().at(-1)?.rows ?? [];
  }

  /** Once this resolves, the change is on the database's disk, whatever its `synchronous_commit` says. */
  async transaction<T>(work: () => Promise<T>, { snapshot, long }: TransactionOptions = {}): Promise<T> {
    // The wait for a lock ends well within our patience, so that a busy database is not taken for a silent one.
    const lockWaitMs = Math.ceil(Math.min(LOCK_WAIT_MS, this.address.patienceMs / 2));
    try {
      await this.query(`
        begin isolation level ${snapshot ? 'repeatable read read only' : 'read committed'};
        set local lock_timeout = ${lockWaitMs};
        set local idle_in_transaction_session_timeout = ${long ? LONG_WORK_MS : PAUSE_MS};
        select set_config('synchronous_commit', 'on', true) where current_setting('synchronous_commit') = 'off'`);
      if (long) this.patienceMs = Math.max(this.patienceMs, LONG_WORK_MS);
      const result = await work();
      if (this.failure) throw this.failure;
      await this.query('commit').catch((error) => Promise.reject(snapshot ? error : inDoubt(error)));
      return result;
    } catch (error) {
      await this.query('rollback').catch((cause) => this.fail(cause));
      throw error;
    } finally {
      this.patienceMs = this.address.patienceMs;
    }
  }

  async listen(channel: string, heard: (payload: string) => void, ended: () => void): Promise<void> {
    this.client.on('notification', ({ payload }) => heard(payload ?? '')).on('end', ended);
    await this.query(`listen ${pg.escapeIdentifier(channel)}`);
  }

  /** It does not wait for the database's goodbye, which a silent one would never say. */
  end(): void {
    if (this.failure) return;
    void this.client.end();
    setTimeout(() => this.socket.destroy(), 1000).unref();
  }
}

/** A commit that got no answer may have happened, so it is never tried again. */
function inDoubt(error: DatabaseFailure): DatabaseFailure {
  const trouble = troubleOf(error);
  if (trouble !== 'stale' && trouble !== 'silent') return error;
  const help = 'the change may or may not have been made: look before you repeat it';
  return new DatabaseFailure(trouble === 'silent' ? trouble : 'final', error.message, help);
}
