import { deepStrictEqual as same } from 'node:assert';
import { test } from 'uvu';
import { archived } from '../../src/store/archive.js';
import { openPostgresStore } from '../../src/store/postgres/index.js';
import { newProjectId, startPostgres } from '../support/postgres.js';
import { storeArchive } from '../support/store-archive.js';

const server = await startPostgres();

// Never rewrite these rows: what users have stored must open in every later release.
test('a page as it was first stored is found', async () => {
  const store = openPostgresStore(server.env(), 'frozen');
  await store.create();
  await server.sql(`insert into comunicate.collections values ('frozen', 'archive/tasks/1', 'a stamp'),
    ('frozen', 'archive/tasks/1 rest', '{"items":[["T1000",{"id":"T1000","title":"Add sorting"}]]}')`);
  const items = [{ id: 'T1000', title: 'Add sorting' }];
  same([await archived(store, 'tasks'), await archived(store, 'tasks', ['T1000'])], [items, items]);
  await store.close();
});
test.run();

storeArchive('PostgreSQL', () => {
  const project = newProjectId();
  return () => openPostgresStore(server.env(), project);
});
