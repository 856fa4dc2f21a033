// A list kept as rows in the order of their `position`, and written by its differences.
import { isDeepStrictEqual } from 'node:util';
import type { List } from '../../core/records/catalogue.js';
import { type StoredRow, Table } from './rows.js';

/** Holds when the collection `$2` of the project `$1` has the stamp `$3`. */
export const IS_STAMPED = 'exists (select from comunicate.collections where (project, name, stamp) = ($1, $2, $3))';
/** Up to here, sending data that nobody reads costs less than a round trip for data that somebody does. */
export const SMALL_BYTES = 32 * 1024;
const SMALL_ROWS = 512;

export interface Placed {
  item: object;
  position: number;
}

/** What no column holds, by each item's key. For a list without a table that is every item, whole and in order. */
export type Rest = [key: string, fields: object][];

export class StoredList {
  private readonly table?: Table<object>;
  private readonly rows: string;

  constructor(
    readonly name: string,
    private readonly list: List,
    private readonly section?: string,
  ) {
    this.table = list.table ? new Table(list.table) : undefined;
    this.rows = `from ${this.table?.name} t where project = $1${section ? ` and section = '${section}'` : ''}`;
  }

  /** An expression for the rows of the project in `$1`. It is null if they are not small, unless `isWanted` holds. */
  expression(isWanted: string): string {
    if (!this.table) return "'[]'::json";
    const rows = `select t ${this.rows} order by position limit case when not ${isWanted} then ${SMALL_ROWS} end`;
    // With `offset 0` the planner leaves the inner query whole, and does not copy it to each use of `found`.
    return `(select to_json(found) from (select array(${rows}) as found offset 0) once
      where ${isWanted} or cardinality(found) < ${SMALL_ROWS} and pg_column_size(found) < ${SMALL_BYTES})`;
  }

  placed(rows: StoredRow[], rest: Rest = []): Placed[] {
    const { table, list } = this;
    if (!table) return rest.map(([, item], position) => ({ item, position }));
    const byKey = new Map(rest);
    return rows.map((row) => {
      const item = table.itemOf(row);
      return { item: Object.assign(item, byKey.get(list.keyOf(item))), position: row.position as number };
    });
  }

  restOf(items: object[]): Rest {
    return items.flatMap((item): Rest => {
      const fields = this.table ? this.table.restOf(item) : item;
      return fields ? [[this.list.keyOf(item), fields]] : [];
    });
  }

  /** Adds to `statements`, each with its `$4`. Leaves alone each row that is unchanged and still in order. */
  write(statements: [string, unknown][], project: string, before: Placed[], items: object[]): Placed[] {
    const { table, list, section } = this;
    if (!table) return [];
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
    for (const rows of table.batches(project, added, (at) => ({
      position: positions[at],
      ...(section && { section }),
    }))) {
      statements.push([`${table.insertion(rows[0] ?? {}, '$4')} where ${IS_STAMPED}`, rows]);
    }
    return after;
  }
}
