import { deepStrictEqual as same } from 'node:assert';
import { readFileSync } from 'node:fs';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { archived } from '../../src/store/archive.js';
import { openPostgresStore } from '../../src/store/postgres/index.js';
import { MIGRATIONS } from '../../src/store/postgres/schema.js';
import { startPostgres } from '../support/postgres.js';
import { ok, repository } from '../support/sandbox.js';
import { addCommits, CONFIG, frozen, goesOn } from '../support/version-1-work.js';

const server = await startPostgres();

// Never rewrite these rows: what users have stored must open in every later release.
await server.sql(`create schema comunicate;
  create table comunicate.migrations (version integer primary key, applied_at timestamptz not null default now());
  insert into comunicate.migrations values (1);
  ${MIGRATIONS[0]}
  ${readFileSync(frozen('postgres.sql'), 'utf8')}
  ${readFileSync(frozen('../version-1-rest/postgres.sql'), 'utf8')}
  create user "Only rows" password '${server.password}';
  grant usage on schema comunicate to "Only rows";
  grant select, insert, update, delete on all tables in schema comunicate to "Only rows";
  insert into comunicate.projects (id) values ('frozen');
  insert into comunicate.collections values ('frozen', 'archive/tasks/1', 'a stamp'),
    ('frozen', 'archive/tasks/1 rest', '{"items":[["T1000",{"id":"T1000","title":"Add sorting"}]]}')`);

test('a database of version 1 is migrated, and the work in it goes on', async () => {
  const config = JSON.stringify({ ...CONFIG, store: { postgres: true, project: 'shop' } });
  const repo = repository({ remote: true, files: { '.comunicaterc': config } }).with(server.env());
  ok(repo.cli('install-hooks'));
  addCommits(repo);
  goesOn(repo);
  assert.equal(
    await server.sql("select stage, history -> -1 ->> 'event' as last from comunicate.tasks where id = 'T7'"),
    [{ stage: 'landed', last: 'landed' }],
  );
  assert.equal(await server.sql('select max(version) from comunicate.migrations'), [{ max: 2 }]);
});

test('a page as it was first stored is found', async () => {
  const store = openPostgresStore(server.env(), 'frozen');
  const items = [{ id: 'T1000', title: 'Add sorting' }];
  same([await archived(store, 'tasks'), await archived(store, 'tasks', ['T1000'])], [items, items]);
  await store.close();
});

test('all that version 1 kept in `rest` rows is read as it was written, and those rows are gone', async () => {
  const store = openPostgresStore(server.env(), 'rests');
  for (const [name, state] of Object.entries(
    JSON.parse(readFileSync(frozen('../version-1-rest/states.json'), 'utf8')),
  )) {
    same(await (store.context[name] ?? store[name]).read(), state, name);
  }
  same(await server.sql("select name from comunicate.collections where name like '% rest'"), []);
  await store.close();
});

test('a user who was given the tables of version 1 can still work', async () => {
  await openPostgresStore(server.env(), 'limited').create();
  const store = openPostgresStore(server.env({ user: 'Only rows' }), 'limited');
  const state = { allowances: [{ agentId: 'ann', path: 'a' }] };
  await store.allowances.update(() => ({ state }));
  same(await openPostgresStore(server.env(), 'limited').allowances.read(), state);
  await store.close();
});

test.run();
