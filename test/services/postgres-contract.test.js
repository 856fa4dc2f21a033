import { openPostgresStore } from '../../src/store/postgres/index.js';
import { newProjectId, startPostgres } from '../support/postgres.js';
import { storeContract } from '../support/store-contract.js';
import { ODD } from '../support/store-samples.js';

// Settings that a team's own server may have, and that must make no difference.
const server = await startPostgres({
  timezone: 'Asia/Kathmandu',
  datestyle: 'SQL,DMY',
  default_transaction_isolation: 'serializable',
});

storeContract('PostgreSQL', () => {
  const project = `${newProjectId()} ${ODD}`;
  return () => openPostgresStore(server.env(), project);
});
