// The stored findings, attempts and waivers.
import { createHash } from 'node:crypto';
import { entry } from '../base/collections.js';
import type { LineRange } from '../git/trees.js';
import {
  count,
  flag,
  lax,
  laxOneOf,
  laxTime,
  listOf,
  number,
  optional,
  type RecordOf,
  record,
  text,
  time,
} from './shape.js';

export const SEVERITIES = ['CRITICAL', 'HIGH', 'MEDIUM', 'LOW'] as const;
export type Severity = (typeof SEVERITIES)[number];

/** What a reviewer said, in its own terms. */
export interface RawFinding {
  /** The tool's word for how bad it is, such as `error` or `major`. */
  level: string;
  message: string;
  rule?: string;
  path?: string;
  line?: number;
  endLine?: number;
  /** The finding counts on any line: a syntax error hides the rest of the file, and a line in prose is a guess. */
  anyLine?: boolean;
  /** The finding counts even in an unchanged file, since it kept the tool from checking the project. */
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

export const SECRET_IN_HISTORY = 'secret-in-history';
const FINDINGS_KEPT = 200;

/** Our command that squashes a branch, so that a secret which a later commit removed is in no commit. */
export const SQUASH = 'sync --squash';

/** How often an agent has failed review on a branch. */
export interface Attempts extends RecordOf<typeof ATTEMPTS> {}
export const ATTEMPTS = {
  agentId: text,
  branch: text,
  /** The attempts used up since the last clean review, with the first review that failed. */
  failures: count,
  /** The findings that the last attempt left. */
  findings: listOf(record(FINDING)),
  /** The review looked at the branch's commits, not only at one commit in the making. */
  wholeBranch: lax(flag, false),
  /** Set once the agent was told to stop. */
  haltedAt: optional(time),
};

/** A finding that a person has accepted. */
export interface Waiver extends RecordOf<typeof WAIVER> {}
export const WAIVER = { finding: record(FINDING), reason: text, at: laxTime };

interface ReviewLedger {
  attempts: Attempts[];
  waivers: Waiver[];
}

interface Failed extends Pick<Attempts, 'agentId' | 'branch' | 'findings' | 'wholeBranch'> {
  /** The attempts that the fixer used up before this. */
  spent: number;
  maxIterations: number;
  at: string;
}

interface CleanReview {
  reviewers: string[];
  configured: string[];
  /** Those that ran on the whole project, and so saw every path. */
  ofWholeProject: string[];
  paths: string[];
  wholeBranch: boolean;
}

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
  return createHash('sha256').update(JSON.stringify(parts)).digest('hex').slice(0, 10);
}

export function locationOf({ path, line }: Pick<Finding, 'path' | 'line'>): string {
  return path && line ? `${path}:${line}` : (path ?? '');
}

export function isSecret({ reviewer, rule = '' }: Finding): boolean {
  return rule === SECRET_IN_HISTORY || rule.startsWith('secret/') || reviewer === 'gitleaks';
}

export function attemptsOf(ledger: ReviewLedger, agentId: string, branch: string): Attempts | undefined {
  return ledger.attempts.find((attempts) => attempts.agentId === agentId && attempts.branch === branch);
}

export function afterFailure(before: Attempts | undefined, failed: Failed): Attempts {
  const { agentId, branch, findings, wholeBranch, spent, maxIterations, at } = failed;
  const failures = (before?.failures ?? 0) + spent + 1;
  // A fault in the next commit does not make the branch's own findings go away.
  const carried = before?.wholeBranch && !wholeBranch ? before.findings : [];
  const byId = new Map([...findings, ...carried].map((finding) => [finding.id, finding]));
  return {
    agentId,
    branch,
    failures,
    findings: [...byId.values()].slice(0, FINDINGS_KEPT),
    wholeBranch: wholeBranch || carried.length > 0,
    haltedAt: before?.haltedAt ?? (failures > maxIterations ? at : undefined),
  };
}

/**
 * Does this clean review end the count? Only if it could have seen what was found: otherwise each commit between two
 * failed handoffs would start the count again, and the commit of an unrelated file would clear a halt.
 */
export function isSettledBy(attempts: Attempts, clean: CleanReview): boolean {
  const wasAsked = (name: string): boolean => clean.reviewers.includes(name) || !clean.configured.includes(name);
  if (!attempts.findings.every(({ reviewer }) => wasAsked(reviewer))) return false;
  if (attempts.wholeBranch) return clean.wholeBranch && clean.paths.length > 0;
  const seen = new Set(clean.paths);
  const wasSeen = ({ path, reviewer }: Finding): boolean =>
    path === undefined || seen.has(path) || clean.ofWholeProject.includes(reviewer);
  return !attempts.haltedAt || attempts.findings.every(wasSeen);
}

/** A halt ends with its last finding. */
export function withWaiver(ledger: ReviewLedger, waiver: Waiver): ReviewLedger {
  const { id } = waiver.finding;
  return {
    waivers: [...ledger.waivers.filter(({ finding }) => finding.id !== id), waiver],
    attempts: ledger.attempts
      .map((attempts) => ({ ...attempts, findings: attempts.findings.filter((finding) => finding.id !== id) }))
      .filter(({ findings }) => findings.length > 0),
  };
}
