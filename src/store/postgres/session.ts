// A connection to the database, on which every wait has a timeout.
import pg, { type Client } from 'pg';
import { logIgnored } from '../../base/debug.js';
import { sha256 } from '../../base/hash.js';
import type { Address } from './address.js';
import { type DatabaseFailure, explained, inDoubt, silence } from './failures.js';
import { logIn, socketOf, withSilenceTimeout } from './login.js';

const LOCK_WAIT_MS = 2000;
/** The database ends a transaction whose process has been paused this long, so that its locks come free. */
const PAUSE_MS = 10_000;
const LONG_WORK_MS = 300_000;

/** For one transaction only, since a pooler may give the next to another client. */
const SETTINGS = `select set_config('lock_timeout', $1, true), set_config('idle_in_transaction_session_timeout', $2, true),
  case when current_setting('synchronous_commit') = 'off' then set_config('synchronous_commit', 'on', true) end`;

const SETTINGS_IF_DIRECT = `select set_config('plan_cache_mode', 'force_generic_plan', false),
  set_config('default_transaction_isolation', 'read committed', false) where pg_backend_pid() = $1::bigint`;

export type Statement = [text: string, values?: unknown[]];
export type Rows = Record<string, unknown>[];

export interface Sql {
  /** With no values, `text` may hold several statements, and the rows are those of the last. */
  query<Row = Record<string, unknown>>(text: string, values?: unknown[]): Promise<Row[]>;
  /** Returns the rows of each statement, in one round trip. Outside a transaction, each is committed by itself. */
  batch(statements: Statement[]): Promise<Rows[]>;
}

export interface Transaction extends Sql {
  /** The last statements, which share their round trip with the commit. */
  finish(statements: Statement[]): Promise<Rows[]>;
}

export interface TransactionOptions {
  /** The transaction only reads, and sees one moment throughout. */
  readOnly?: boolean;
  /** The transaction may take minutes, as a migration or an import does. */
  long?: boolean;
  /** An expression that is evaluated first, and fails the transaction if it raises an error. */
  guard?: string;
}

/** The wait for a lock ends well before our own timeout, so that a busy database is not taken for a silent one. */
export function lockWaitMs({ timeoutMs }: Address): number {
  return Math.ceil(Math.min(LOCK_WAIT_MS, timeoutMs / 2));
}

// PostgreSQL's text holds neither NUL nor half a surrogate pair, and agents send both. Each is stored as U+FDD0 and its
// four hex digits. That is a Unicode noncharacter, so all other text reads in the tables as it was written.
function escaped(value: unknown): unknown {
  if (typeof value !== 'string') return value;
  return value.replace(/[\0\ufdd0\p{Cs}]/gu, (unit) => `\ufdd0${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

function unescaped(value: unknown): unknown {
  if (typeof value !== 'string') return value;
  return value.replace(/\ufdd0([0-9a-f]{4})/g, (_, hex) => String.fromCharCode(Number.parseInt(hex, 16)));
}

/** A list or an object goes as JSON. */
function parameter(value: unknown): unknown {
  const isJson = typeof value === 'object' && value !== null && !(value instanceof Uint8Array);
  return isJson ? JSON.stringify(value, (_, part) => escaped(part)) : escaped(value);
}

/** Stored text comes back only as JSON, so that it all passes through here. */
function parseStored(json: string): unknown {
  return JSON.parse(json, json.includes('\ufdd0') ? (_, part) => unescaped(part) : undefined);
}

const statementName = (text: string): string => `comunicate_${sha256(text).slice(0, 24)}`;

export class DatabaseSession implements Transaction {
  private client!: Client;
  private failure?: DatabaseFailure;
  /** No pooler is in between, so statements can be prepared. */
  private isDirect = false;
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
    const timeoutMs = Math.max(this.address.timeoutMs, this.open?.long ? LONG_WORK_MS : 0);
    try {
      return await withSilenceTimeout(this.client, timeoutMs, start(), () => this.fail(silence(this.address)));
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
    this.query(SETTINGS_IF_DIRECT, [pid]).then(([found]) => {
      this.isDirect = found !== undefined;
    }, logIgnored);
  }

  async query<Row = Record<string, unknown>>(text: string, values?: unknown[]): Promise<Row[]> {
    return (await this.batch([[text, values]]))[0] as Row[];
  }

  private async send([text, values]: Statement): Promise<Rows> {
    const name = values && this.isDirect ? statementName(text) : undefined;
    const results = await this.client.query({ text, name, values: values?.map(parameter) });
    return [results].flat().at(-1)?.rows as Rows;
  }

  async batch(statements: Statement[]): Promise<Rows[]> {
    const opening = this.open?.opening.splice(0) ?? [];
    const rows = await this.awaited(() => {
      // The driver pipelines its queries, and the cork puts them in one packet.
      socketOf(this.client).cork();
      const answers = [...opening, ...statements].map((statement) => this.send(statement));
      socketOf(this.client).uncork();
      return Promise.all(answers);
    });
    return rows.slice(opening.length);
  }

  async finish(statements: Statement[]): Promise<Rows[]> {
    // After a pause the database may have ended the transaction. Finding that out must not leave a commit in doubt.
    const wasPaused = this.open?.opening.length === 0 && performance.now() - this.heardAt > PAUSE_MS / 2;
    const early = wasPaused ? await this.batch([...statements, ['select']]) : undefined;
    if (this.failure) throw this.failure;
    const rows = await this.batch([...(early ? [] : statements), ['commit']]).catch((error) =>
      Promise.reject(this.open?.readOnly ? error : inDoubt(error)),
    );
    this.open = undefined;
    return (early ?? rows).slice(0, statements.length);
  }

  /** Once this resolves, the change is on the database's disk, whatever its `synchronous_commit` says. */
  async transaction<T>(work: () => Promise<T>, options: TransactionOptions = {}): Promise<T> {
    const opening: Statement[] = [
      [options.readOnly ? 'begin isolation level repeatable read read only' : 'begin isolation level read committed'],
      [
        options.guard ? `${SETTINGS}, ${options.guard}` : SETTINGS,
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

  /** Does not wait for the database's goodbye, which a silent one would never say. */
  end(): void {
    if (this.failure || !this.client) return;
    void this.client.end();
    setTimeout(() => socketOf(this.client).destroy(), 1000).unref();
  }
}
