// The zod side of operations. The command line loads this file only for an operation that takes input.
import * as z from 'zod';
import { Failure } from '../base/failure.js';
import { quoted } from '../base/text.js';

const FAULTS_NAMED = 5;

/** Picked one by one, so that a bundle leaves out the rest of zod. */
const builders = {
  string: z.string,
  boolean: z.boolean,
  number: z.number,
  int: z.int,
  enum: z.enum,
  array: z.array,
  record: z.record,
  /** These three may be left out. */
  text: z.string().optional(),
  texts: z.array(z.string()).optional(),
  flag: z.boolean().optional(),
  /** One path or a list. The function gets a list. */
  paths: () =>
    z.union([z.string(), z.array(z.string())], 'Give a path or a list of paths').transform((paths) => [paths].flat()),
  /** zod's numbers are finite, and a program may set no limit. */
  orInfinity: (finite: z.ZodNumber) => z.union([finite, z.literal(Infinity)], 'Give a number'),
};

export type Builders = typeof builders;

interface HasInput {
  input?(z: Builders): z.ZodRawShape;
  strict?: boolean;
}

const schemas = new WeakMap<HasInput, z.ZodObject>();

export function inputSchema(declared: HasInput): z.ZodObject {
  const schema =
    schemas.get(declared) ?? (declared.strict ? z.strictObject : z.object)(declared.input?.(builders) ?? {});
  schemas.set(declared, schema);
  return schema;
}

/** Throws a usage failure that names the fields at fault. A field that is `null` counts as left out. */
export function parseInput(declared: HasInput, given: object, help?: string): Record<string, unknown> {
  const present = Object.fromEntries(Object.entries(given).filter(([, value]) => (value ?? undefined) !== undefined));
  const { data, error } = inputSchema(declared).safeParse(present);
  if (data) return data;
  const faults = error.issues.slice(0, FAULTS_NAMED).map((issue) => {
    if (issue.path.length === 0) return issue.message;
    const [name, value] = [quoted(issue.path.join('.')), present[String(issue.path[0])]];
    if (value === undefined) return `${name} is missing`;
    if (Number.isNaN(value)) return `${name} must be a number`;
    if (issue.code !== 'invalid_value') return `${name}: ${issue.message}`;
    return `${name} must be one of ${issue.values.join(', ')}, not ${quoted(String(value))}`;
  });
  throw new Failure('usage', faults.join('; '), help, error.issues[0]?.path[0]?.toString());
}
