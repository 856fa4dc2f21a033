import { createHash } from 'node:crypto';
import { lax, laxOneOf, number, optional, type RecordOf, text } from '../records/shape.js';
import { entry } from '../team/agents.js';
import { SEVERITIES, type Severity } from './settings.js';

/** What a reviewer said, in its own terms. */
export interface RawFinding {
  /** The tool's word for how bad it is, such as `error` or `major`. */
  level: string;
  message: string;
  rule?: string;
  path?: string;
  line?: number;
  endLine?: number;
  /** It counts wherever its line is: a syntax error hides the rest of the file, and a line given in prose is a guess. */
  anyLine?: boolean;
  /** It counts even in a file that has not changed: it kept the tool from checking the project. */
  anyFile?: boolean;
  log?: string;
}

export interface Finding extends RecordOf<typeof FINDING> {}
export const FINDING = {
  /** What `review --accept` takes. */
  id: text,
  reviewer: text,
  severity: laxOneOf(SEVERITIES),
  message: text,
  rule: lax(optional(text)),
  path: lax(optional(text)),
  line: lax(optional(number)),
  /** The file with all that a failed command printed. `message` is then the end of that. */
  log: optional(text),
};

/** The first and last line of a run of lines. */
export type LineRange = [number, number];

const USUAL_SEVERITY: Record<string, Severity> = {
  critical: 'CRITICAL',
  error: 'CRITICAL',
  history: 'CRITICAL',
  high: 'HIGH',
  major: 'HIGH',
  warning: 'HIGH',
  medium: 'MEDIUM',
  minor: 'MEDIUM',
  note: 'MEDIUM',
  low: 'LOW',
  trivial: 'LOW',
  info: 'LOW',
  none: 'LOW',
};

/** `own` has lowercase keys, and `*` for every level it does not name. A level that nobody knows is not ignored. */
export function severityOf(level: string, own: Record<string, Severity>): Severity {
  const key = level.toLowerCase();
  return entry(own, key) ?? entry(own, '*') ?? entry(USUAL_SEVERITY, key) ?? 'HIGH';
}

export function isOnLines({ line, endLine, anyLine }: RawFinding, touched: LineRange[]): boolean {
  if (line === undefined || anyLine) return true;
  const end = Math.max(line, endLine ?? line);
  return touched.some(([first, last]) => line <= last && end >= first);
}

/** Messages quote line numbers and counts, which edits elsewhere change. */
export function withoutNumbers(message: string): string {
  return message.replace(/\d+/g, '');
}

/** Made of what is wrong and the text it is wrong in, and of no number, so that a waiver survives edits around it. */
export function findingId(reviewer: string, { rule, path, message }: RawFinding, flaggedText: string): string {
  const parts = [reviewer, rule, path, withoutNumbers(message), flaggedText.trim()];
  return createHash('sha256').update(JSON.stringify(parts)).digest('hex').slice(0, 10);
}

export function locationOf({ path, line }: Pick<Finding, 'path' | 'line'>): string {
  return path && line ? `${path}:${line}` : (path ?? '');
}

export const SECRET_IN_HISTORY = 'secret-in-history';

/** Our command that makes one commit of a branch's own, so that what a later one removed is in none. */
export const SQUASH = 'sync --squash';

export function isSecret({ reviewer, rule = '' }: Finding): boolean {
  return rule === SECRET_IN_HISTORY || rule.startsWith('secret/') || reviewer === 'gitleaks';
}
