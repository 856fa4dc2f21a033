import { newProjectId, startPostgres } from '../support/postgres.js';
import { openPostgresStore, storeAdditions } from '../support/store-additions.js';

// An addition must work for a user who may change rows and no table.
const server = await startPostgres();
await openPostgresStore(server.env(), 'first').create();
await server.sql(`create user limited password '${server.password}'`);
await server.sql('grant usage on schema comunicate to limited');
await server.sql('grant select, insert, update, delete on all tables in schema comunicate to limited');

storeAdditions('PostgreSQL', () => {
  const project = newProjectId();
  return (version) => version.openPostgresStore(server.env({ user: 'limited' }), project);
});
