// The form of a store file.
import { gunzipSync } from 'node:zlib';
import { type Failure, undecided } from '../../core/answers/failure.js';
import type { Shape } from '../../core/records/shape.js';

export const FORMAT_VERSION = 2;

/** Version 1 has the same form. What differs in its tasks and handoffs is for `../upgrade.ts`. */
export const isKnownVersion = (version: unknown): boolean => version === 1 || version === FORMAT_VERSION;

export interface DocumentSpec<State> {
  /** Relative to the store's folder, with `/`. One that ends in `.gz` is compressed. */
  file: string;
  empty: State;
  shape: Shape<unknown>;
  /** The file whose lock covers this one, and by which it is known to exist. */
  partOf?: string;
}

export function damaged(file: string, how: string): Failure {
  return undecided(`\`${file}\` is damaged: ${how}`, 'restore it from its spare copy: `comunicate doctor --fix`');
}

export type Parsed<State> = { state: State } | { damage: string } | { newer: number };

export function parseDocument<State>(spec: DocumentSpec<State>, bytes: Uint8Array | undefined): Parsed<State> {
  if (!bytes) return { damage: 'it is missing' };
  const isGzip = spec.file.endsWith('.gz');
  let value: Record<string, unknown> | null;
  try {
    value = JSON.parse(new TextDecoder().decode(isGzip ? gunzipSync(bytes) : bytes));
  } catch {
    // The parser's own message quotes the file, which may hold mail.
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
