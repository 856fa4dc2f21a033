import { deepStrictEqual as same } from 'node:assert';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { readAddress } from '../../src/store/postgres/address.js';
import { openPostgresStore } from '../../src/store/postgres/index.js';
import { MIGRATIONS, migrate } from '../../src/store/postgres/schema.js';
import { DatabaseSession } from '../../src/store/postgres/session.js';
import { startPostgres } from '../support/postgres.js';
import { claim, entry, failureOf, fill, letter, put, STATES } from '../support/store-samples.js';

const server = await startPostgres();
let databases = 0;

async function newDatabase(clauses = '') {
  const database = `db${++databases}`;
  await server.sql(`create database ${database} ${clauses}`);
  const sql = (text, values) => server.sql(text, values, { database });
  return {
    database,
    sql,
    open: (project = 'shop', login = {}) => openPostgresStore(server.env({ database, ...login }), project),
    /** Every row of every table, with the transaction that wrote it. */
    async rows() {
      const tables = await sql("select tablename from pg_tables where schemaname = 'comunicate'");
      const selects = tables.map(({ tablename }) => `select xmin || t::text as row from comunicate.${tablename} t`);
      return (await sql(`${selects.join(' union all ')} order by 1`)).map(({ row }) => row);
    },
    async migrate(migrations) {
      const session = new DatabaseSession(readAddress(server.env({ database })));
      await session.connect();
      await migrate(session, migrations).finally(() => session.end());
    },
  };
}

async function filled() {
  const made = await newDatabase();
  const store = made.open();
  await store.create();
  await fill(store);
  return { ...made, store };
}

test('twelve first starts at once make the tables once', async () => {
  const { open, sql } = await newDatabase();
  const stores = Array.from({ length: 12 }, (_, at) => open(`project-${at % 3}`));
  await Promise.all(stores.map((store) => store.create().finally(store.close)));
  assert.is((await sql('select from comunicate.migrations')).length, MIGRATIONS.length);
  assert.is((await sql('select from comunicate.projects')).length, 3);
});

test('a database without the project is never read as an empty store', async () => {
  const { open, sql } = await newDatabase();
  const check = async (store) => {
    for (const call of [
      store.claims.read,
      () => store.mail.unreadCount('bob'),
      () => put(store.claims, STATES.claims),
    ]) {
      assert.match((await failureOf(call())).message, 'holds no project `shop`');
    }
  };
  const store = open();
  await check(store);
  await open('another').create();
  await check(store);
  await store.create();
  await fill(store);
  await sql("delete from comunicate.projects where id = 'shop'");
  assert.match((await failureOf(store.claims.read())).message, 'holds no project');
  await store.create();
  await sql('drop schema comunicate cascade');
  await check(store);
});

test('a later migration keeps the data, and then this version refuses the database and leaves it alone', async () => {
  const { store: running, open, rows, sql, migrate } = await filled();
  await migrate([...MIGRATIONS, "alter table comunicate.claims add colour text default 'red'"]);
  same(await sql('select path, colour from comunicate.claims where sequence = 3'), [
    { path: 'src/3.ts', colour: 'red' },
  ]);
  const before = await rows();
  for (const store of [running, open()]) {
    await store.presence.touch('ann').catch(() => {});
    await store.audit.append(entry('late')).catch(() => {});
    const calls = [
      store.claims.read,
      () => put(store.claims, { sequence: 0, claims: [] }),
      () => store.mail.deliver(letter('late'), ['bob']),
      () => store.mail.take('bob', { limit: 1 }),
      () => store.bundles.remove('h1'),
      store.create,
    ];
    const cause = `has schema version ${MIGRATIONS.length + 1}, and this comunicate knows only ${MIGRATIONS.length}`;
    for (const call of calls) assert.match((await failureOf(call())).message, cause);
    assert.match((await store.inspect())[0].problem, cause);
  }
  same(await rows(), before);
});

test('migrations run all or none', async () => {
  const { rows, migrate } = await filled();
  const before = await rows();
  assert.match(
    (await failureOf(migrate([...MIGRATIONS, 'delete from comunicate.claims', 'select 1/0']))).message,
    'zero',
  );
  same(await rows(), before);
});

test('a change writes only the rows that changed, and a refusal none', async () => {
  const { store, open, rows } = await filled();
  const claims = Array.from({ length: 5000 }, (_, at) => claim(at + 1));
  await put(store.claims, { sequence: 5000, claims });
  const before = await rows();
  await open().claims.update(() => ({ result: 'refused' }));
  same(await rows(), before);
  await put(open().claims, { sequence: 5000, claims: [...claims.toSpliced(9, 2), claim(10, { reason: 'renewed' })] });
  const old = new Set(before);
  const written = (await rows()).filter((row) => !old.has(row));
  assert.is(written.length, 2, `the claim and the stamp, not ${written.length} rows`);
});

test('a user who is given only the tables can work, and one with no rights is told what it needs', async () => {
  const { open, sql, database } = await newDatabase();
  await sql(`create user limited password '${server.password}'`);
  const store = open('shop', { user: 'limited' });
  assert.match((await failureOf(store.create())).help, 'CREATE on the database');
  await open('first').create();
  await sql('grant usage on schema comunicate to limited');
  await sql('grant select, insert, update, delete on all tables in schema comunicate to limited');
  await store.create();
  await fill(store);
  assert.is(store.location, `postgres://127.0.0.1:${server.port}/${database} (project shop)`);
});

test('a wrong login is told without the password', async () => {
  const causes = [
    [{ password: 'hunter2' }, 'password authentication failed'],
    [{ password: '' }, 'asks for a password'],
    [{ database: 'absent' }, 'database "absent" does not exist'],
  ];
  for (const [login, cause] of causes) {
    const { kind, message, help } = await failureOf(openPostgresStore(server.env(login), 'shop').create());
    assert.is(kind, 'undecided');
    assert.match(message, cause);
    assert.not.match(message + help, /hunter2|secret-/);
  }
});

test('a database that cannot hold all text is refused', async () => {
  const { open } = await newDatabase('encoding LATIN1 template template0');
  assert.match((await failureOf(open().create())).message, 'the encoding LATIN1');
});

test('the audit log keeps its newest 500,000 entries', async () => {
  const { open, sql } = await newDatabase();
  const store = open();
  await store.create();
  await sql(`set session_replication_role = replica;
    insert into comunicate.audit (project, at, actor, door, action, outcome)
    select 'shop', now(), 'ann', 'cli', n, 'allowed' from generate_series(1, 500999) n`);
  await store.audit.append(entry('last'));
  same(await sql('select count(*)::int, min(position)::int from comunicate.audit'), [{ count: 500_000, min: 1001 }]);
});

test.run();
