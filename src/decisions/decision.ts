// What a decision record holds, which files are records, and what their names say.
import { posix } from 'node:path';
import { clipped } from '../base/text.js';

export const ADR_GUARD_FILE = '.adrguard.yml';
export const ADR_DIR_FILE = '.adr-dir';
export const LOG4BRAINS_FILE = '.log4brains.yml';
export const IMPACT_FILE = '.adrguard-impact.json';

/** Other tools' files that name the folder, in the order in which they count, and the one that maps it to code. */
export const SIDE_FILES = [ADR_GUARD_FILE, ADR_DIR_FILE, LOG4BRAINS_FILE, IMPACT_FILE];

export const USUAL_FOLDERS = [
  'docs/adr',
  'doc/adr',
  'docs/decisions',
  'docs/architecture/decisions',
  '.archgate/adrs',
  'docs/adrs',
  'docs/ADR',
  'doc/decisions',
  'doc/architecture/decisions',
  'docs/architecture/adr',
  'adr',
];

const MARKDOWN = /\.(md|markdown)$/i;
const COMPANION = /^(readme|leia-?me|_?index|[ií]ndice|toc|licen[cs]e|changelog|contributing|agents|claude)(\.|$)/i;
const OTHER_MARKUP = /\.(rst|adoc|asciidoc|org|mdx|textile)$/i;
/** Each is tried on a name whose separators are all `-`. Not `0005-email-template` or `0012-template-engine`, which are records. */
const TEMPLATES = [
  /^-?(adr-?)?((\d+|n+|x+)-)?((m?adr|decision)-)?(template|modelo)$|^m?adr-template-/,
  // ARCH-000-template, ODH-ADR-0000-template, 0000-short-template, YYYY-MM-DD-template
  /^([a-z]+-){0,3}[a-z]*(0+|nnn+|xxx+|yyyy[-mdy]*)-(.*-)?(template|modelo)$/,
  // ADR-NNNN-title
  /^(adr-?)?(nnn+|xxx+)(-|$)/,
];

export type RelationType = 'supersedes' | 'superseded-by' | 'amends' | 'amended-by' | 'depends-on';

/** What a record says of another. `target` is a path from the root when `by` is `link`, and an id otherwise. */
export interface Relation {
  type: RelationType;
  by: 'link' | 'id';
  target: string;
}

export interface ForbidRule {
  text: string;
  message: string;
}

/** What a fault keeps us from knowing. `record` is all of it, its status included. */
export type FaultPart = 'record' | 'governs' | 'forbid' | 'other';

export interface RecordFault {
  part: FaultPart;
  message: string;
}

/** A decision record. All of its text comes from the repository, and is untrusted. */
export interface Decision {
  id: string;
  /** The id was given in front matter, so it must be unique across subfolders too. */
  declaredId: boolean;
  path: string;
  /** Names the file's content, as a git object id does. */
  version: string;
  title: string;
  status: DecisionStatus;
  rawStatus: string;
  excerpt: string;
  governs: string[];
  forbid: ForbidRule[];
  relations: Relation[];
  /** Local link targets, as paths from the root. A target outside the repository starts with `..`. */
  links: { target: string; line: number }[];
  faults: RecordFault[];
}

export interface RecordProblem {
  code: string;
  severity: 'error' | 'warning';
  path: string;
  line?: number;
  message: string;
}

export interface DecisionSet {
  /** Undefined when the repository keeps no records. */
  directory?: string;
  decisions: Decision[];
  /** What is wrong with the folder, or with the files that name it or map it to code. */
  problems: RecordProblem[];
}

export type DecisionSummary = Pick<Decision, 'id' | 'title' | 'status' | 'rawStatus' | 'path'>;

export const STATUSES = ['proposed', 'accepted', 'rejected', 'deprecated', 'superseded', 'unknown'] as const;
export type DecisionStatus = (typeof STATUSES)[number];

export function summarize({ id, title, status, rawStatus, path }: Decision): DecisionSummary {
  return { id, title, status, rawStatus, path };
}

export function faultIn(decision: Decision, ...parts: FaultPart[]): RecordFault | undefined {
  return decision.faults.find(({ part }) => parts.includes(part));
}

/** Makes the text a single line of at most `most` characters. */
export function clip(text: string, most: number): string {
  const line = text.replace(/\s+/g, ' ').trim();
  return line.length <= most ? line : clipped(line, most - 1);
}

function isTemplate(name: string): boolean {
  const plain = name.toLowerCase().replace(/[-_. ]+/g, '-');
  return TEMPLATES.some((pattern) => pattern.test(plain));
}

function stem(path: string): string {
  return posix.basename(path).replace(MARKDOWN, '');
}

/** `ADR-7` for `0007-x.md` and `adr-007.md`, `ARCH-001` for `ARCH-001-x.md`. A date is no number. */
function numberedId(name: string): string | undefined {
  if (/^\d{4}-\d\d-\d\d(?!\d)/.test(name)) return undefined;
  const number = /^(?:adr[-_ ]?)?(\d{1,7})(?![\p{L}\d])/iu.exec(name)?.[1];
  return number ? `ADR-${Number(number)}` : /^[A-Z]{2,12}-\d{1,7}(?![\p{L}\d])/u.exec(name)?.[0];
}

export function idFromPath(path: string): string {
  return numberedId(stem(path)) ?? stem(path);
}

/** The form in which ids are compared: `7`, `0007`, `adr 7` and `ADR-007` are one. */
export function idKey(id: string): string {
  const typed = id.trim().normalize('NFC').toLowerCase();
  const [, prefix, number] = /^([a-z]{0,12})[-_ #]?(\d{1,7})$/.exec(typed) ?? [];
  return number ? `${prefix || 'adr'}-${Number(number)}` : typed;
}

function isSkippedFolder(name: string): boolean {
  return /^(\.|_?templates?$|node_modules$)/i.test(name);
}

export function isMarkdown(path: string): boolean {
  return MARKDOWN.test(path);
}

export function isRecordPath(path: string, directory: string): boolean {
  if (!MARKDOWN.test(path)) return false;
  const name = stem(path);
  if (name.startsWith('.') || COMPANION.test(name) || isTemplate(name)) return false;
  // The root holds all kinds of Markdown.
  if (directory === '.') return !path.includes('/') && numberedId(name) !== undefined;
  if (!path.startsWith(`${directory}/`)) return false;
  const folders = path.slice(directory.length + 1).split('/');
  return !folders.slice(0, -1).some(isSkippedFolder);
}

/** Whether the file would be a record if it were Markdown. */
export function isUnreadRecord(path: string, directory: string): boolean {
  return OTHER_MARKUP.test(path) && isRecordPath(path.replace(OTHER_MARKUP, '.md'), directory);
}

/** Whether a change to `path` could alter which records there are, or what they say. */
export function mayAlterRecords(path: string, folders: readonly string[]): boolean {
  return (
    SIDE_FILES.includes(path) ||
    folders.some(
      (folder) => isRecordPath(path, folder) || isUnreadRecord(path, folder) || `${folder}/`.startsWith(`${path}/`),
    )
  );
}
