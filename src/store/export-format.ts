// An export is JSON Lines: a header, one `{"<kind>": {…}}` for each record, and a last line that counts them.
import { createInterface } from 'node:readline';
import { Readable } from 'node:stream';
import { logIgnored } from '../base/debug.js';
import { usage } from '../base/failure.js';
import { checkLimit, LIMITS } from '../base/limits.js';
import { timestamp } from '../base/text.js';
import { type Contents, type Lists, listKinds, recordChecker } from '../records/contents.js';
import { count, Misfit, misfit, optional, part, record, strictly, text } from '../records/shape.js';
import { OLD_SHAPES, upgradedWork } from '../records/version-1.js';

const FORMAT = 'comunicate-store';
const VERSION = 2;
const BUNDLE_PART_BYTES = 768 * 1024;

const base64 = strictly(text, (given) => Buffer.from(given, 'base64').toString('base64') === given, 'it is not base64');
const STORE = record({ adminTokenHash: optional(text), claimSequence: count });
const BUNDLE_PART = record({ handoffId: text, base64 });
const END = record({ records: count });

const NO_EXPORT =
  'give a file as `comunicate store export` writes it: one JSON record a line, in UTF-8, not compressed';

/** In ASCII, so that no editor's or terminal's idea of the encoding can change what it says. */
function lineOf(value: object): Buffer {
  const escaped = (unit: string): string => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return Buffer.from(`${JSON.stringify(value).replace(/[\u007f-\uffff]/g, escaped)}\n`);
}

function* recordsOf(contents: Contents): Generator<object> {
  const { adminTokenHash, claimSequence } = contents;
  yield { store: { adminTokenHash, claimSequence } };
  for (const [name, items] of Object.entries({ ...contents.work, ...contents.activity })) {
    for (const item of items) yield { [name]: item };
  }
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

/** Refuses a line that is too long before it has all of it in memory. */
export function linesOf(file: string, bytes: AsyncIterable<Buffer>): AsyncIterable<string> {
  async function* checked(): AsyncGenerator<Buffer> {
    const { most, text } = LIMITS.exportLineBytes;
    let length = 0;
    for await (const chunk of bytes) {
      const end = Math.max(chunk.lastIndexOf('\n'), chunk.lastIndexOf('\r'));
      length = end < 0 ? length + chunk.length : chunk.length - end - 1;
      if (length > most) throw usage(`\`${file}\` has a line that is over the limit: ${text}`, NO_EXPORT);
      yield chunk;
    }
  }
  return createInterface({ input: Readable.from(checked()), crlfDelay: Infinity });
}

/** The parser's own message quotes the line, which may hold mail. */
function objectIn(line: string): Record<string, unknown> {
  try {
    return { ...JSON.parse(line) };
  } catch (error) {
    logIgnored(error);
    return {};
  }
}

/** Returns the file's version. */
function checkHeader(file: string, { format, version }: Record<string, unknown>): number {
  if (format === FORMAT && (version === 1 || version === VERSION)) return version;
  if (format === FORMAT && typeof version === 'number' && version > VERSION) {
    throw usage(
      `\`${file}\` has format version ${version}, and this comunicate knows only ${VERSION}`,
      'a newer comunicate wrote it: upgrade this one',
    );
  }
  throw usage(`\`${file}\` does not start as an export does`, NO_EXPORT);
}

/** Reads and checks all of it, so that nothing is imported from a file that is wrong further down. */
export async function parseExport(file: string, lines: AsyncIterable<string>): Promise<Contents> {
  const lists: Lists = Object.fromEntries([...listKinds().keys()].map((name) => [name, []]));
  const parts = new Map<string, Buffer[]>();
  let check = recordChecker();
  let store: ReturnType<typeof STORE> | undefined;
  let end: ReturnType<typeof END> | undefined;
  let [number, filled] = [0, 0];

  for await (const line of lines) {
    number++;
    if (line.trim() === '') continue;
    const found = objectIn(line.trim());
    const [kind, ...more] = Object.keys(found);
    try {
      if (filled++ === 0) check = recordChecker(checkHeader(file, found) === 1 ? OLD_SHAPES : {});
      else if (end) misfit('there is more after the end of the export');
      else if (kind === undefined || more.length > 0) misfit('it is cut short, or is not one JSON record');
      else if (kind === 'store') store = part(kind, STORE, found.store, true);
      else if (kind === 'end') end = part(kind, END, found.end, true);
      else if (kind === 'bundles') {
        const { handoffId, base64 } = part(kind, BUNDLE_PART, found.bundles, true);
        parts.set(handoffId, [...(parts.get(handoffId) ?? []), Buffer.from(base64, 'base64')]);
      } else {
        const item = check(kind, found[kind]);
        lists[kind]?.push(item);
      }
    } catch (error) {
      if (!(error instanceof Misfit)) throw error;
      throw usage(`\`${file}\`, line ${number}: ${error.message}`, 'nothing was imported');
    }
  }

  if (filled === 0) throw usage(`\`${file}\` is empty`);
  if (!end || !store || end.records !== filled - 2) {
    const how = end
      ? `its last line counts ${end.records} records, and it has ${filled - 2}`
      : 'its last line is missing';
    throw usage(`\`${file}\` is not whole: ${how}`, 'nothing was imported; copy or export it again');
  }
  const bundles = new Map([...parts].map(([id, bytes]) => [id, Buffer.concat(bytes)]));
  const { heartbeats, audit, ...work } = lists;
  const contents = { ...store, work, activity: { heartbeats, audit }, bundles } as unknown as Contents;
  Object.assign(contents.work, upgradedWork(contents.work));
  checkLimit('agents', contents.work.agents.length, `the number of agents in \`${file}\``);
  checkLimit('claims', contents.work.claims.length, `the number of claims in \`${file}\``);
  return contents;
}
