// Reads and changes collections. A single statement takes a snapshot: the clock, the heartbeats, who has new mail,
// every collection's stamp, and the contents of those that have changed. All of a call's reads are served from it. A
// collection's row in `collections` is its lock, and the stamp there tells a process whether what it read last holds.
import { logIgnored } from '../../base/debug.js';
import type { Collection, AnyState as State } from '../store.js';
import type { Database } from './database.js';
import { checkCurrent, noProject, VERSION } from './schema.js';
import type { Rows, Statement } from './session.js';
import type { Parts, Stamped, TableLayout } from './tables.js';

/** The database's clock, in milliseconds. */
export const NOW = 'floor(extract(epoch from clock_timestamp()) * 1000)::float8';
/** The stamp of a collection that is newer than its project, until its first change. */
const UNWRITTEN = 'unwritten';
/** A call that lasts longer, such as one that waits for a reviewer, takes a new snapshot. */
const GOOD_FOR_MS = 1000;

/**
 * Makes the row or, since `do update` locks even what its condition passes over, locks it unchanged. Each commit
 * would wake all who wait for the row, so they queue for an advisory lock first.
 */
const LOCK = `insert into comunicate.collections (project, name, stamp)
  select id, $2, '${UNWRITTEN}' from comunicate.projects
  where id = $1 and pg_advisory_xact_lock(hashtext($1), hashtext($2)) is not null
  on conflict (project, name) do update set stamp = '' where false`;
const RESTAMP = `update comunicate.collections set stamp = $4 where project = $1 and name = $2 and stamp = $3
  returning pg_notify($5, $6)`;

export interface CollectionSnapshot {
  /** The database's clock, carried on by ours. */
  now(): number;
  /** Without those that are large, have changed, and were not asked for. */
  collections: Map<string, Stamped>;
  /** By agent, in milliseconds. */
  heartbeats: Record<string, number>;
  /** The inboxes that may hold mail which nobody has announced. */
  unannounced: Set<string>;
  /** The counts of unread mail that have been asked for since. */
  unread: Map<string, number>;
}

type Found = [
  version: number,
  now: number,
  heartbeats: Record<string, number> | null,
  unannounced: string[],
  changed: [name: string, stamp: string, parts: Parts][],
];

type Decide<Result> = (state: State, now: number) => { state?: State; result: Result };

/**
 * `$2` gives, by name, the stamp of what the process holds of each collection, and `$3` names one to send whatever its
 * size.
 */
function snapshotQuery(layouts: TableLayout[]): string {
  const stamp = 'select stamp from comunicate.collections where project = $1 and name = known.name';
  const stamps = `select name, held, coalesce((${stamp}), '${UNWRITTEN}') as stamp
    from json_each_text($2) known (name, held) offset 0`;
  const parts = layouts.map(({ name, parts }) => `when '${name}' then ${parts}`).join(' ');
  return `select json_build_array(${VERSION}, ${NOW},
      (select json_object_agg(agent_id, floor(date_part('epoch', seen_at) * 1000 + 0.0005)::bigint)
       from comunicate.heartbeats where project = $1),
      array(select agent_id from comunicate.inboxes where project = $1 and sequence > announced),
      array(select json_build_array(name, stamp, case name ${parts} end) from (${stamps}) changed where stamp <> held)
    ) as found from comunicate.projects where id = $1`;
}

export class Snapshots {
  /** Until a call begins, every read takes a new snapshot. */
  inCall = false;
  private readonly text: string;
  private readonly latest = new Map<string, Stamped>();
  /** The stamps at which collections were too large to be sent unasked. */
  private readonly large = new Map<string, string>();
  private held?: { snapshot: Promise<CollectionSnapshot>; until: number };
  /** Counts the times that `held` was dropped or replaced. */
  private turns = 0;

  constructor(
    private readonly database: Database,
    private readonly layouts: TableLayout[],
  ) {
    this.text = snapshotQuery(layouts);
  }

  forget(): void {
    this.held = undefined;
    this.turns++;
  }

  /** For a caller that sends the statement along with its own. `written` is what those will have stored in `wanted`. */
  statement(wanted = '', written?: Stamped): { statement: Statement; read(rows?: Rows): CollectionSnapshot } {
    const { database, layouts, latest, large, text } = this;
    const before = layouts.map(({ name }) => (name === wanted && written) || latest.get(name));
    const stamps = Object.fromEntries(
      layouts.map(({ name }, at) => [name, (name !== wanted && large.get(name)) || before[at]?.stamp || '']),
    );
    const read = ([row]: Rows = []): CollectionSnapshot => {
      if (!row) throw noProject(database.address(), database.project);
      const [[version, now, heartbeats, unannounced, changed], heardAt] = [row.found as Found, performance.now()];
      checkCurrent(database.address(), version);
      const collections = new Map<string, Stamped>();
      layouts.forEach((layout, at) => {
        const { name } = layout;
        const change = changed.find((one) => one[0] === name);
        const stamp = change ? change[1] : (stamps[name] as string);
        const same = [latest.get(name), before[at]].find((known) => known?.stamp === stamp);
        const known = same ?? (change && layout.decoded(stamp, change[2]));
        if (known) latest.set(name, known);
        if (known) collections.set(name, known);
        large.set(name, known ? '' : stamp);
      });
      return {
        now: () => now + Math.floor(performance.now() - heardAt),
        collections,
        heartbeats: heartbeats ?? {},
        unannounced: new Set(unannounced),
        unread: new Map(),
      };
    };
    return { statement: [text, [database.project, stamps, wanted]], read };
  }

  private hold(snapshot: Promise<CollectionSnapshot>): Promise<CollectionSnapshot> {
    const held = { snapshot, until: Infinity };
    this.held = this.inCall ? held : undefined;
    snapshot.then(
      () => (held.until = performance.now() + GOOD_FOR_MS),
      () => (held.until = 0),
    );
    return snapshot;
  }

  /** Takes a snapshot now, whatever is held. */
  refresh(wanted?: string): Promise<CollectionSnapshot> {
    this.turns++;
    return this.hold(
      this.database.checking(async (sql) => {
        const { statement, read } = this.statement(wanted);
        return read(await sql.query(...statement));
      }),
    );
  }

  /** The call's snapshot, which holds the collection `wanted`. */
  async current(wanted?: string): Promise<CollectionSnapshot> {
    const snapshot = this.held && performance.now() < this.held.until ? await this.held.snapshot : undefined;
    return snapshot && (!wanted || snapshot.collections.has(wanted)) ? snapshot : this.refresh(wanted);
  }

  /** Runs a write, which returns the snapshot after it. If another was taken meanwhile, both are dropped. */
  async writing<T>(
    write: () => Promise<[result: T, after: CollectionSnapshot | ((before: CollectionSnapshot) => CollectionSnapshot)]>,
  ): Promise<T> {
    const { turns } = this;
    const [result, after] = await write().catch((error) => {
      this.forget();
      throw error;
    });
    if (turns !== this.turns++) this.held = undefined;
    else if (typeof after !== 'function') this.hold(Promise.resolve(after));
    else if (this.held) {
      this.held.snapshot = this.held.snapshot.then(after);
      this.held.snapshot.catch(logIgnored);
    }
    return result;
  }

  /** So that the next snapshot need not fetch what this process has just written. */
  remember(name: string, known: Stamped): void {
    this.latest.set(name, known);
  }
}

export function collectionOf(
  database: Database,
  snapshots: Snapshots,
  layout: TableLayout,
  topic: string,
): Collection<State> {
  const { project } = database;
  const { name } = layout;
  const stampedIn = (snapshot: CollectionSnapshot): Stamped => snapshot.collections.get(name) as Stamped;
  let turn: Promise<unknown> = Promise.resolve();
  /** Whether another process changed the collection between our last snapshot and our last change. */
  let contested = false;

  function storing(before: Stamped, state: State): { statements: Statement[]; after: Stamped } {
    const { statements, after } = layout.changes(project, before, state);
    const restamp: Statement = [RESTAMP, [project, name, before.stamp, after.stamp, database.channel, topic]];
    return { statements: [restamp, ...statements], after };
  }

  /** Takes one round trip, with no lock held across it. Returns undefined if the snapshot turns out to be stale. */
  async function unlocked<Result>(
    decide: Decide<Result>,
    snapshot: CollectionSnapshot,
  ): Promise<{ result: Result } | undefined> {
    const before = stampedIn(snapshot);
    const { state, result } = decide(before.state, snapshot.now());
    if (!state) return stampedIn(await snapshots.refresh(name)).stamp === before.stamp ? { result } : undefined;
    const { statements, after } = storing(before, state);
    return snapshots.writing(async () => {
      const { statement, read } = snapshots.statement(name, after);
      const rows = await database.transaction((sql) => sql.finish([...statements, statement]));
      const wasRestamped = rows[0]?.length;
      return [wasRestamped ? { result } : undefined, read(rows.at(-1))];
    });
  }

  /** Takes two round trips under the lock, so no other writer can get in between. */
  function locked<Result>(decide: Decide<Result>, seen: Stamped): Promise<Result> {
    return snapshots.writing(async () => {
      const { result, snapshot, after } = await database.transaction(async (sql) => {
        const { statement, read } = snapshots.statement(name);
        // Two statements, since one that waited for a lock sees the other tables as they were before.
        const snapshot = read((await sql.batch([[LOCK, [project, name]], statement]))[1]);
        const before = stampedIn(snapshot);
        contested = before.stamp !== seen.stamp;
        const { state, result } = decide(before.state, snapshot.now());
        const change = state && storing(before, state);
        if (change) await sql.finish(change.statements);
        return { result, snapshot, after: change?.after ?? before };
      });
      snapshots.remember(name, after);
      snapshot.collections.set(name, after);
      return [result, snapshot];
    });
  }

  async function update<Result>(decide: Decide<Result>): Promise<Result> {
    const snapshot = await snapshots.current(name);
    const done = contested || stampedIn(snapshot).stamp === UNWRITTEN ? undefined : await unlocked(decide, snapshot);
    return done ? done.result : locked(decide, stampedIn(snapshot));
  }

  return {
    read: async () => stampedIn(await snapshots.current(name)).state,
    // This process's changes queue here, so that they do not fill its connections with waiting for each other.
    update(decide) {
      const done = turn.then(() => update(decide));
      turn = done.catch(logIgnored);
      return done;
    },
  };
}
