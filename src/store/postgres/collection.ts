// A collection's row in `collections` is its lock, and its stamp there tells a process whether what it read last holds.
import { randomUUID } from 'node:crypto';
import type { Collection } from '../collection.js';
import type { Topic } from '../team.js';
import type { Database } from './database.js';
import { type ListSpec, listExpression, type Placed, placedItems, writeList } from './list.js';
import { channelOf } from './listener.js';
import type { StoredRow } from './rows.js';
import { checkVersion, noProject, VERSION } from './schema.js';
import type { Sql } from './session.js';

/** The database's clock, in milliseconds. */
export const NOW = 'floor(extract(epoch from clock_timestamp()) * 1000)::float8';

export interface CollectionSpec<State> {
  name: string;
  topic: Topic;
  /** A list has a table. A single value has a column in `projects`. */
  parts: { [Part in keyof State]-?: State[Part] extends (infer Item)[] ? ListSpec<Item> : string };
}

interface Known<State> {
  stamp: string;
  state: State;
  lists: Record<string, Placed<unknown>[]>;
}

interface Found {
  version: number;
  now: number;
  stamp: string;
  parts: unknown[] | null;
}

export function collectionOf<State extends object>(database: Database, spec: CollectionSpec<State>): Collection<State> {
  const { project } = database;
  const parts = Object.entries<string | ListSpec<unknown>>(spec.parts);
  const expressions = parts.map(([, part]) =>
    typeof part === 'string' ? `(select ${part} from comunicate.projects where id = $1)` : listExpression(part),
  );
  // One statement sees one moment, so a read needs no transaction.
  const reading = `
    select ${VERSION} as version, ${NOW} as now, stamp,
      case when stamp <> $3 then json_build_array(${expressions.join(', ')}) end as parts
    from comunicate.collections where project = $1 and name = $2`;
  let latest: Known<State> | undefined;
  let turn: Promise<unknown> = Promise.resolve();

  function decoded({ stamp, parts: stored }: Found): Known<State> {
    const state: StoredRow = {};
    const lists: Known<State>['lists'] = {};
    for (const [at, [name, part]] of parts.entries()) {
      const value = stored?.[at];
      if (typeof part !== 'string') lists[name] = placedItems(part, value as StoredRow[]);
      if (value !== null) state[name] = lists[name]?.map(({ item }) => item) ?? value;
    }
    return { stamp, state: state as State, lists };
  }

  async function load(sql: Sql): Promise<{ known: Known<State>; now: number }> {
    const before = latest;
    const [found] = await sql.query<Found>(reading, [project, spec.name, before?.stamp ?? '']);
    if (!found) throw noProject(database.address(), project);
    checkVersion(database.address(), found.version);
    latest = [latest, before].find((known) => known?.stamp === found.stamp) ?? decoded(found);
    return { known: latest, now: found.now };
  }

  async function write(sql: Sql, before: Known<State>, state: State): Promise<Known<State>> {
    const next: Known<State> = { stamp: randomUUID(), state, lists: {} };
    for (const [name, part] of parts) {
      const value: unknown = Reflect.get(state, name);
      if (typeof part !== 'string') {
        next.lists[name] = await writeList(sql, project, part, before.lists[name] ?? [], value as unknown[]);
      } else if (value !== Reflect.get(before.state, name)) {
        await sql.query(`update comunicate.projects set ${part} = $2 where id = $1`, [project, value]);
      }
    }
    await sql.query(
      'update comunicate.collections set stamp = $3 where project = $1 and name = $2 returning pg_notify($4, $5)',
      [project, spec.name, next.stamp, channelOf(project), spec.topic],
    );
    return next;
  }

  const update: Collection<State>['update'] = async (decide) => {
    const { result, next } = await database.transaction(async (sql) => {
      // The read is a statement of its own, since one that waited for a lock sees the other tables as they were before.
      await sql.query('select from comunicate.collections where project = $1 and name = $2 for update', [
        project,
        spec.name,
      ]);
      const { known, now } = await load(sql);
      const { state, result } = decide(known.state, now);
      return { result, next: state ? await write(sql, known, state) : known };
    });
    latest = next;
    return result;
  };

  return {
    read: async () => (await load(database)).known.state,
    // One process's changes queue here, so that they do not fill its connections with waiting for each other.
    update(decide) {
      const done = turn.then(() => update(decide));
      turn = done.catch(() => {});
      return done;
    },
  };
}
