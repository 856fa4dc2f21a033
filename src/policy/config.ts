// Reads the config, and explains its mistakes.
import { defaultLoadersSync } from 'cosmiconfig';
import { closest } from 'fastest-levenshtein';
import { type ParseError, parse, stripComments } from 'jsonc-parser';
import type { z } from 'zod';
import { usage } from '../base/failure.js';
import { checkLimit } from '../base/limits.js';
import { asMeant, configSchema, exactJsonSchema, type SchemaNode } from './config-schema.js';
import type { Config } from './policy-rules.js';

const FAULTS_SHOWN = 20;

/** The typing mistakes that a YAML error describes only by their effect. */
function likelyCause(text: string, reason: string): string | undefined {
  const hidden = text.split('\n').findIndex((line) => line.includes('\u00a0'));
  if (/^```/m.test(text)) return "take out Markdown's ``` lines";
  if (hidden >= 0) return `line ${hidden + 1} holds a no-break space: type a plain one in its place`;
  if (reason.includes('escape')) return 'write paths with `/`, or put them in single quotes';
  return reason.includes('alias') ? 'put a pattern that starts with `*` in quotes' : undefined;
}

/** JSON is YAML once its comments are gone, and the YAML loader also catches a key that is given twice. */
function load(file: string, text: string): unknown {
  const errors: ParseError[] = [];
  parse(text, errors, { allowTrailingComma: true });
  try {
    // Only the loader: an explorer would read, and run, a `.config/config.js`.
    // It would also follow `$import`, and skip a file that it cannot read. Other people's YAML goes through the `yaml`
    // package instead, which accepts unknown tags and limits aliases.
    return defaultLoadersSync['.yaml'](file, errors.length === 0 ? stripComments(text, ' ').trim() : text);
  } catch (error) {
    const { reason, mark, message } = error as { reason?: string; mark?: { line: number }; message: string };
    const where = `\`${file}\`${mark ? `, line ${mark.line + 1}` : ''}`;
    throw usage(`${where}: ${reason ?? message}`, likelyCause(text, reason ?? ''));
  }
}

/** A key with nothing after it is not set, but a role or an agent needs no more than its name. */
function withoutBlanks(file: string, loaded: unknown): unknown {
  let budget = 0;
  const copy = (value: unknown, keys: string[]): unknown => {
    // YAML aliases can make a small file stand for a huge or endless one.
    budget += keys.length + (typeof value === 'string' ? value.length : 0) / 2;
    checkLimit('configBytes', Math.ceil(budget / 2), `\`${file}\`, with its aliases written out,`);
    if (Array.isArray(value)) return value.map((item) => copy(item, [...keys, '']));
    if (typeof value !== 'object' || value === null) return value;
    const named = keys.length === 1 && (keys[0] === 'roles' || keys[0] === 'agents');
    const entries = Object.entries(value).filter(([, item]) => named || item !== null);
    return Object.fromEntries(entries.map(([key, item]) => [key, copy(item ?? {}, [...keys, key])]));
  };
  return copy(loaded ?? {}, []);
}

function keysAt(path: PropertyKey[]): string[] {
  const step = (node: SchemaNode | undefined, key: PropertyKey): SchemaNode | undefined =>
    node?.properties?.[String(key)] ?? node?.items ?? node?.additionalProperties;
  return Object.keys(path.reduce(step, exactJsonSchema())?.properties ?? {});
}

function describe(issue: z.core.$ZodIssue): string[] {
  const at = (...more: string[]): string => `\`${[...issue.path.map(String), ...more].join('.')}\``;
  if (issue.code === 'unrecognized_keys') {
    const known = keysAt(issue.path);
    return issue.keys
      .slice(0, FAULTS_SHOWN)
      .map((key) => `${at(key)}: unknown key${known.length > 0 ? `; the nearest is \`${closest(key, known)}\`` : ''}`);
  }
  const message = issue.code === 'invalid_key' ? issue.issues[0]?.message : issue.message;
  return [issue.path.length > 0 ? `${at()}: ${message}` : 'it must hold keys with values, such as `open: [yarn.lock]`'];
}

/** Throws a usage failure that names the file and each key at fault. */
export function parseConfig(file: string, text: string): Config {
  const { data, error } = configSchema.safeParse(asMeant(withoutBlanks(file, load(file, text)), exactJsonSchema()));
  if (data) return data;
  const faults = error.issues.slice(0, FAULTS_SHOWN).flatMap(describe);
  throw usage(`\`${file}\`: ${faults.join('; ')}`);
}
