// The tables, and migrating a database to them.
import { type Failure, undecided } from '../../base/failure.js';
import { type Address, URL_VARIABLE } from './address.js';
import { DatabaseFailure } from './failures.js';
import type { DatabaseSession } from './session.js';

/**
 * Version 1 kept what had no column in rows of `collections` named `<kind> rest`, as `{"<list>": [[key, fields], …]}`.
 * PostgreSQL's JSON functions refuse the escapes of NUL and half a surrogate pair, so those become our own first.
 */
const MOVE_REST_ROWS = String.raw`
  with rest as (
    delete from comunicate.collections where name like '% rest'
    returning project, left(name, -5) as collection, regexp_replace(
      replace(stamp, E'\\\\', E'\\u005c'), E'\\\\u(0000|d[89a-f][0-9a-f]{2})', chr(64976) || E'\\1', 'g'
    )::json as lists
  ), moved as (
    select project, collection, list, position, item ->> 0 as key, item -> 1 as fields
    from rest, json_each(lists) part (list, items), json_array_elements(items) with ordinality one (item, position)
  ), ${[
    ['agents', "'agents', 'agents', t.id"],
    ['claims', "'claims', 'claims', t.sequence::text"],
    ['tasks', "'tasks', 'tasks', t.id"],
    ['handoffs', "'handoffs', 'handoffs', t.id"],
    ['context', "'context/' || t.section, 'entries', t.key"],
    ['review_attempts', "'reviews', 'attempts', t.agent_id || ' ' || t.branch"],
    ['waivers', "'reviews', 'waivers', t.finding ->> 'id'"],
  ].map(
    ([table, place]) => `${table} as (
      update comunicate.${table} t set fields = m.fields from moved m
      where (m.project, m.collection, m.list, m.key) = (t.project, ${place}))`,
  )}
  insert into comunicate.records select project, collection, list, position, fields from moved
  where collection !~ '^(agents|claims|tasks|handoffs|reviews|context/.*)$'`;

/** The schema's version is the number of these that have run. Never change a released migration: add another. */
export const MIGRATIONS: readonly string[] = [
  `
  create table comunicate.projects (
    id text primary key,
    admin_token_hash text,
    claim_sequence bigint not null default 0,
    created_at timestamptz not null default now()
  );

  create table comunicate.collections (
    project text not null references comunicate.projects on delete cascade,
    name text not null,
    stamp text not null,
    primary key (project, name)
  );

  create table comunicate.agents (
    project text not null references comunicate.projects on delete cascade,
    position bigint not null,
    id text not null,
    role text,
    domains text[] not null,
    capabilities text[] not null,
    token_hash text,
    run_tokens json,
    declared boolean,
    created_at timestamptz not null,
    primary key (project, position),
    unique (project, id)
  );

  create table comunicate.heartbeats (
    project text not null references comunicate.projects on delete cascade,
    agent_id text not null,
    seen_at timestamptz not null,
    primary key (project, agent_id)
  );

  create table comunicate.claims (
    project text not null references comunicate.projects on delete cascade,
    position bigint not null,
    path text not null,
    agent_id text not null,
    reason text not null,
    claimed_at timestamptz not null,
    expires_at timestamptz not null,
    sequence bigint not null,
    primary key (project, position),
    unique (project, sequence)
  );

  create table comunicate.tasks (
    project text not null references comunicate.projects on delete cascade,
    position bigint not null,
    id text not null,
    title text not null,
    description text not null,
    status text not null,
    assignee text,
    dependencies text[] not null,
    created_by text not null,
    created_at timestamptz not null,
    updated_at timestamptz not null,
    primary key (project, position),
    unique (project, id)
  );

  create table comunicate.context (
    project text not null references comunicate.projects on delete cascade,
    section text not null,
    position bigint not null,
    key text not null,
    value text not null,
    author text not null,
    version bigint not null,
    updated_at timestamptz not null,
    primary key (project, section, position)
  );

  create table comunicate.inboxes (
    project text not null references comunicate.projects on delete cascade,
    agent_id text collate "C" not null,
    sequence bigint not null default 0,
    announced bigint not null default 0,
    primary key (project, agent_id)
  );

  create type comunicate.priority as enum ('low', 'normal', 'high', 'urgent');

  create table comunicate.messages (
    project text not null,
    recipient_id text collate "C" not null,
    sequence bigint not null,
    id text not null,
    sender_id text not null,
    "to" text not null,
    content text not null,
    type text not null,
    priority comunicate.priority not null,
    thread_id text not null,
    reply_to text,
    sent_at timestamptz not null,
    read_at timestamptz,
    archived boolean not null default false,
    primary key (project, recipient_id, sequence),
    foreign key (project, recipient_id) references comunicate.inboxes on delete cascade
  );
  create index on comunicate.messages (project, recipient_id, priority desc, sequence) where read_at is null;
  create index on comunicate.messages (project, id);
  create index on comunicate.messages (project, thread_id);
  create index on comunicate.messages (project, sent_at);

  create table comunicate.review_attempts (
    project text not null references comunicate.projects on delete cascade,
    position bigint not null,
    agent_id text not null,
    branch text not null,
    failures bigint not null,
    findings json not null,
    whole_branch boolean not null,
    halted_at timestamptz,
    primary key (project, position)
  );

  create table comunicate.waivers (
    project text not null references comunicate.projects on delete cascade,
    position bigint not null,
    finding json not null,
    reason text not null,
    at timestamptz not null,
    primary key (project, position)
  );

  create table comunicate.handoffs (
    project text not null references comunicate.projects on delete cascade,
    position bigint not null,
    id text not null,
    agent_id text,
    branch text not null,
    commit text not null,
    base_branch text,
    title text not null,
    story text,
    documented json not null,
    task_id text,
    receipts text[] not null,
    has_bundle boolean not null,
    created_at timestamptz not null,
    pushed_to text,
    pull_request text,
    shipped_at timestamptz,
    primary key (project, position),
    unique (project, id)
  );

  create table comunicate.bundles (
    project text not null references comunicate.projects on delete cascade,
    handoff_id text not null,
    part integer not null,
    bytes bytea not null,
    primary key (project, handoff_id, part)
  );

  create table comunicate.audit (
    project text not null references comunicate.projects on delete cascade,
    position bigint generated always as identity,
    at timestamptz not null,
    actor text not null,
    door text not null,
    action text not null,
    outcome text not null,
    subjects text[],
    violations json,
    primary key (project, position)
  );
  `,
  // The rows of version 1 are upgraded by `records/version-1.ts`, as the files are.
  `
  alter table comunicate.tasks
    add stage text,
    add started_from text,
    add landed_commit text,
    add history json,
    add fields json;

  alter table comunicate.handoffs
    add own text[],
    add borrowed json,
    add ended_at timestamptz,
    add fields json;

  alter table comunicate.agents add fields json;
  alter table comunicate.claims add fields json;
  alter table comunicate.context add fields json;
  alter table comunicate.review_attempts add fields json;
  alter table comunicate.waivers add fields json;

  create table comunicate.records (
    project text not null references comunicate.projects on delete cascade,
    collection text not null,
    list text not null,
    position bigint not null,
    fields json,
    primary key (project, collection, list, position)
  );

  -- Whoever could use the rows that move there may use the new table.
  do $$ declare held record; begin
    for held in select privilege_type, coalesce(nullif(grantee, 0)::regrole::text, 'public') as who
      from pg_class, aclexplode(coalesce(relacl, acldefault('r', relowner))) where oid = 'comunicate.collections'::regclass
    loop execute format('grant %s on comunicate.records to %s', held.privilege_type, held.who); end loop;
  end $$;

  ${MOVE_REST_ROWS}
  `,
];

export const VERSION = '(select coalesce(max(version), 0) from comunicate.migrations)';
/** For a statement that writes outside a transaction: it leaves a newer schema alone. */
export const IS_OUR_VERSION = `${VERSION} = ${MIGRATIONS.length}`;

/** For a transaction that sends its changes before it has any answer: under another schema it divides by zero. */
export const ONLY_OUR_VERSION = `1 / (${IS_OUR_VERSION})::int`;

/** Any number will do, as long as it stays the same. */
const MIGRATION_LOCK = 0x636f6d75;

/**
 * The condition of a write that is one statement, and that a crash of the database may lose. It makes its own settings.
 * `lockWait` is the parameter that holds `lockWaitMs`.
 */
export function unsynced(lockWait: string): string {
  return `${IS_OUR_VERSION}
    and set_config('synchronous_commit', 'off', true) || set_config('lock_timeout', ${lockWait}, true) is not null`;
}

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
