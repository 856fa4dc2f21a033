import { isUtf8 } from 'node:buffer';
import { posix } from 'node:path';
import { errorCode } from '../../core/answers/failure.js';
import { clip, type Decision, type Relation, type RelationType } from '../../core/decisions/decision.js';
import { idFromPath, idKey } from '../../core/decisions/files.js';
import { decisionText, plainTitle, sectionsOf, statusText, titleLine } from './body.js';
import { type FrontMatter, splitFrontMatter } from './front-matter.js';
import { type Line, markdownLines, withinTime } from './markdown.js';
import { declaredRelations, linkTarget, relationsInLine } from './references.js';
import { listOf, readRules } from './rules.js';
import { normalizeStatus } from './status.js';

export type ParsedRecord = Omit<Decision, 'version'>;

const MOST_REFERENCES = 500;
const RELATION_KEYS: Record<string, RelationType> = {
  supersedes: 'supersedes',
  supersededby: 'superseded-by',
  amends: 'amends',
  amendedby: 'amended-by',
  dependson: 'depends-on',
};

function textField({ fields }: FrontMatter, ...keys: string[]): string | undefined {
  const values = keys.flatMap((key) => listOf(fields.get(key)));
  return values.find((value): value is string => typeof value === 'string' && value.trim() !== '');
}

function frontMatterRelations({ fields }: FrontMatter, status: Line[], path: string): Relation[] {
  const listed = Object.entries(RELATION_KEYS).flatMap(([key, type]) =>
    listOf(fields.get(key)).flatMap((value): Relation[] => {
      if (typeof value !== 'string' || /^(|null|~|-|none|n\/a)$/i.test(value)) return [];
      if (/^[\w.-]+$/.test(value)) return [{ type, by: 'id', target: value }];
      return markdownLines(value).flatMap((line) => relationsInLine(line, path, type));
    }),
  );
  return [...listed, ...status.flatMap((line) => relationsInLine(line, path))];
}

function readRecord(text: string, path: string): ParsedRecord {
  const front = splitFrontMatter(text);
  const { governs, forbid, faults } = readRules(front);
  const lines = markdownLines(front.body);
  const title = titleLine(lines);
  const sections = sectionsOf(lines, title);

  const declaredStatus = markdownLines(textField(front, 'status', 'estado') ?? '');
  const rawStatus = clip(declaredStatus[0]?.text ?? statusText(sections) ?? '', 200);
  for (const [key, error] of front.errors) {
    if (['governs', 'files', 'affects', 'forbid'].includes(key)) continue;
    const message = clip(`${key ? `\`${key}\`` : 'front matter'}: not valid YAML: ${error}`, 300);
    faults.push({ part: key === 'status' || key === '' ? 'record' : 'other', message });
  }
  const id = textField(front, 'id');
  const relations = [...frontMatterRelations(front, declaredStatus, path), ...declaredRelations(sections, path)];
  const links = lines.flatMap(({ links: found, number }) =>
    found.flatMap(({ url }) => {
      const target = linkTarget(url, path);
      return target ? [{ target: target.slice(0, 1000), line: number }] : [];
    }),
  );
  return {
    id: id ? clip(/^\d{1,7}$/.test(id) ? idKey(id).toUpperCase() : id, 128) : idFromPath(path),
    declaredId: id !== undefined,
    path,
    title: clip(plainTitle(textField(front, 'title') ?? title?.text ?? ''), 200) || posix.parse(path).name,
    status: normalizeStatus(rawStatus),
    rawStatus,
    excerpt: clip(decisionText(sections), 280),
    governs,
    forbid,
    relations: relations.slice(0, MOST_REFERENCES).map((one) => ({ ...one, target: one.target.slice(0, 1000) })),
    links: links.slice(0, MOST_REFERENCES),
    faults: faults.slice(0, 20),
  };
}

export function unreadableRecord(path: string, message: string): ParsedRecord {
  return { ...readRecord('', path), faults: [{ part: 'record', message }] };
}

/** Never throws: what is wrong with a file is in its `faults`. */
export function parseRecord(bytes: Uint8Array, path: string, seconds?: number): ParsedRecord {
  const notUtf8 = 'it is not UTF-8 text: save it as UTF-8';
  if (bytes.includes(0)) return unreadableRecord(path, notUtf8);
  try {
    const text = new TextDecoder().decode(bytes).replace(/\r\n?/g, '\n').normalize('NFC');
    // Pasted text brings no-break spaces, after which `#` is no heading and `status:` no key.
    const record = withinTime(() => readRecord(text.replaceAll('\u00a0', ' '), path), seconds);
    if (!isUtf8(bytes)) record.faults.push({ part: 'other', message: notUtf8 });
    return record;
  } catch (error) {
    const slow = errorCode(error) === 'ERR_SCRIPT_EXECUTION_TIMEOUT';
    return unreadableRecord(path, slow ? 'it takes too long to parse' : clip(`it cannot be parsed: ${error}`, 300));
  }
}
