// A collection's row in `collections` is its lock, and its stamp there tells a process whether what it read last holds.
import type { Collection, AnyState as State } from '../store.js';
import type { Rows, Statement } from './batch.js';
import type { Database } from './database.js';
import type { Known, Layout } from './layout.js';
import { type Look, type Looks, UNWRITTEN } from './look.js';
import { BYTES_IN_BATCH, type Transaction } from './session.js';

type Decide<Result> = (state: State, now: number) => { state?: State; result: Result };

/**
 * This makes the row or, since `do update` locks even what its condition passes over, locks it unchanged. Each commit
 * would wake all who wait for the row, so they queue for an advisory lock first.
 */
const LOCK = `insert into comunicate.collections (project, name, stamp)
  select id, $2, '${UNWRITTEN}' from comunicate.projects
  where id = $1 and pg_advisory_xact_lock(hashtext($1), hashtext($2)) is not null
  on conflict (project, name) do update set stamp = '' where false`;
const RESTAMP = `update comunicate.collections set stamp = $4 where project = $1 and name = $2 and stamp = $3
  returning pg_notify($5, $6)`;

/** Gives the rows of the first statement and of the last. A large change goes in several round trips. */
async function commit(sql: Transaction, statements: Statement[]): Promise<[Rows?, Rows?]> {
  const rows: Rows[] = [];
  let [first, bytes] = [0, 0];
  for (const [at, [, values]] of statements.entries()) {
    bytes += JSON.stringify(values).length;
    if (bytes < BYTES_IN_BATCH) continue;
    rows.push(...(await sql.batch(statements.slice(first, at + 1))));
    [first, bytes] = [at + 1, 0];
  }
  rows.push(...(await sql.finish(statements.slice(first))));
  return [rows[0], rows.at(-1)];
}

export function collectionOf(database: Database, looks: Looks, layout: Layout, topic: string): Collection<State> {
  const { project } = database;
  const { name } = layout;
  const knownIn = (look: Look): Known => look.collections.get(name) as Known;
  let turn: Promise<unknown> = Promise.resolve();
  /** Whether another process changed it between this one's last look and its last change. */
  let contested = false;

  function storing(before: Known, state: State): { statements: Statement[]; after: Known } {
    const { statements, after } = layout.changes(project, before, state);
    const restamp: Statement = [RESTAMP, [project, name, before.stamp, after.stamp, database.channel, topic]];
    return { statements: [restamp, ...statements], after };
  }

  /** One round trip, and no lock is held across it. Gives nothing if the look turns out to be behind. */
  async function unlocked<Result>(decide: Decide<Result>, look: Look): Promise<{ result: Result } | undefined> {
    const before = knownIn(look);
    const { state, result } = decide(before.contents().state, look.now());
    if (!state) return knownIn(await looks.afresh(name)).stamp === before.stamp ? { result } : undefined;
    const { statements, after } = storing(before, state);
    return looks.writing(async () => {
      const { statement, read } = looks.statement(name, { written: after, alone: true });
      const [restamped, found] = await database.transaction((sql) => commit(sql, [...statements, statement]));
      return [restamped?.length ? { result } : undefined, read(found)];
    });
  }

  /** Two round trips, which cannot be overtaken. */
  function locked<Result>(decide: Decide<Result>, seen: Known): Promise<Result> {
    return looks.writing(async () => {
      const { result, look, after } = await database.transaction(async (sql) => {
        const { statement, read } = looks.statement(name, { alone: true });
        // The look is a statement of its own, since one that waited for a lock sees the other tables as they were before.
        const look = read((await sql.batch([[LOCK, [project, name]], statement]))[1]);
        const before = knownIn(look);
        contested = before.stamp !== seen.stamp;
        const { state, result } = decide(before.contents().state, look.now());
        const change = state && storing(before, state);
        if (change) await commit(sql, change.statements);
        return { result, look, after: change?.after ?? before };
      });
      looks.remember(name, after);
      look.collections.set(name, after);
      return [result, look];
    });
  }

  async function update<Result>(decide: Decide<Result>): Promise<Result> {
    const look = await looks.current(name);
    const done = contested || knownIn(look).stamp === UNWRITTEN ? undefined : await unlocked(decide, look);
    return done ? done.result : locked(decide, knownIn(look));
  }

  return {
    read: async () => knownIn(await looks.current(name)).contents().state,
    // One process's changes queue here, so that they do not fill its connections with waiting for each other.
    update(decide) {
      const done = turn.then(() => update(decide));
      turn = done.catch(() => {});
      return done;
    },
  };
}
