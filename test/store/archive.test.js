import { openFileStore } from '../../src/store/files/index.js';
import { scratchFolder } from '../support/sandbox.js';
import { storeArchive } from '../support/store-archive.js';

storeArchive('files', () => {
  const folder = scratchFolder();
  return () => openFileStore(folder, false);
});
