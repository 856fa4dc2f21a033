import { openPostgresStore } from '../../src/store/postgres/index.js';
import { newProjectId, startPostgres } from '../support/postgres.js';
import { storeArchive } from '../support/store-archive.js';

const server = await startPostgres();

storeArchive('PostgreSQL', () => {
  const project = newProjectId();
  return () => openPostgresStore(server.env(), project);
});
