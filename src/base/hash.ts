import { createHash } from 'node:crypto';

/** In hex. Stored ids, tokens' hashes and file names are made with it, so it cannot change. */
export function sha256(text: string): string {
  return createHash('sha256').update(text).digest('hex');
}

export function hashOfJson(value: unknown): string {
  return sha256(JSON.stringify(value));
}
