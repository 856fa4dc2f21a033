// An export is JSON Lines: a header, one `{"<kind>": {…}}` for each record, and a last line that counts them.
import type { z } from 'zod';
import { timestamp } from '../../core/answers/duration.js';
import { type Failure, usage } from '../../core/answers/failure.js';
import { checkLimit } from '../../core/answers/limits.js';
import { type Contents, KEYS, type ListName, type Lists, type WorkName } from '../../core/records/contents.js';
import { BUNDLE_PART, END, ITEMS, STORE } from './records.js';

const FORMAT = 'comunicate-store';
const VERSION = 1;
const BUNDLE_PART_BYTES = 768 * 1024;
const LISTS = Object.keys(ITEMS) as ListName[];

/** In ASCII, so that no editor's or terminal's idea of the encoding can change what it says. */
function lineOf(value: object): Buffer {
  const escaped = (unit: string): string => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return Buffer.from(`${JSON.stringify(value).replace(/[\u007f-\uffff]/g, escaped)}\n`);
}

function* recordsOf(contents: Contents): Generator<object> {
  const { adminTokenHash, claimSequence } = contents;
  yield { store: { adminTokenHash, claimSequence } };
  for (const name of LISTS) for (const item of contents[name]) yield { [name]: item };
  for (const [handoffId, bundle] of contents.bundles) {
    for (let at = 0; at === 0 || at < bundle.length; at += BUNDLE_PART_BYTES) {
      const base64 = Buffer.from(bundle.subarray(at, at + BUNDLE_PART_BYTES)).toString('base64');
      yield { bundles: { handoffId, base64 } };
    }
  }
}

export function exportBytes(contents: Contents, now: number): Buffer {
  const records = Array.from(recordsOf(contents), lineOf);
  const header = lineOf({ format: FORMAT, version: VERSION, exportedAt: timestamp(now) });
  return Buffer.concat([header, ...records, lineOf({ end: { records: records.length } })]);
}

/** The parser's own message quotes the line, which may hold mail. */
function objectIn(line: string): Record<string, unknown> {
  try {
    return { ...JSON.parse(line) };
  } catch {
    return {};
  }
}

function checkHeader(file: string, { format, version }: Record<string, unknown>): void {
  if (format === FORMAT && version === VERSION) return;
  if (format === FORMAT && typeof version === 'number' && version > VERSION) {
    throw usage(
      `\`${file}\` has format version ${version}, and this comunicate knows only ${VERSION}`,
      'a newer comunicate wrote it: upgrade this one',
    );
  }
  throw usage(
    `\`${file}\` does not start as an export does`,
    'give a file as `comunicate store export` writes it: one JSON record a line, in UTF-8, not compressed',
  );
}

/** Reads and checks all of it, so that nothing is imported from a file that is wrong further down. */
export async function parseExport(file: string, lines: AsyncIterable<string>): Promise<Contents> {
  const lists = Object.fromEntries(LISTS.map((name) => [name, [] as unknown[]]));
  const parts = new Map<string, Buffer[]>();
  const keys = new Set<string>();
  let store: z.infer<typeof STORE> | undefined;
  let end: z.infer<typeof END> | undefined;
  let [number, filled] = [0, 0];
  const wrong = (how: string): Failure => usage(`\`${file}\`, line ${number}: ${how}`, 'nothing was imported');

  for await (const line of lines) {
    number++;
    if (line.trim() === '') continue;
    const record = objectIn(line.trim());
    if (filled++ === 0) {
      checkHeader(file, record);
      continue;
    }
    const [kind, ...more] = Object.keys(record);
    if (end) throw wrong('there is more after the end of the export');
    if (kind === undefined || more.length > 0) throw wrong('it is cut short, or is not one JSON record');
    const checked = <T>(schema: z.ZodType<T>): T => {
      const { data, error } = schema.safeParse(record[kind]);
      if (!error) return data;
      throw wrong(error.issues.map(({ path, message }) => `\`${[kind, ...path].join('.')}\`: ${message}`)[0] ?? '');
    };
    if (kind === 'store') store = checked(STORE);
    else if (kind === 'end') end = checked(END);
    else if (kind === 'bundles') {
      const { handoffId, base64 } = checked(BUNDLE_PART);
      parts.set(handoffId, [...(parts.get(handoffId) ?? []), Buffer.from(base64, 'base64')]);
    } else if (Object.hasOwn(ITEMS, kind)) {
      const item = checked<unknown>(ITEMS[kind as ListName]);
      const key = kind in KEYS ? `${kind} ${KEYS[kind as WorkName](item as never)}` : undefined;
      if (key && keys.has(key)) throw wrong(`an earlier line has the same one of the \`${kind}\``);
      if (key) keys.add(key);
      lists[kind]?.push(item);
    } else throw wrong(`there is no kind of record \`${kind.slice(0, 40)}\``);
  }

  if (filled === 0) throw usage(`\`${file}\` is empty`);
  if (!end || !store || end.records !== filled - 2) {
    const how = end
      ? `its last line counts ${end.records} records, and it has ${filled - 2}`
      : 'its last line is missing';
    throw usage(`\`${file}\` is not whole: ${how}`, 'nothing was imported; copy or export it again');
  }
  const bundles = new Map([...parts].map(([id, bytes]) => [id, Buffer.concat(bytes)]));
  const contents = { ...store, ...(lists as unknown as Lists), bundles };
  checkLimit('agents', contents.agents.length, `the number of agents in \`${file}\``);
  checkLimit('claims', contents.claims.length, `the number of claims in \`${file}\``);
  return contents;
}
