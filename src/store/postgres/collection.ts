// A collection's row in `collections` is its lock, and its stamp there tells a process whether what it read last holds.
// What has no table or column is JSON in a second row there, `<name> rest`. So a new collection or field changes no
// table: older clients go on working, and so does a user who may only read and write rows.
import { randomUUID } from 'node:crypto';
import type { CollectionSpec } from '../../core/records/catalogue.js';
import type { AnyState, Collection } from '../store.js';
import type { Database } from './database.js';
import { type Placed, type Rest, StoredList } from './list.js';
import { channelOf } from './listener.js';
import type { StoredRow } from './rows.js';
import { checkVersion, noProject, VERSION } from './schema.js';
import type { Sql } from './session.js';

/** The database's clock, in milliseconds. */
export const NOW = 'floor(extract(epoch from clock_timestamp()) * 1000)::float8';

/** The single values of a collection are columns of `projects`. */
const COLUMNS: Record<string, string> = { adminTokenHash: 'admin_token_hash', sequence: 'claim_sequence' };
/** The stamp of a collection that is newer than its project, until its first change. */
const UNWRITTEN = "'unwritten'";
const SET_STAMP = `insert into comunicate.collections (project, name, stamp) values ($1, $2, $3)
  on conflict (project, name) do update set stamp = $3`;

interface Known {
  stamp: string;
  state: AnyState;
  placed: Placed[][];
  rest: string;
}

interface Found {
  version: number;
  now: number;
  stamp: string;
  parts: [rest: string | null, values: unknown[], lists: StoredRow[][]] | null;
}

export function collectionOf(database: Database, spec: CollectionSpec): Collection<AnyState> {
  const { project } = database;
  const values = Object.keys(spec.values);
  const lists = Object.entries(spec.lists).map(([name, list]) => new StoredList(name, list, spec.section));
  const stampOf = (name: string): string =>
    `(select stamp from comunicate.collections where project = $1 and name = ${name})`;
  // One statement sees one moment, so a read needs no transaction.
  const reading = `
    select ${VERSION} as version, ${NOW} as now, stamp, case when stamp <> $3 then json_build_array(
      ${stampOf("$2 || ' rest'")},
      json_build_array(${values.map((name) => COLUMNS[name])}),
      json_build_array(${lists.map(({ expression }) => expression)})
    ) end as parts
    from comunicate.projects, coalesce(${stampOf('$2')}, ${UNWRITTEN}) stamp where id = $1`;
  let latest: Known | undefined;
  let turn: Promise<unknown> = Promise.resolve();

  function decoded({ stamp, parts }: Found): Known {
    const [json, stored, rows] = parts ?? [];
    const rest: Record<string, Rest> = JSON.parse(json ?? '{}');
    const state: AnyState = {};
    for (const [at, name] of values.entries()) if (stored?.[at] !== null) state[name] = stored?.[at];
    const placed = lists.map((list, at) => list.placed(rows?.[at] ?? [], rest[list.name]));
    for (const [at, { name }] of lists.entries()) state[name] = placed[at]?.map(({ item }) => item);
    return { stamp, state, placed, rest: json ?? '{}' };
  }

  async function load(sql: Sql): Promise<{ known: Known; now: number }> {
    const before = latest;
    const [found] = await sql.query<Found>(reading, [project, spec.name, before?.stamp ?? '']);
    if (!found) throw noProject(database.address(), project);
    checkVersion(database.address(), found.version);
    latest = [latest, before].find((known) => known?.stamp === found.stamp) ?? decoded(found);
    return { known: latest, now: found.now };
  }

  async function write(sql: Sql, before: Known, state: AnyState): Promise<Known> {
    for (const name of values.filter((name) => state[name] !== before.state[name])) {
      await sql.query(`update comunicate.projects set ${COLUMNS[name]} = $2 where id = $1`, [project, state[name]]);
    }
    const [placed, rests]: [Placed[][], [string, Rest][]] = [[], []];
    for (const [at, list] of lists.entries()) {
      placed.push(await list.write(sql, project, before.placed[at] ?? [], state[list.name] as object[]));
      rests.push([list.name, list.restOf(state[list.name] as object[])]);
    }
    const [stamp, rest] = [randomUUID(), JSON.stringify(Object.fromEntries(rests.filter(([, of]) => of.length > 0)))];
    if (rest !== before.rest) await sql.query(SET_STAMP, [project, `${spec.name} rest`, rest]);
    await sql.query(`${SET_STAMP} returning pg_notify($4, $5)`, [
      project,
      spec.name,
      stamp,
      channelOf(project),
      spec.topic,
    ]);
    return { stamp, state, placed, rest };
  }

  const update: Collection<AnyState>['update'] = async (decide) => {
    const { result, next } = await database.transaction(async (sql) => {
      // This makes the row or, since `do update` locks even what its condition passes over, locks it unchanged.
      // The read is a statement of its own, since one that waited for a lock sees the other tables as they were before.
      await sql.query(
        `insert into comunicate.collections (project, name, stamp)
         select id, $2, ${UNWRITTEN} from comunicate.projects where id = $1
         on conflict (project, name) do update set stamp = '' where false`,
        [project, spec.name],
      );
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
