import { createHash, timingSafeEqual } from 'node:crypto';

/** A token has 128 random bits, so a fast hash with no salt is enough. */
export function hashToken(token: string): string {
  return createHash('sha256').update(token).digest('hex');
}

/** Compares a token with stored hashes, in constant time. */
export function tokenMatcher(token: string): (hash: string | undefined) => boolean {
  const given = Buffer.from(hashToken(token));
  return (hash) => {
    const stored = Buffer.from(hash ?? '');
    return stored.length === given.length && timingSafeEqual(stored, given);
  };
}

/** A client that cannot expand `${NAME}` passes it on as it is, and means "not set". */
export function settingValue(raw: string | undefined): string | undefined {
  const value = raw?.trim();
  return value && !value.startsWith('${') ? value : undefined;
}
