// The form of a store file. Checked by hand, because a commit cannot afford to load zod.
import { type Failure, undecided } from '../../core/answers/failure.js';

export const FORMAT_VERSION = 1;

export interface DocumentSpec<State> {
  /** Relative to the store's folder, with `/`. */
  file: string;
  empty: State;
  /** Whether parsed JSON has all that the code will rely on. */
  isValid(value: Record<string, unknown>): boolean;
}

type Check = (value: unknown) => boolean;

export const isText: Check = (value) => typeof value === 'string';
export const isNumber: Check = (value) => typeof value === 'number';
export const isTime: Check = (value) => typeof value === 'string' && !Number.isNaN(Date.parse(value));

export function optional(check: Check): Check {
  return (value) => value === undefined || check(value);
}

export function listOf(check: Check): Check {
  return (value) => Array.isArray(value) && value.every(check);
}

export function shaped(fields: Record<string, Check>): Check {
  const checks = Object.entries(fields);
  return (value) =>
    typeof value === 'object' && value !== null && checks.every(([key, check]) => check(Reflect.get(value, key)));
}

export function damaged(file: string, how: string): Failure {
  return undecided(`\`${file}\` is damaged: ${how}`, 'restore it from its spare copy: `comunicate doctor --fix`');
}

export type Parsed<State> = { state: State } | { damage: string } | { newer: number };

export function parseDocument<State>(spec: DocumentSpec<State>, bytes: Uint8Array): Parsed<State> {
  let value: Record<string, unknown> | null;
  try {
    value = JSON.parse(new TextDecoder().decode(bytes));
  } catch {
    // The parser's own message quotes the file, which may hold mail.
    return { damage: bytes.length === 0 ? 'it is empty' : 'it is not valid JSON' };
  }
  const { version, ...state } = value ?? {};
  if (typeof version === 'number' && version > FORMAT_VERSION) return { newer: version };
  if (version !== FORMAT_VERSION) return { damage: 'it has no format version' };
  return spec.isValid(state) ? { state: state as State } : { damage: 'a field is missing or has the wrong type' };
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
