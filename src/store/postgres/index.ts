// The store in PostgreSQL. Opening it connects to nothing and cannot fail, so that a door can still warn a person.
import { randomUUID } from 'node:crypto';
import { logIgnored } from '../../base/debug.js';
import { asFailure } from '../../base/failure.js';
import { collectionSpecs } from '../../records/catalogue.js';
import { type Bundles, openCollections, type Store, type StoreData, type StoreFault } from '../store.js';
import { auditTable, presenceTable } from './activity.js';
import { type Address, readAddress, URL_VARIABLE } from './address.js';
import { collectionOf, Snapshots } from './collections.js';
import { Connections, type Database } from './database.js';
import { DatabaseListener, hearsNotifications } from './listener.js';
import { mailTables } from './mail.js';
import { migrate } from './schema.js';
import type { DatabaseSession, Transaction } from './session.js';
import { TableLayout } from './tables.js';

/** A bundle is kept in parts, so that no size is too much for one value or one wait. */
const PART_BYTES = 256 * 1024;
const ITS_PARTS = 'from comunicate.bundles where project = $1 and handoff_id = $2';

function bundleTable(database: Database): Bundles {
  const { project } = database;
  return {
    put: (id, bundle) =>
      database.transaction(async (sql) => {
        await sql.query(`delete ${ITS_PARTS}`, [project, id]);
        for (let part = 0; part === 0 || part * PART_BYTES < bundle.length; part++) {
          await sql.query('insert into comunicate.bundles (project, handoff_id, part, bytes) values ($1, $2, $3, $4)', [
            project,
            id,
            part,
            bundle.subarray(part * PART_BYTES, (part + 1) * PART_BYTES),
          ]);
        }
      }),
    async get(id) {
      const parts = await database.query<{ bytes: Buffer }>(`select bytes ${ITS_PARTS} order by part`, [project, id]);
      return parts.length > 0 ? Buffer.concat(parts.map(({ bytes }) => bytes)) : undefined;
    },
    async remove(id) {
      await database.transaction((sql) => sql.query(`delete ${ITS_PARTS}`, [project, id]));
    },
  };
}

function dataIn(database: Database): { data: StoreData; snapshots: Snapshots } {
  const layouts = new Map(collectionSpecs().map((spec) => [spec.name, new TableLayout(spec)]));
  const snapshots = new Snapshots(database, [...layouts.values()]);
  const data: StoreData = {
    ...openCollections(({ name, topic }) => collectionOf(database, snapshots, layouts.get(name) as TableLayout, topic)),
    archive: {
      async pages({ name }) {
        const text = 'select name from comunicate.collections where project = $1 and name ~ $2';
        const rows = await database.query<{ name: string }>(text, [database.project, `^archive/${name}/[0-9]+$`]);
        return rows.map((row) => Number(row.name.split('/').at(-1)));
      },
      page(spec) {
        // A snapshot of its own, which no call pays for.
        const layout = new TableLayout(spec);
        return collectionOf(database, new Snapshots(database, [layout]), layout, spec.topic);
      },
    },
    bundles: bundleTable(database),
    mail: mailTables(database, snapshots),
    presence: presenceTable(database, snapshots),
    audit: auditTable(database, snapshots),
    now: async () => (await snapshots.current()).now(),
  };
  return { data, snapshots };
}

/** Changes nothing in a project that is there already. */
async function createProject(session: DatabaseSession, project: string): Promise<void> {
  await migrate(session);
  await session.transaction(() =>
    session.query(
      `with made as (insert into comunicate.projects (id) values ($1) on conflict do nothing returning id)
       insert into comunicate.collections (project, name, stamp)
       select id, name, $3 from made, json_array_elements_text($2) name`,
      [project, collectionSpecs().map(({ name }) => name), randomUUID()],
    ),
  );
}

async function inspect(database: Database, { agents, claims }: StoreData): Promise<StoreFault[]> {
  try {
    await agents.read();
    await claims.read();
    const faults: StoreFault[] = [];
    const where = `the database at ${database.address().name}`;
    const [{ fsync } = {}] = await database.query('show fsync');
    if (fsync === 'off') {
      const problem = `${where} runs with \`fsync = off\`: a power cut can lose anything`;
      faults.push({ problem, help: 'turn `fsync` on in its settings' });
    }
    if (!(await hearsNotifications(database))) {
      faults.push({
        problem: `notifications from ${where} do not arrive, so an agent that waits hears of mail up to 30 s late`,
        help: `a pooler in transaction mode drops them: use its session mode, or give ${URL_VARIABLE} the database's own port`,
      });
    }
    return faults;
  } catch (error) {
    const { message, help } = asFailure(error);
    return [{ problem: message, help }];
  }
}

function locationOf({ project, address }: Database): string {
  try {
    return `postgres://${address().name} (project ${project})`;
  } catch (error) {
    logIgnored(error);
    return `PostgreSQL (project ${project})`;
  }
}

/** The database, for work that is all inside one transaction. */
function inside({ project, channel, address }: Database, open: Transaction): Database {
  const batch = open.batch.bind(open);
  const finish: Transaction['finish'] = async (statements) => (statements.length > 0 ? batch(statements) : []);
  const sql = { query: open.query.bind(open), batch, finish };
  const run = <T>(work: (sql: Transaction) => Promise<T>): Promise<T> => work(sql);
  const post: Database['post'] = async (work) => void (await run(work));
  return { project, channel, address, ...sql, transaction: run, checking: run, post, posted: async () => {} };
}

/** All of `work` is one transaction: a reader sees one moment, and a writer changes everything or nothing. */
function wholeOf(database: Database): Store['whole'] {
  const { project } = database;
  return (access, work) =>
    database.transaction(
      async (sql) => {
        if (access === 'write') {
          // In the order in which other writers take them. The project's own row holds back mail to a new inbox.
          await sql.query('select from comunicate.collections where project = $1 order by name for update', [project]);
          await sql.query('select from comunicate.inboxes where project = $1 order by agent_id for update', [project]);
          await sql.query('select from comunicate.projects where id = $1 for update', [project]);
        }
        return work(dataIn(inside(database, sql)).data);
      },
      { readOnly: access === 'read', long: true },
    );
}

export function openPostgresStore(env: NodeJS.ProcessEnv, project: string): Store {
  let address: Address | undefined;
  const database = new Connections(() => (address ??= readAddress(env)), project);
  const listener = new DatabaseListener(database.address, database.channel);
  const { data, snapshots } = dataIn(database);
  const whole = wholeOf(database);
  return {
    ...data,
    location: locationOf(database),
    beginCall() {
      snapshots.inCall = true;
      snapshots.forget();
    },
    async watch(topic, changed) {
      const stop = await listener.watch(topic, () => {
        snapshots.forget();
        changed();
      });
      // What changed between the last snapshot and now is told to nobody.
      snapshots.forget();
      return stop;
    },
    async whole(access, work) {
      await database.posted();
      return whole(access, work).finally(() => snapshots.forget());
    },
    create: () => database.withSession(async () => {}, createProject),
    inspect: () => inspect(database, data),
    async close() {
      listener.close();
      await database.close();
    },
  };
}
