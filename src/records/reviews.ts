// The stored findings, attempts and waivers.

import type { RecordOf } from './shape.js';
import { count, flag, lax, laxOneOf, laxTime, listOf, number, optional, record, text, time } from './shape.js';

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

export const SECRET_IN_HISTORY = 'secret-in-history';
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

export function isSecret({ reviewer, rule = '' }: Finding): boolean {
  return rule === SECRET_IN_HISTORY || rule.startsWith('secret/') || reviewer === 'gitleaks';
}
