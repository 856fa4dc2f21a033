// Between our records and a table's rows. A field is the column of the same name in snake case; an absent one is null.
import { timestamp } from '../../core/answers/duration.js';
import { MIGRATIONS } from './migrations.js';
import type { Sql } from './session.js';

/** A statement stays small, so that even a slow line shows signs of life. */
const BYTES_IN_BATCH = 256 * 1024;

export type StoredRow = Record<string, unknown>;

const NO_FIELD = ['project', 'position', 'section', 'archived', 'primary', 'foreign'];

export class Table<Item extends object> {
  readonly name: string;
  private readonly columns: { field: string; column: string; isTime: boolean }[];

  /** The columns are read from the statement that made the table, so that they are written down only there. */
  constructor(name: string) {
    this.name = `comunicate.${name}`;
    const [, body = ''] = new RegExp(`create table ${this.name} \\(([^;]*);`).exec(MIGRATIONS.join()) ?? [];
    this.columns = Array.from(body.matchAll(/^ +"?(\w+)"? (\w+)/gm), ([, column = '', type]) => ({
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

  /** Inserts the list in `$1`, whose rows have the same columns as `sample`. */
  insertion(sample: StoredRow): string {
    const columns = Object.keys(sample)
      .map((column) => `"${column}"`)
      .join(', ');
    return `insert into ${this.name} (${columns}) select ${columns} from json_populate_recordset(null::${this.name}, $1)`;
  }

  /** `more` gives the columns that are no field. */
  async insert(sql: Sql, project: string, items: Item[], more?: (at: number) => StoredRow): Promise<void> {
    const rows = items.map((item, at) => ({ ...this.rowOf(project, item), ...more?.(at) }));
    let [first, bytes] = [0, 0];
    for (const [at, row] of rows.entries()) {
      bytes += JSON.stringify(row).length;
      if (bytes < BYTES_IN_BATCH && at < rows.length - 1) continue;
      await sql.query(this.insertion(row), [rows.slice(first, at + 1)]);
      [first, bytes] = [at + 1, 0];
    }
  }

  /** `clauses` start at `where`, and call the table `t`. */
  selection(clauses: string): string {
    return `select to_json(t) as row from ${this.name} t ${clauses}`;
  }

  async select(sql: Sql, clauses: string, values: unknown[], limit = Infinity): Promise<Item[]> {
    const text = this.selection(`${clauses} limit $${values.length + 1}`);
    const found = await sql.query<{ row: StoredRow }>(text, [...values, limit < Infinity ? Math.max(0, limit) : null]);
    return found.map(({ row }) => this.itemOf(row));
  }

  /** In a transaction: the first `limit` that `keep` accepts, for a test that SQL cannot make. */
  async scan(
    sql: Sql,
    clauses: string,
    values: unknown[],
    limit: number,
    keep: (item: Item) => boolean,
  ): Promise<Item[]> {
    const kept: Item[] = [];
    await sql.query(`declare scan no scroll cursor for ${this.selection(clauses)}`, values);
    for (let size = 100; kept.length < limit; size = Math.min(size * 2, 3200)) {
      const found = await sql.query<{ row: StoredRow }>(`fetch ${size} from scan`);
      kept.push(...found.map(({ row }) => this.itemOf(row)).filter(keep));
      if (found.length < size) break;
    }
    await sql.query('close scan');
    return kept.slice(0, limit);
  }
}
