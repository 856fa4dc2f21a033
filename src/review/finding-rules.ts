// A finding's severity, its id, and whether it lies on the changed lines.
import { entry } from '../base/collections.js';
import { hashOfJson } from '../base/hash.js';
import type { LineRange } from '../git/trees.js';
import type { Finding, RawFinding, Severity } from '../records/reviews.js';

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

/** Hashes the problem and the flagged text without any number, so that a waiver survives edits nearby. */
export function findingId(reviewer: string, { rule, path, message }: RawFinding, flaggedText: string): string {
  const parts = [reviewer, rule, path, withoutNumbers(message), flaggedText.trim()];
  return hashOfJson(parts).slice(0, 10);
}

export function locationOf({ path, line }: Pick<Finding, 'path' | 'line'>): string {
  return path && line ? `${path}:${line}` : (path ?? '');
}
