// The store in PostgreSQL. Opening it connects to nothing and cannot fail, so that a door can still warn a person.
import { randomUUID } from 'node:crypto';
import { asFailure } from '../../core/answers/failure.js';
import { collectionSpecs } from '../../core/records/catalogue.js';
import { openCollections, type Store, type StoreData, type StoreFault } from '../store.js';
import { auditTable, presenceTable } from './activity.js';
import { type Address, readAddress } from './address.js';
import { bundleTable } from './bundles.js';
import { collectionOf, NOW } from './collection.js';
import { Connections, type Database } from './database.js';
import { Listener } from './listener.js';
import { mailTables } from './mail.js';
import { migrate } from './schema.js';
import type { DatabaseSession } from './session.js';

function dataIn(database: Database): StoreData {
  return {
    ...openCollections((spec) => collectionOf(database, spec)),
    bundles: bundleTable(database),
    mail: mailTables(database),
    presence: presenceTable(database),
    audit: auditTable(database),
    now: async () => Number((await database.query(`select ${NOW} as now`))[0]?.now),
  };
}

/** It changes nothing in a project that is there already. */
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
    const [{ fsync } = {}] = await database.query('show fsync');
    if (fsync !== 'off') return [];
    const problem = `the database at ${database.address().name} runs with \`fsync = off\`: a power cut can lose anything`;
    return [{ problem, help: 'turn `fsync` on in its settings' }];
  } catch (error) {
    const { message, help } = asFailure(error);
    return [{ problem: message, help }];
  }
}

function locationOf({ project, address }: Database): string {
  try {
    return `postgres://${address().name} (project ${project})`;
  } catch {
    return `PostgreSQL (project ${project})`;
  }
}

/** All of `work` is one transaction: a reader sees one moment, and a writer changes everything or nothing. */
function wholeOf(database: Database): Store['whole'] {
  const { project, address } = database;
  return (access, work) =>
    database.transaction(
      async (sql) => {
        if (access === 'write') {
          // In the order in which other writers take them. The project's own row holds back mail to a new inbox.
          await sql.query('select from comunicate.collections where project = $1 order by name for update', [project]);
          await sql.query('select from comunicate.inboxes where project = $1 order by agent_id for update', [project]);
          await sql.query('select from comunicate.projects where id = $1 for update', [project]);
        }
        return work(dataIn({ project, address, query: sql.query.bind(sql), transaction: (inner) => inner(sql) }));
      },
      { snapshot: access === 'read', long: true },
    );
}

export function openPostgresStore(env: NodeJS.ProcessEnv, project: string): Store {
  let address: Address | undefined;
  const database = new Connections(() => (address ??= readAddress(env)), project);
  const listener = new Listener(database.address, project);
  const data = dataIn(database);
  return {
    ...data,
    location: locationOf(database),
    watch: (topic, changed) => listener.watch(topic, changed),
    whole: wholeOf(database),
    create: () => database.withSession(async () => {}, createProject),
    inspect: () => inspect(database, data),
    async close() {
      listener.close();
      database.close();
    },
  };
}
