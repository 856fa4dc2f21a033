// How a collection lies in the tables. What has no table or column is JSON in a second row of `collections`,
// `<name> rest`. So a new collection or field need change no table, which a user who may only read and write rows
// could not do.
import { randomUUID } from 'node:crypto';
import type { CollectionSpec } from '../../core/records/catalogue.js';
import type { AnyState } from '../store.js';
import type { Statement } from './batch.js';
import { IS_STAMPED, type Placed, type Rest, StoredList } from './list.js';
import type { StoredRow } from './rows.js';

/** The single values of a collection are columns of `projects`. */
const COLUMNS: Record<string, string> = { adminTokenHash: 'admin_token_hash', sequence: 'claim_sequence' };

interface Contents {
  state: AnyState;
  placed: Placed[][];
}

/** A collection as it was at one stamp. */
export interface Known {
  stamp: string;
  rest: string;
  contents(): Contents;
}

/** A list is null if it was too large to send. */
export type Parts = [values: unknown[], lists: (StoredRow[] | null)[]];

export class Layout {
  readonly name: string;
  /** An expression for its `Parts`, for the project in `$1`. They are whole if `$3` names it. */
  readonly parts: string;
  private readonly values: string[];
  private readonly lists: StoredList[];

  constructor({ name, values, lists, section }: CollectionSpec) {
    this.name = name;
    this.values = Object.keys(values);
    this.lists = Object.entries(lists).map(([name, list]) => new StoredList(name, list, section));
    this.parts = `json_build_array(json_build_array(${this.values.map((name) => COLUMNS[name])}),
      json_build_array(${this.lists.map((list) => list.expression(`$3 = '${name}'`))}))`;
  }

  /** `rest` is what its `rest` row holds. Most calls read few of the collections that they are sent, so it is lazy. */
  decoded(stamp: string, rest: string, [stored, rows]: Parts): Known | undefined {
    if (rows.includes(null)) return undefined;
    let contents: Contents | undefined;
    return { stamp, rest, contents: () => (contents ??= this.contentsOf(JSON.parse(rest), stored, rows)) };
  }

  private contentsOf(rest: Record<string, Rest>, stored: unknown[], rows: Parts[1]): Contents {
    const state: AnyState = {};
    for (const [at, name] of this.values.entries()) if (stored[at] !== null) state[name] = stored[at];
    const placed = this.lists.map((list, at) => list.placed(rows[at] ?? [], rest[list.name]));
    for (const [at, { name }] of this.lists.entries()) state[name] = placed[at]?.map(({ item }) => item);
    return { state, placed };
  }

  /** The statements that store `state`. They do nothing unless the collection has been given the stamp of `after`. */
  changes(project: string, before: Known, state: AnyState): { statements: Statement[]; after: Known } {
    const [stamp, old] = [randomUUID(), before.contents()];
    const statements = this.values
      .filter((name) => state[name] !== old.state[name])
      .map((name): [string, unknown] => [
        `update comunicate.projects set ${COLUMNS[name]} = $4 where id = $1 and ${IS_STAMPED}`,
        state[name],
      ]);
    const placed = this.lists.map((list, at) =>
      list.write(statements, project, old.placed[at] ?? [], state[list.name] as object[]),
    );
    const rests = this.lists.map((list) => [list.name, list.restOf(state[list.name] as object[])] as const);
    const rest = JSON.stringify(Object.fromEntries(rests.filter(([, of]) => of.length > 0)));
    if (rest !== before.rest) {
      statements.push([
        `insert into comunicate.collections (project, name, stamp) select $1, $2 || ' rest', $4 where ${IS_STAMPED}
         on conflict (project, name) do update set stamp = excluded.stamp`,
        rest,
      ]);
    }
    return {
      statements: statements.map(([text, value]) => [text, [project, this.name, stamp, value]]),
      after: { stamp, rest, contents: () => ({ state, placed }) },
    };
  }
}
