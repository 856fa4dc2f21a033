// Maps records to rows. A field is the column of the same name in snake case, and an absent one is null. Fields with no
// column are JSON in the column `fields`, and a list with no table is rows of `records`. So a new collection or field
// needs no migration, which a user who may only read and write rows could not run.
import { randomUUID } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import { timestamp } from '../../base/text.js';
import type { CollectionSpec, List } from '../../records/catalogue.js';
import type { AnyState } from '../store.js';
import { MIGRATIONS } from './schema.js';
import type { Rows, Sql, Statement, Transaction } from './session.js';

type StoredRow = Record<string, unknown>;

/** A statement stays about this small, so that even on a slow line the database's answers show that it is alive. */
const STATEMENT_BYTES = 256 * 1024;
/** Up to here, sending data that nobody reads costs less than a round trip for data that somebody does. */
const SMALL_BYTES = 32 * 1024;
const SMALL_ROWS = 512;
/** Holds when the collection `$2` of the project `$1` has the stamp `$3`. */
const IS_STAMPED = 'exists (select from comunicate.collections where (project, name, stamp) = ($1, $2, $3))';
const NO_FIELD = ['project', 'collection', 'list', 'position', 'section', 'archived', 'fields', 'primary', 'foreign'];
/** The single values of a collection are columns of `projects`. */
const PROJECT_COLUMNS: Record<string, string> = { adminTokenHash: 'admin_token_hash', sequence: 'claim_sequence' };

interface Placed {
  item: object;
  position: number;
}

/** A statement that writes to a collection, and its `$4`. */
type Write = [text: string, value: unknown];

/** A collection as it was at one stamp. */
export interface Stamped {
  stamp: string;
  state: AnyState;
  placed: Placed[][];
}

/** A list is null if it was too large to send. */
export type Parts = [values: unknown[], lists: (StoredRow[] | null)[]];

export class Table<Item extends object> {
  readonly name: string;
  private readonly columns: { field: string; column: string; isTime: boolean }[];

  /** The columns are read from the statements that made and altered the table, so that they are written down only there. */
  constructor(name: string) {
    this.name = `comunicate.${name}`;
    const statements = MIGRATIONS.join().matchAll(new RegExp(`(?:create|alter) table ${this.name}\\s([^;]*);`, 'g'));
    const body = Array.from(statements, ([, columns]) => columns).join('\n');
    this.columns = Array.from(body.matchAll(/^ +(?:add )?"?(\w+)"? (\w+)/gm), ([, column = '', type]) => ({
      field: column.replace(/_(.)/g, (_, letter) => letter.toUpperCase()),
      column,
      isTime: type === 'timestamptz',
    })).filter(({ column }) => !NO_FIELD.includes(column));
  }

  rowOf(project: string, item: Item): StoredRow {
    return {
      project,
      ...Object.fromEntries(this.columns.map(({ field, column }) => [column, Reflect.get(item, field)])),
    };
  }

  /** The fields that have no column, if there are any. */
  otherFields(item: Item): object | undefined {
    const rest = Object.entries(item).filter(([name]) => !this.columns.some(({ field }) => field === name));
    return rest.length > 0 ? Object.fromEntries(rest) : undefined;
  }

  itemOf(row: StoredRow): Item {
    const item: StoredRow = {};
    for (const { field, column, isTime } of this.columns) {
      const value = row[column];
      if (value !== null) item[field] = isTime ? timestamp(Date.parse(value as string)) : value;
    }
    return Object.assign(item, row.fields) as Item;
  }

  /** Inserts the list in `parameter`, whose rows have the same columns as `sample`. */
  insertion(sample: StoredRow, parameter: string): string {
    const columns = Object.keys(sample)
      .map((column) => `"${column}"`)
      .join(', ');
    return `insert into ${this.name} (${columns}) select ${columns} from json_populate_recordset(null::${this.name}, ${parameter})`;
  }

  /** The rows for one statement at a time. `more` gives the columns that are no field. */
  *batches(project: string, items: Item[], more?: (item: Item, at: number) => StoredRow): Generator<StoredRow[]> {
    const rows = items.map((item, at) => ({ ...this.rowOf(project, item), ...more?.(item, at) }));
    let [first, bytes] = [0, 0];
    for (const [at, row] of rows.entries()) {
      bytes += JSON.stringify(row).length;
      if (bytes < STATEMENT_BYTES && at < rows.length - 1) continue;
      yield rows.slice(first, at + 1);
      [first, bytes] = [at + 1, 0];
    }
  }

  async insert(sql: Sql, project: string, items: Item[]): Promise<void> {
    for (const rows of this.batches(project, items)) await sql.query(this.insertion(rows[0] ?? {}, '$1'), [rows]);
  }

  /** `clauses` start at `where`, and call the table `t`. */
  selection(clauses: string, values: unknown[], limit = Infinity): Statement {
    const text = `select to_json(t) as row from ${this.name} t ${clauses} limit $${values.length + 1}`;
    return [text, [...values, limit < Infinity ? Math.max(0, limit) : null]];
  }

  /** What a `selection` found. */
  itemsOf(found: Rows = []): Item[] {
    return found.map(({ row }) => this.itemOf(row as StoredRow));
  }

  async select(sql: Sql, clauses: string, values: unknown[], limit = Infinity): Promise<Item[]> {
    return this.itemsOf(await sql.query(...this.selection(clauses, values, limit)));
  }

  /** Returns the first `limit` rows that `keep` accepts, for a test that SQL cannot make. Ends the transaction. */
  async scan(
    sql: Transaction,
    clauses: string,
    values: unknown[],
    limit: number,
    keep: (item: Item) => boolean,
  ): Promise<Item[]> {
    const kept: Item[] = [];
    const [text, all] = this.selection(clauses, values);
    const opening: Statement[] = [[`declare scan no scroll cursor for ${text}`, all]];
    for (let size = 100; ; size = Math.min(size * 2, 3200)) {
      const found = this.itemsOf((await sql.batch([...opening.splice(0), [`fetch ${size} from scan`]])).at(-1));
      kept.push(...found.filter(keep));
      if (found.length < size || kept.length >= limit) break;
    }
    await sql.finish([['close scan']]);
    return kept.slice(0, limit);
  }
}

/** A list kept as rows in the order of their `position`, and written by its differences. */
class StoredList {
  private readonly table: Table<object>;
  /** The columns that tell its rows from those of other lists in the table. */
  private readonly scope: Record<string, string>;
  private readonly rows: string;

  constructor(
    readonly name: string,
    private readonly list: List,
    { name: collection, section }: CollectionSpec,
  ) {
    this.table = new Table(list.table ?? 'records');
    this.scope = list.table ? { ...(section && { section }) } : { collection, list: name };
    const conditions = Object.entries(this.scope).map(([column, value]) => ` and ${column} = '${value}'`);
    this.rows = `from ${this.table.name} t where project = $1${conditions.join('')}`;
  }

  /** An expression for the rows of the project in `$1`. Returns null for a large list, unless it was requested. */
  expression(isWanted: string): string {
    const rows = `select t ${this.rows} order by position limit case when not ${isWanted} then ${SMALL_ROWS} end`;
    // With `offset 0` the planner leaves the inner query whole, and does not copy it to each use of `found`.
    return `(select found from (select to_json(array(${rows})) as found offset 0) once
      where ${isWanted} or json_array_length(found) < ${SMALL_ROWS} and octet_length(found::text) < ${SMALL_BYTES})`;
  }

  placed(rows: StoredRow[]): Placed[] {
    return rows.map((row) => ({ item: this.table.itemOf(row), position: row.position as number }));
  }

  /** Adds to `statements`. Leaves alone each row that is unchanged and still in order. */
  write(statements: Write[], project: string, before: Placed[], items: object[]): Placed[] {
    const { table, list } = this;
    const known = new Map(before.map((placed) => [list.keyOf(placed.item), placed]));
    const gone = new Set(before);
    const [added, positions]: [object[], number[]] = [[], []];
    let highest = before.at(-1)?.position ?? 0;
    let last = 0;
    const after = items.map((item) => {
      const old = known.get(list.keyOf(item));
      last = old && old.position > last ? old.position : ++highest;
      if (old?.position === last && isDeepStrictEqual(old.item, item)) gone.delete(old);
      else positions[added.push(item) - 1] = last;
      return { item, position: last };
    });
    if (gone.size > 0) {
      const places = `{${[...gone].map(({ position }) => position)}}`;
      statements.push([`delete ${this.rows} and position = any($4::bigint[]) and ${IS_STAMPED}`, places]);
    }
    const more = (item: object, at: number): StoredRow => ({
      ...this.scope,
      position: positions[at],
      fields: table.otherFields(item),
    });
    for (const rows of table.batches(project, added, more)) {
      statements.push([`${table.insertion(rows[0] ?? {}, '$4')} where ${IS_STAMPED}`, rows]);
    }
    return after;
  }
}

/** How a collection is stored in the tables. */
export class TableLayout {
  readonly name: string;
  /** An expression for its `Parts`, for the project in `$1`. They are whole if `$3` names the collection. */
  readonly parts: string;
  private readonly values: string[];
  private readonly lists: StoredList[];

  constructor(spec: CollectionSpec) {
    this.name = spec.name;
    this.values = Object.keys(spec.values);
    this.lists = Object.entries(spec.lists).map(([name, list]) => new StoredList(name, list, spec));
    this.parts = `json_build_array(json_build_array(${this.values.map((name) => PROJECT_COLUMNS[name])}),
      json_build_array(${this.lists.map((list) => list.expression(`$3 = '${spec.name}'`))}))`;
  }

  decoded(stamp: string, [values, rows]: Parts): Stamped | undefined {
    if (rows.includes(null)) return undefined;
    const state: AnyState = {};
    for (const [at, name] of this.values.entries()) if (values[at] !== null) state[name] = values[at];
    const placed = this.lists.map((list, at) => list.placed(rows[at] ?? []));
    for (const [at, { name }] of this.lists.entries()) state[name] = placed[at]?.map(({ item }) => item);
    return { stamp, state, placed };
  }

  /** The statements that store `state`. They do nothing unless the collection has been given the stamp of `after`. */
  changes(project: string, before: Stamped, state: AnyState): { statements: Statement[]; after: Stamped } {
    const stamp = randomUUID();
    const writes = this.values
      .filter((name) => state[name] !== before.state[name])
      .map(
        (name): Write => [
          `update comunicate.projects set ${PROJECT_COLUMNS[name]} = $4 where id = $1 and ${IS_STAMPED}`,
          state[name],
        ],
      );
    const placed = this.lists.map((list, at) =>
      list.write(writes, project, before.placed[at] ?? [], state[list.name] as object[]),
    );
    return {
      statements: writes.map(([text, value]) => [text, [project, this.name, stamp, value]]),
      after: { stamp, state, placed },
    };
  }
}
