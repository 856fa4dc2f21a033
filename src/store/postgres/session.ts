// One connection, on which nothing waits for ever.
import type { Client } from 'pg';
import type { Address } from './address.js';
import { type Prepared, type Rows, type Statement, sendBatch } from './batch.js';
import { pg } from './driver.js';
import { type DatabaseFailure, explained, inDoubt, silence } from './failures.js';
import { logIn, socketOf, unlessSilent } from './login.js';
import { IS_OUR_VERSION, ONLY_OUR_VERSION } from './migrations.js';
import { parameter, parseStored } from './text.js';

const LOCK_WAIT_MS = 2000;
/** The database ends a transaction whose process has been paused this long, so that its locks come free. */
const PAUSE_MS = 10_000;
const LONG_WORK_MS = 300_000;
/** What is sent before an answer is awaited, so that even a slow line shows signs of life. */
export const BYTES_IN_BATCH = 256 * 1024;

/** For one transaction only, since a pooler may give the next to another client. */
const SETTINGS = `select set_config('lock_timeout', $1, true), set_config('idle_in_transaction_session_timeout', $2, true),
  case when current_setting('synchronous_commit') = 'off' then set_config('synchronous_commit', 'on', true) end`;
const GUARDED_SETTINGS = `${SETTINGS}, ${ONLY_OUR_VERSION}`;

const SETTINGS_IF_DIRECT = `select set_config('plan_cache_mode', 'force_generic_plan', false),
  set_config('default_transaction_isolation', 'read committed', false) where pg_backend_pid() = $1::bigint`;

export interface Sql {
  /** With no values, `text` may hold several statements, and the rows are those of the last. */
  query<Row = Record<string, unknown>>(text: string, values?: unknown[]): Promise<Row[]>;
  /** One round trip. Gives the rows of each statement. */
  batch(statements: Statement[]): Promise<Rows[]>;
}

export interface Transaction extends Sql {
  /** Its last statements, which share their round trip with the commit. */
  finish(statements: Statement[]): Promise<Rows[]>;
}

export interface TransactionOptions {
  /** It only reads, and sees one moment throughout. */
  snapshot?: boolean;
  /** It may take minutes, as a migration or an import does. */
  long?: boolean;
  /** It fails at once under another version of the schema. */
  guarded?: boolean;
}

/** The wait for a lock ends well before our own timeout, so that a busy database is not taken for a silent one. */
export function lockWaitMs({ patienceMs }: Address): number {
  return Math.ceil(Math.min(LOCK_WAIT_MS, patienceMs / 2));
}

/**
 * The condition of a write that is one statement, and that a crash of the database may lose. It makes its own settings.
 * `lockWait` is the parameter that holds `lockWaitMs`.
 */
export function unsynced(lockWait: string): string {
  return `${IS_OUR_VERSION}
    and set_config('synchronous_commit', 'off', true) || set_config('lock_timeout', ${lockWait}, true) is not null`;
}

export class DatabaseSession implements Transaction {
  private client!: Client;
  private failure?: DatabaseFailure;
  private prepared?: Prepared;
  /** `opening` goes out with the transaction's first statement. */
  private open?: TransactionOptions & { opening: Statement[] };
  private heardAt = 0;

  constructor(readonly address: Address) {}

  get isSound(): boolean {
    return !this.failure;
  }

  private fail(error: unknown): DatabaseFailure {
    this.failure ??= explained(error, this.address);
    socketOf(this.client).destroy();
    return this.failure;
  }

  private async awaited<T>(start: () => Promise<T>): Promise<T> {
    if (this.failure) throw this.failure;
    const patienceMs = Math.max(this.address.patienceMs, this.open?.long ? LONG_WORK_MS : 0);
    try {
      return await unlessSilent(this.client, patienceMs, start(), () => this.fail(silence(this.address)));
    } catch (error) {
      const failure = this.failure ?? explained(error, this.address);
      throw failure.trouble === 'stale' ? this.fail(failure) : failure;
    } finally {
      this.heardAt = performance.now();
    }
  }

  async connect(): Promise<void> {
    this.client = await logIn(this.address);
    this.client.setTypeParser(pg.types.builtins.JSON, parseStored);
    this.client.on('error', (error) => this.fail(error));
    // Whoever waits for an answer has a timer running, so a connection at rest keeps no process alive.
    socketOf(this.client).unref();
    // A pooler makes up the process id that it gives at login. Behind one, a prepared statement may be gone next time.
    const pid = Reflect.get(this.client, 'processID');
    this.query(SETTINGS_IF_DIRECT, [pid]).then(
      ([found]) => {
        if (found) this.prepared = new Map();
      },
      () => {},
    );
  }

  async query<Row = Record<string, unknown>>(text: string, values?: unknown[]): Promise<Row[]> {
    if (values) return (await this.batch([[text, values]]))[0] as Row[];
    if (this.open?.opening.length) await this.batch([]);
    return [await this.awaited(() => this.client.query(text))].flat().at(-1)?.rows as Row[];
  }

  async batch(statements: Statement[]): Promise<Rows[]> {
    const opening = this.open?.opening.splice(0) ?? [];
    const all = [...opening, ...statements].map(([text, values]): Statement => [text, values?.map(parameter)]);
    return (await this.awaited(() => sendBatch(this.client, all, this.prepared))).slice(opening.length);
  }

  async finish(statements: Statement[]): Promise<Rows[]> {
    // After a pause the database may have ended the transaction. Finding that out must not leave a commit in doubt.
    const wasPaused = this.open?.opening.length === 0 && performance.now() - this.heardAt > PAUSE_MS / 2;
    const early = wasPaused ? await this.batch([...statements, ['select']]) : undefined;
    if (this.failure) throw this.failure;
    // One batch is a transaction by itself, and on a direct connection it has the isolation that `begin` would ask for.
    const isWhole = this.prepared && this.open?.opening.length && !this.open.snapshot;
    if (isWhole) this.open?.opening.shift();
    const rows = await this.batch(isWhole ? statements : [...(early ? [] : statements), ['commit']]).catch((error) =>
      Promise.reject(this.open?.snapshot ? error : inDoubt(error)),
    );
    this.open = undefined;
    return (early ?? rows).slice(0, statements.length);
  }

  /** Once this resolves, the change is on the database's disk, whatever its `synchronous_commit` says. */
  async transaction<T>(work: () => Promise<T>, options: TransactionOptions = {}): Promise<T> {
    const opening: Statement[] = [
      [options.snapshot ? 'begin isolation level repeatable read read only' : 'begin isolation level read committed'],
      [
        options.guarded ? GUARDED_SETTINGS : SETTINGS,
        [lockWaitMs(this.address), options.long ? LONG_WORK_MS : PAUSE_MS],
      ],
    ];
    this.open = { ...options, opening };
    try {
      const result = await work();
      if (this.open && opening.length === 0) await this.finish([]);
      return result;
    } catch (error) {
      if (this.open && opening.length === 0) await this.query('rollback').catch((cause) => this.fail(cause));
      throw error;
    } finally {
      this.open = undefined;
    }
  }

  async listen(channel: string, heard: (payload: string) => void, ended: () => void): Promise<void> {
    this.client.on('notification', ({ payload }) => heard(payload ?? '')).on('end', ended);
    await this.query(`listen ${pg.escapeIdentifier(channel)}`);
  }

  /** It does not wait for the database's goodbye, which a silent one would never say. */
  end(): void {
    if (this.failure || !this.client) return;
    void this.client.end();
    setTimeout(() => socketOf(this.client).destroy(), 1000).unref();
  }
}
