// Between our records and a table's rows. A field is the column of the same name in snake case; an absent one is null.
import { timestamp } from '../../core/answers/duration.js';
import type { Rows, Statement } from './batch.js';
import { MIGRATIONS } from './migrations.js';
import { BYTES_IN_BATCH, type Sql, type Transaction } from './session.js';

export type StoredRow = Record<string, unknown>;

const NO_FIELD = ['project', 'position', 'section', 'archived', 'primary', 'foreign'];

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
  restOf(item: Item): object | undefined {
    const rest = Object.entries(item).filter(([name]) => !this.columns.some(({ field }) => field === name));
    return rest.length > 0 ? Object.fromEntries(rest) : undefined;
  }

  itemOf(row: StoredRow): Item {
    const item: StoredRow = {};
    for (const { field, column, isTime } of this.columns) {
      const value = row[column];
      if (value !== null) item[field] = isTime ? timestamp(Date.parse(value as string)) : value;
    }
    return item as Item;
  }

  /** Inserts the list in `parameter`, whose rows have the same columns as `sample`. */
  insertion(sample: StoredRow, parameter: string): string {
    const columns = Object.keys(sample)
      .map((column) => `"${column}"`)
      .join(', ');
    return `insert into ${this.name} (${columns}) select ${columns} from json_populate_recordset(null::${this.name}, ${parameter})`;
  }

  /** The rows for one statement at a time. `more` gives the columns that are no field. */
  *batches(project: string, items: Item[], more?: (at: number) => StoredRow): Generator<StoredRow[]> {
    const rows = items.map((item, at) => ({ ...this.rowOf(project, item), ...more?.(at) }));
    let [first, bytes] = [0, 0];
    for (const [at, row] of rows.entries()) {
      bytes += JSON.stringify(row).length;
      if (bytes < BYTES_IN_BATCH && at < rows.length - 1) continue;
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

  /** As all of a transaction: the first `limit` that `keep` accepts, for a test that SQL cannot make. */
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
