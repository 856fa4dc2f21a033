// Between our records and a table's rows. A field is the column of the same name in snake case; an absent one is null.
import { timestamp } from '../../core/answers/duration.js';
import type { Sql } from './session.js';

/** A statement stays small, so that even a slow line shows signs of life. */
const BYTES_IN_BATCH = 256 * 1024;

export type StoredRow = Record<string, unknown>;

/** Every field must be named, so that one added to a type without a column does not compile. */
export type Fields<Item> = Record<keyof Item & string, 'value' | 'time'>;

export class Table<Item> {
  readonly name: string;
  private readonly columns: { field: keyof Item & string; column: string; isTime: boolean }[];

  constructor(name: string, fields: Fields<Item>) {
    this.name = `comunicate.${name}`;
    this.columns = Object.entries(fields).map(([field, kind]) => ({
      field: field as keyof Item & string,
      column: field.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`),
      isTime: kind === 'time',
    }));
  }

  rowOf(item: Item): StoredRow {
    return Object.fromEntries(this.columns.map(({ field, column }) => [column, item[field]]));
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

  async insert(sql: Sql, rows: StoredRow[]): Promise<void> {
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
