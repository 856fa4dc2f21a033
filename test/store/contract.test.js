import { openFileStore } from '../../src/store/files/index.js';
import { scratchFolder } from '../support/sandbox.js';
import { storeContract } from '../support/store-contract.js';

storeContract('files', () => {
  const folder = scratchFolder();
  return () => openFileStore(folder, false);
});
