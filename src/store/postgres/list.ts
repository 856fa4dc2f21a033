// A list kept as rows in the order of their `position`, and written by its differences.
import { isDeepStrictEqual } from 'node:util';
import type { ContextSection } from '../../core/teamwork/context.js';
import type { StoredRow, Table } from './rows.js';
import type { Sql } from './session.js';

export interface ListSpec<Item> {
  table: Table<Item>;
  /** What stays the same when an item changes. */
  keyOf(item: Item): string;
  /** For a table that several lists share. */
  section?: ContextSection;
}

export interface Placed<Item> {
  item: Item;
  position: number;
}

function rowsOf<Item>({ table, section }: ListSpec<Item>): string {
  return `from ${table.name} t where project = $1${section ? ` and section = '${section}'` : ''}`;
}

/** An expression for the whole list of the project in `$1`. */
export function listExpression<Item>(list: ListSpec<Item>): string {
  return `(select coalesce(json_agg(t order by position), '[]') ${rowsOf(list)})`;
}

export function placedItems<Item>({ table }: ListSpec<Item>, rows: StoredRow[]): Placed<Item>[] {
  return rows.map((row) => ({ item: table.itemOf(row), position: row.position as number }));
}

/** Leaves alone each row that is unchanged and still in order. */
export async function writeList<Item>(
  sql: Sql,
  project: string,
  list: ListSpec<Item>,
  before: Placed<Item>[],
  items: Item[],
): Promise<Placed<Item>[]> {
  const { table, keyOf, section } = list;
  const known = new Map(before.map((placed) => [keyOf(placed.item), placed]));
  const gone = new Set(before);
  const added: StoredRow[] = [];
  let highest = before.at(-1)?.position ?? 0;
  let last = 0;
  const after = items.map((item) => {
    const old = known.get(keyOf(item));
    const position = old && old.position > last ? old.position : ++highest;
    last = position;
    if (old?.position === position && isDeepStrictEqual(old.item, item)) gone.delete(old);
    else added.push({ project, ...(section && { section }), position, ...table.rowOf(item) });
    return { item, position };
  });
  if (gone.size > 0) {
    const positions = [...gone].map(({ position }) => position);
    await sql.query(`delete ${rowsOf(list)} and position = any($2::bigint[])`, [project, `{${positions}}`]);
  }
  await table.insert(sql, added);
  return after;
}
