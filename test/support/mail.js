// Mail to put straight into a store.
import { randomBytes } from 'node:crypto';
import { openFileStore } from '../../src/store/files/index.js';

export function letter(fields = {}) {
  const id = `m${randomBytes(8).toString('hex')}`;
  const content = 'The user list is paginated now, so please read the contract again.';
  const sentAt = new Date().toISOString();
  return {
    id,
    senderId: 'backend',
    to: '*',
    content,
    type: 'text',
    priority: 'normal',
    threadId: id,
    sentAt,
    ...fields,
  };
}

/** For `mail.load`. */
export function messages(recipientId, count, fieldsAt = () => ({})) {
  return Array.from({ length: count }, (_, at) => ({ ...letter(), recipientId, sequence: at + 1, ...fieldsAt(at) }));
}

/** The store of a sandbox repository. */
export function storeOf(repo) {
  return openFileStore(repo.path('.git/comunicate'), true);
}

/** Replaces its claims with so many of one agent. */
export function seedClaims(repo, agentId, count, pathAt = (at) => `lib/part${at % 50}/file${at}.ts`) {
  const [claimedAt, expiresAt] = [0, 3_600_000].map((ahead) => new Date(Date.now() + ahead).toISOString());
  const claim = (at) => ({ path: pathAt(at), agentId, reason: 'seeded', claimedAt, expiresAt, sequence: at + 1 });
  const claims = Array.from({ length: count }, (_, at) => claim(at));
  return storeOf(repo).claims.update(() => ({ state: { sequence: count, claims }, result: undefined }));
}
