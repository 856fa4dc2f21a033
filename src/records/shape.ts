// The shape of a stored record, from which its type and its checks follow. Not zod, which a commit cannot afford to
// load.
import { timestamp } from '../base/text.js';

/**
 * Returns the value or throws a `Misfit`. A store's file need only hold what the code relies on, so that every file
 * that once opened still does. `strict` is what an import demands, and what `doctor` and an export warn of.
 */
export type Shape<Value> = (value: unknown, strict?: boolean) => Value;
export type Fields = Record<string, Shape<unknown>>;

type Flat<Both> = { [Name in keyof Both]: Both[Name] };
export type RecordOf<Of extends Fields> = Flat<
  { [Name in keyof Of as undefined extends ReturnType<Of[Name]> ? never : Name]: ReturnType<Of[Name]> } & {
    [Name in keyof Of as undefined extends ReturnType<Of[Name]> ? Name : never]?: ReturnType<Of[Name]>;
  }
>;

/** A value that does not fit its shape. The message names the field and never quotes the value, which may be mail. */
export class Misfit extends Error {
  constructor(
    readonly rule: string,
    readonly path: (string | number)[] = [],
  ) {
    super(path.length > 0 ? `\`${path.join('.')}\`: ${rule}` : rule);
  }
}

export function misfit(rule: string): never {
  throw new Misfit(rule);
}

/** Reads a part of something, and adds the part's name to a misfit. */
export function part<Value>(name: string | number, shape: Shape<Value>, value: unknown, strict?: boolean): Value {
  try {
    return shape(value, strict);
  } catch (error) {
    throw error instanceof Misfit ? new Misfit(error.rule, [name, ...error.path]) : error;
  }
}

export function strictly<Value>(shape: Shape<Value>, holds: (value: Value) => boolean, rule: string): Shape<Value> {
  return (value, strict) => (!strict || holds(shape(value, strict)) ? shape(value, strict) : misfit(rule));
}

export const text: Shape<string> = (value) => (typeof value === 'string' ? value : misfit('it must be text'));
export const number: Shape<number> = (value) => (typeof value === 'number' ? value : misfit('it must be a number'));
export const flag: Shape<boolean> = (value) => (typeof value === 'boolean' ? value : misfit('it must be a boolean'));
export const count = strictly(number, (value) => Number.isSafeInteger(value) && value >= 0, 'it must be a count');
export const texts = listOf(text);

export const time: Shape<string> = (value, strict) => {
  const parsed = typeof value === 'string' ? Date.parse(value) : Number.NaN;
  if (Number.isNaN(parsed) || (strict && !/^\d{4}-\d\d-\d\dT[\d:.]+(Z|[+-]\d\d:\d\d)$/.test(value as string))) {
    misfit('it must be a time such as 2030-01-02T03:04:05Z');
  }
  return strict ? timestamp(parsed) : (value as string);
};

export function oneOf<const Word>(words: readonly Word[]): Shape<Word> {
  return (value) => (words.includes(value as Word) ? (value as Word) : misfit(`it must be one of ${words.join(', ')}`));
}

export function optional<Value>(shape: Shape<Value>): Shape<Value | undefined> {
  return (value, strict) => (value === undefined ? undefined : shape(value, strict));
}

/** For a field that version 1 of the files never checked. A record that lacks it reads as if it held `fallback`. */
export function lax<Value>(shape: Shape<Value>, fallback?: Value): Shape<Value> {
  return (value, strict) => (strict ? shape(value ?? fallback, strict) : ((value ?? fallback) as Value));
}

export const laxTime = lax(time, '1970-01-01T00:00:00.000Z');

/** In a file any text will do. */
export function laxOneOf<const Word>(words: readonly Word[]): Shape<Word> {
  return (value, strict) => (strict ? oneOf(words)(value) : (text(value) as Word));
}

export function listOf<Value>(shape: Shape<Value>): Shape<Value[]> {
  return (value, strict) =>
    Array.isArray(value) ? value.map((item, at) => part(at, shape, item, strict)) : misfit('it must be a list');
}

/** An unknown field may be a newer version's. Reading keeps it, and an import refuses it. */
export function record<Of extends Fields>(fields: Of): Shape<RecordOf<Of>> {
  const names = Object.keys(fields);
  return (value, strict) => {
    if (typeof value !== 'object' || value === null) misfit('it must be an object');
    let read = value as Record<string, unknown>;
    names.forEach((name) => {
      const field = part(name, fields[name] as Shape<unknown>, read[name], strict);
      if (field !== read[name]) read = { ...read, [name]: field };
    });
    const unknown = strict && Object.keys(read).find((name) => !Object.hasOwn(fields, name));
    if (typeof unknown === 'string') misfit(`this comunicate knows no field \`${unknown.slice(0, 40)}\``);
    return read as RecordOf<Of>;
  };
}
