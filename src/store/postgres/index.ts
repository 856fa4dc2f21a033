// The store in PostgreSQL. Opening it connects to nothing and cannot fail, so that a door can still warn a person.
import { randomUUID } from 'node:crypto';
import { asFailure } from '../../core/answers/failure.js';
import type { Store, StoreFault } from '../store.js';
import type { StoreData } from '../whole.js';
import { auditTable, presenceTable } from './activity.js';
import { type Address, readAddress } from './address.js';
import { bundleTable } from './bundles.js';
import { collectionOf, NOW } from './collection.js';
import { Connections, type Database } from './database.js';
import { Listener } from './listener.js';
import { mailTables } from './mail.js';
import { migrate } from './schema.js';
import type { Session } from './session.js';
import { AGENTS, CLAIMS, COLLECTION_NAMES, contextSpec, HANDOFFS, REVIEWS, TASKS } from './tables.js';

export function dataIn(database: Database): StoreData {
  return {
    agents: collectionOf(database, AGENTS),
    claims: collectionOf(database, CLAIMS),
    tasks: collectionOf(database, TASKS),
    context: {
      'api-contracts': collectionOf(database, contextSpec('api-contracts')),
      decisions: collectionOf(database, contextSpec('decisions')),
      progress: collectionOf(database, contextSpec('progress')),
    },
    reviews: collectionOf(database, REVIEWS),
    handoffs: collectionOf(database, HANDOFFS),
    bundles: bundleTable(database),
    mail: mailTables(database),
    presence: presenceTable(database),
    audit: auditTable(database),
    now: async () => Number((await database.query(`select ${NOW} as now`))[0]?.now),
  };
}

/** It changes nothing in a project that is there already. */
async function createProject(session: Session, project: string): Promise<void> {
  await migrate(session);
  await session.transaction(() =>
    session.query(
      `with made as (insert into comunicate.projects (id) values ($1) on conflict do nothing returning id)
       insert into comunicate.collections (project, name, stamp)
       select id, name, $3 from made, json_array_elements_text($2) name`,
      [project, COLLECTION_NAMES, randomUUID()],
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

export function connectionsTo(env: NodeJS.ProcessEnv, project: string): Connections {
  let address: Address | undefined;
  return new Connections(() => (address ??= readAddress(env)), project);
}

export function openPostgresStore(env: NodeJS.ProcessEnv, project: string): Store {
  const database = connectionsTo(env, project);
  const listener = new Listener(database.address, project);
  const data = dataIn(database);
  return {
    ...data,
    location: locationOf(database),
    watch: (topic, changed) => listener.watch(topic, changed),
    create: () => database.withSession(async () => {}, createProject),
    inspect: () => inspect(database, data),
    async close() {
      listener.close();
      database.close();
    },
  };
}
