// The format of a store file, and the lock under which one is written.
import { fstatSync, ftruncateSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { logIgnored } from '../../base/debug.js';
import { type Failure, undecided } from '../../base/failure.js';
import { type FileLock, openLock } from '../../base/file-lock.js';
import type { Shape } from '../../records/shape.js';

export const FORMAT_VERSION = 2;

/** Version 1 has the same form. What differs in its tasks and handoffs is for `records/version-1.ts`. */
export const isKnownVersion = (version: unknown): boolean => version === 1 || version === FORMAT_VERSION;

export interface DocumentSpec<State> {
  /** Relative to the store's folder, with `/`. A name that ends in `.gz` is compressed. */
  file: string;
  empty: State;
  shape: Shape<unknown>;
  /** The file whose lock covers this one, and by which it is known to exist. */
  partOf?: string;
}

type Parsed<State> = { state: State } | { damage: string } | { newer: number };

const HELD_SECONDS = 20;
const BUSY_SECONDS = 120;
const LONGEST_RETRY_MS = 40;

export function damaged(file: string, how: string): Failure {
  return undecided(`\`${file}\` is damaged: ${how}`, 'restore it from its spare copy: `comunicate doctor --fix`');
}

export function parseDocument<State>(spec: DocumentSpec<State>, bytes: Uint8Array | undefined): Parsed<State> {
  if (!bytes) return { damage: 'it is missing' };
  const isGzip = spec.file.endsWith('.gz');
  let value: Record<string, unknown> | null;
  try {
    value = JSON.parse(new TextDecoder().decode(isGzip ? gunzipSync(bytes) : bytes));
  } catch (error) {
    // The parser's own message quotes the file, which may hold mail.
    logIgnored(error);
    return { damage: bytes.length === 0 ? 'it is empty' : `it is not valid ${isGzip ? 'gzip' : 'JSON'}` };
  }
  const { version, ...state } = value ?? {};
  if (typeof version === 'number' && version > FORMAT_VERSION) return { newer: version };
  if (!isKnownVersion(version)) return { damage: 'it has no format version' };
  try {
    return { state: spec.shape(state) as State };
  } catch (error) {
    return { damage: (error as Error).message };
  }
}

export function stateOrThrow<State>(file: string, parsed: Parsed<State>): State {
  if ('state' in parsed) return parsed.state;
  throw 'newer' in parsed ? tooNew(file, parsed.newer) : damaged(file, parsed.damage);
}

export function tooNew(file: string, version: number): Failure {
  return undecided(
    `\`${file}\` has format version ${version}, and this comunicate knows only ${FORMAT_VERSION}`,
    'a newer comunicate wrote it: upgrade this one',
  );
}

export function documentText(state: unknown): string {
  return `${JSON.stringify({ version: FORMAT_VERSION, ...(state as object) }, null, 1)}\n`;
}

/** Each holder stamps the file, so a waiter can tell one that is stuck from many that take turns. */
async function waitFor(file: string, lock: FileLock): Promise<void> {
  const start = Date.now();
  let holder = { stamp: 0, since: start };
  for (let tries = 1; !lock.take(); tries++) {
    const now = Date.now();
    const stamp = fstatSync(lock.descriptor).mtimeMs;
    if (stamp !== holder.stamp) holder = { stamp, since: now };
    if (now - holder.since > HELD_SECONDS * 1000) {
      throw undecided(
        `another process has held \`${file}\` for ${HELD_SECONDS} seconds`,
        'try again; if it lasts, resume or end the comunicate process that is stopped',
      );
    }
    if (now - start > BUSY_SECONDS * 1000)
      throw undecided(`\`${file}\` has been busy for ${BUSY_SECONDS} seconds`, 'try again');
    // Waiters that ask too often take the processor from the holder.
    await new Promise((resolve) => setTimeout(resolve, 1 + Math.random() * Math.min(2 ** tries, LONGEST_RETRY_MS)));
  }
}

/** Runs `work` under a lock on `file`. `work` is synchronous, so that a lock is never held across a wait. */
export async function withLock<T>(file: string, work: () => T): Promise<T> {
  const lock = openLock(file);
  try {
    await waitFor(file, lock);
    // Unlike setting the time, this needs neither the file's ownership nor room on the disk.
    ftruncateSync(lock.descriptor);
    return work();
  } finally {
    lock.close();
  }
}
