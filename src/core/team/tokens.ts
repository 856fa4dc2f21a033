import { createHash, timingSafeEqual } from 'node:crypto';

/** A token has 96 random bits or more, so a fast hash with no salt is enough. */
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

const RUN_RANDOM_DIGITS = 24;

/**
 * A run's token: random digits, then a check of whose run it is and of the binding where it started. The check grants
 * nothing. It lets the token be recognised for what it was after the run has ended.
 */
export function runToken(random: string, agentId: string, binding = ''): string {
  const digits = random.slice(0, RUN_RANDOM_DIGITS);
  return digits + hashToken([digits, agentId, binding].join(' ')).slice(0, 8);
}

export function isRunToken(token: string, agentId: string, binding: string): boolean {
  return token === runToken(token, agentId, binding);
}

/** A client that cannot expand `${NAME}` passes it on as it is, and means "not set". */
export function settingValue(raw: string | undefined): string | undefined {
  const value = raw?.trim();
  return value && !value.startsWith('${') ? value : undefined;
}
