// Parses a record: its relations to other records, the front matter that ties it to code, and its faults.

import { isUtf8 } from 'node:buffer';
import { posix } from 'node:path';
import { unescape as percentDecode } from 'node:querystring';
import { isFields } from '../../base/collections.js';
import { errorCode } from '../../base/failure.js';
import { patternFault, tidyPath } from '../../base/paths.js';
import { withinTime } from '../../base/within-time.js';
import type { Decision, ForbidRule, RecordFault, Relation, RelationType } from '../decision.js';
import { clip, idFromPath, idKey, isMarkdown } from '../decision.js';
import type { FrontMatter, Line, Section } from './markdown.js';
import {
  decisionText,
  isStatusSection,
  markdownLines,
  openingSections,
  plainTitle,
  sectionsOf,
  splitFrontMatter,
  statusText,
  titleLine,
} from './markdown.js';
import { fold, normalizeStatus, PARTLY } from './status.js';

const PHRASES: [RelationType, string][] = [
  [
    'superseded-by',
    '(?:super[sc]eded|replaced)(?: in part)?[ -]by|(?:substituid|superad)[oa](?: parcialmente| em parte)? (?:por|pel[oa])',
  ],
  ['superseded-by', 'super[sc]eded|substituid[oa]'],
  ['supersedes', 'super[sc]edes|replaces|substitui'],
  ['amended-by', 'amended[ -]by|(?:emendad|alterad)[oa] (?:por|pel[oa])'],
  ['amends', 'amends|emenda'],
  ['depends-on', 'depends[ -]on|dependencies|depende d[eoa]|dependencias'],
];
const PHRASE = new RegExp(`\\b(?:${PHRASES.map(([, words]) => `(${words})`).join('|')})\\b`, 'g');
const IN_PART: Partial<Record<RelationType, RelationType>> = { supersedes: 'amends', 'superseded-by': 'amended-by' };
const LINK_SECTION = /^(links?|related|relacionad|references?|referencias|more information|metadata)/;

const MOST_ENTRIES = 1000;
const MOST_CHARACTERS = 1000;
/** The keys of front matter that tie a record to code. */
const RULE_KEYS = { governs: 'governs', files: 'governs', affects: 'governs', forbid: 'forbid' } as const;
const NEAR_MISSES = { govern: 'governs', governed: 'governs', forbids: 'forbid', forbidden: 'forbid' } as const;

const MOST_REFERENCES = 500;
const RELATION_KEYS: Record<string, RelationType> = {
  supersedes: 'supersedes',
  supersededby: 'superseded-by',
  amends: 'amends',
  amendedby: 'amended-by',
  dependson: 'depends-on',
};

type ParsedRecord = Omit<Decision, 'version'>;

/** Where a link leads, from the root, unless it leaves for the web or stays on the page. */
function linkTarget(url: string, recordPath: string): string | undefined {
  if (/^([a-z][a-z\d+.-]*:|\/\/)/i.test(url)) return undefined;
  const target = percentDecode(url.split(/[?#]/)[0] ?? '').replaceAll('\\', '/');
  if (!target) return undefined;
  const joined = posix.join(target.startsWith('/') ? '.' : posix.dirname(recordPath), target);
  return joined.replace(/\/$/, '').normalize('NFC');
}

/** `text` is folded. A bare number counts only at its start, since dates and versions are numbers too. */
function targetsIn(text: string, links: Line['links'], type: RelationType, path: string): Relation[] {
  const relations: Relation[] = [];
  let rest = text;
  for (const link of links) {
    const target = linkTarget(link.url, path);
    if (!target || !isMarkdown(target) || !text.includes(fold(link.text).split('\n')[0] ?? '')) continue;
    relations.push({ type, by: 'link', target });
    rest = rest.replace(fold(link.text), ' _ ');
  }
  if (relations.length > 0 && !/\badr/.test(rest)) return relations;
  const ids = rest.match(/\b(?:adr[- ]?|arch-)\d{1,7}\b|(?<=^[\s:#]{0,4})\d{1,7}(?![\w/-]|\.\d| \w)/g) ?? [];
  return [...relations, ...ids.map((id): Relation => ({ type, by: 'id', target: idKey(id).toUpperCase() }))];
}

/** `Supersedes X, amended by Y`: each phrase takes what follows it. `lead` is the type that a heading has given. */
function relationsInLine(line: Pick<Line, 'text' | 'links'>, path: string, lead?: RelationType): Relation[] {
  // A link's own text, such as "Cache replaces polling", holds no phrase.
  const text = fold(line.text);
  const masked = line.links.reduce((all, link) => all.replace(fold(link.text), (own) => '_'.repeat(own.length)), text);
  const phrases = [...masked.matchAll(PHRASE)];
  if (phrases.length === 0) return lead ? targetsIn(text, line.links, lead, path) : [];
  return phrases.flatMap((phrase, at) => {
    const whole = phraseType(phrase);
    const end = phrases[at + 1]?.index;
    const partial = PARTLY.test(masked.slice(Math.max(0, phrase.index - 14), end));
    const type = (partial && IN_PART[whole]) || whole;
    return targetsIn(text.slice(phrase.index + phrase[0].length, end), line.links, type, path);
  });
}

function phraseType(phrase: RegExpMatchArray): RelationType {
  return PHRASES[phrase.slice(1).findIndex(Boolean)]?.[0] ?? 'depends-on';
}

function leadingPhrase(text: string): RegExpMatchArray | undefined {
  const words = fold(text).replace(/^[^a-z]*(status\W*)?((partly|partially|parcialmente) )?/, '');
  return [...words.matchAll(PHRASE)].find(({ index }) => index === 0);
}

/** Only where records declare such things: prose that mentions another record declares nothing. */
function declaredRelations(sections: readonly Section[], path: string): Relation[] {
  const opening = new Set(openingSections(sections));
  return sections.flatMap((section) => {
    const heading = leadingPhrase(section.name);
    if (heading?.[0] === section.name) {
      return section.lines.flatMap((line) => relationsInLine(line, path, phraseType(heading)));
    }
    if (isStatusSection(section)) {
      return section.lines
        .filter(({ text }) => !/^(\[ ?\]|~~.*~~$)/.test(text))
        .flatMap((line) => relationsInLine(line, path));
    }
    if (!opening.has(section) && !LINK_SECTION.test(section.name)) return [];
    return [...(section.heading ? [section.heading] : []), ...section.lines]
      .filter(({ text }) => leadingPhrase(text) || /^\W*(status|estado|situacao)\b/.test(fold(text)))
      .flatMap((line) => relationsInLine(line, path));
  });
}

export function listOf(value: unknown): unknown[] {
  if (Array.isArray(value)) return value;
  return value === undefined || value === null || value === '' ? [] : [value];
}

/** Why a value cannot say what a record governs, if it cannot. */
export function governsFault(value: unknown): string | undefined {
  if (typeof value !== 'string') return 'each entry must be a folder, file or glob, in quotes';
  if (value.length > MOST_CHARACTERS) return 'a pattern may hold 1,000 characters';
  // Each would be taken as part of a name, and the pattern would match nothing.
  const mistyped =
    (/^[“”‘’]/.test(value) && 'it is in curly quotes') ||
    (/, |\*,/.test(value.replace(/\{.*\}/, '')) && 'write several patterns as a list');
  const fault = patternFault(value) ?? mistyped;
  return fault ? `\`${clip(value, 80)}\` cannot be used: ${fault}` : undefined;
}

/** A rule, or why the value is none. */
function forbidRule(value: unknown): ForbidRule | string {
  const { text, message = '', ...others } = isFields(value) ? value : { text: value, message: '' };
  if (typeof text !== 'string' || text.trim() === '') return 'each entry needs a `text`, in quotes';
  if (typeof message !== 'string') return 'a `message` must be text';
  // In `{ text: x, message: Stop, think. }` YAML reads what follows the comma as a key with no value.
  const unknown = Object.keys(others).find((key) => others[key] || !message);
  if (unknown) return `\`${clip(unknown, 40)}\` is no key of a rule: use \`text\` and \`message\`, in quotes`;
  const line = text.replace(/\n$/, '');
  if (/[^\P{Cc}\t]/u.test(line)) return "a `text` must be one line: put one with a backslash in 'single quotes'";
  if (/^“.*”$/.test(line)) return 'a `text` is in curly quotes';
  if (line.length > MOST_CHARACTERS) return 'a `text` may hold 1,000 characters';
  return { text: line, message: clip([message, ...Object.keys(others)].join(', '), 300) };
}

/** adrkit's `affects` also lists packages, APIs and the like, which are no paths. */
function affectedPaths(entries: unknown[]): unknown[] {
  return entries.flatMap((entry) =>
    isFields(entry) && entry.type === 'path' && entry.negate !== 'true' ? [entry.pattern] : [],
  );
}

function readRules({ fields, errors, body }: FrontMatter): Pick<Decision, 'governs' | 'forbid' | 'faults'> {
  const governs = new Set<string>();
  const forbid: ForbidRule[] = [];
  const faults: RecordFault[] = [];
  for (const [key, part] of Object.entries(RULE_KEYS)) {
    const report = (message: string): void => {
      faults.push({ part, message: `\`${key}\`: ${clip(message, 300)}` });
    };
    const error = errors.get(key);
    if (error) report(`not valid YAML: ${error}`);
    const entries = listOf(fields.get(key));
    if (entries.length > MOST_ENTRIES) report('it may hold 1,000 entries');
    for (const entry of (key === 'affects' ? affectedPaths(entries) : entries).slice(0, MOST_ENTRIES)) {
      const read = part === 'forbid' ? forbidRule(entry) : governsFault(entry);
      if (typeof read === 'string') report(read);
      else if (read) forbid.push(read);
      else governs.add(tidyPath(String(entry).trim()));
    }
  }
  for (const [typed, part] of Object.entries(NEAR_MISSES)) {
    if (fields.has(typed)) faults.push({ part, message: `\`${typed}\` is not read: write \`${part}\`` });
  }
  // Rules in a block that is not closed, or not at the top, would otherwise be taken for prose.
  const prose = body.split(/^ {0,3}(?:```|~~~)/m).filter((_, at) => at % 2 === 0);
  if (fields.size === 0 && prose.some((text) => /^---/m.test(text) && /^forbid:/m.test(text))) {
    faults.push({ part: 'record', message: 'its front matter must open the file, between two `---` lines' });
  }
  return { governs: [...governs], forbid, faults };
}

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
    if (Object.hasOwn(RULE_KEYS, key)) continue;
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
