// Which version of the tables a database has, and bringing it up to ours.
import { type Failure, undecided } from '../../core/answers/failure.js';
import { type Address, URL_VARIABLE } from './address.js';
import { DatabaseFailure } from './failures.js';
import { MIGRATIONS, VERSION } from './migrations.js';
import type { DatabaseSession } from './session.js';

/** Any number will do, as long as it stays the same. */
const MIGRATION_LOCK = 0x636f6d75;

function checkVersion({ name }: Address, version: number, known = MIGRATIONS.length): void {
  if (version <= known) return;
  throw undecided(
    `the database at ${name} has schema version ${version}, and this comunicate knows only ${known}`,
    'a newer comunicate migrated it: upgrade this one',
  );
}

/** An older schema is for the next connection to migrate. */
export function checkCurrent(address: Address, version: number): void {
  checkVersion(address, version);
  if (version === MIGRATIONS.length) return;
  throw new DatabaseFailure('stale', `the database at ${address.name} has the older schema version ${version}`);
}

export function noProject({ name }: Address, project: string): Failure {
  return undecided(
    `the database at ${name} holds no project \`${project}\``,
    `check ${URL_VARIABLE}; if the project is new there, a person starts it with \`comunicate init\``,
  );
}

/** 0 for a database that has none of our tables. */
async function versionOf(session: DatabaseSession): Promise<number> {
  const tables = await session.query(
    "select from pg_tables where (schemaname, tablename) = ('comunicate', 'migrations')",
  );
  const [found] = tables.length > 0 ? await session.query<{ version: number }>(`select ${VERSION} as version`) : [];
  return found?.version ?? 0;
}

async function makeSchema(session: DatabaseSession): Promise<void> {
  const [{ encoding } = {}] = await session.query<{ encoding?: string }>(
    "select current_setting('server_encoding') as encoding",
  );
  if (encoding !== 'UTF8') {
    throw undecided(
      `the database at ${session.address.name} has the encoding ${encoding}, which cannot hold all text`,
      'use one made with `createdb --encoding UTF8 --template template0`',
    );
  }
  // Even with `if not exists` it takes a right on the database, which a user who was given the schema may lack.
  const schemas = await session.query("select from pg_namespace where nspname = 'comunicate'");
  if (schemas.length === 0) await session.query('create schema comunicate');
  await session.query(`
    create table if not exists comunicate.migrations (
      version integer primary key,
      applied_at timestamptz not null default now()
    )`);
}

/** Runs the migrations that are due, all or none, while no other process writes. */
export async function migrate(session: DatabaseSession, migrations = MIGRATIONS): Promise<void> {
  const applied = async (): Promise<number> => {
    const version = await versionOf(session);
    checkVersion(session.address, version, migrations.length);
    return version;
  };
  if ((await applied()) === migrations.length) return;
  const work = async (): Promise<void> => {
    await session.query(`select pg_advisory_xact_lock(${MIGRATION_LOCK})`);
    const version = await applied();
    if (version === migrations.length) return;
    if (version === 0) await makeSchema(session);
    // Every writer reads this table first, so this waits for those at work and holds back the rest.
    await session.query('lock table comunicate.migrations');
    for (const [before, statements] of migrations.entries()) {
      if (before < version) continue;
      await session.query(statements);
      await session.query('insert into comunicate.migrations (version) values ($1)', [before + 1]);
    }
  };
  await session.transaction(work, { long: true });
}

/** What a new connection must find. A project that is missing is never taken for one with no claims. */
export async function checkProject(session: DatabaseSession, project: string): Promise<void> {
  const version = await versionOf(session);
  checkVersion(session.address, version);
  if (version === 0) throw noProject(session.address, project);
  if (version < MIGRATIONS.length) await migrate(session);
  const found = await session.query('select from comunicate.projects where id = $1', [project]);
  if (found.length === 0) throw noProject(session.address, project);
}
