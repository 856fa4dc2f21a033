export type RuleId =
  | 'unclaimed-file'
  | 'claimed-by-other'
  | 'protected-path'
  | 'destroys-work'
  | 'renew-too-early'
  | 'conflicts-with-unlanded'
  | 'merge-conflict'
  | 'checks-failed'
  | 'built-on-withdrawn'
  | 'unreadable-handoff'
  | 'foreign-commit'
  | 'undoes-landed'
  | 'push-not-allowed'
  | 'protected-branch'
  | 'unguarded-commit'
  | 'operation-not-allowed'
  | 'hook-bypass'
  | 'undeclared-tool'
  | 'unidentified-agent'
  | 'invalid-token'
  | 'admin-only'
  | 'review-failed'
  | 'review-inconclusive'
  | 'decision-violated'
  | 'task-taken'
  | 'task-blocked'
  | 'unlanded-work'
  | 'stale-version';

export interface Violation {
  rule: RuleId;
  path?: string;
  reason: string;
  /** What a program printed, line by line. */
  output?: string[];
  /** The file that holds all that it printed. */
  log?: string;
  /** A command line that runs as printed. Anything more follows it as a `#` comment. */
  remedy: string;
}

/** What a use case returns when a rule says no. */
export interface Refusal {
  ok: false;
  violations: Violation[];
}

export type Outcome<T> = ({ ok: true } & T) | Refusal;

export function refuse(...violations: Violation[]): Refusal {
  return { ok: false, violations };
}

/** A refusal lists this many, then a count. */
export const VIOLATIONS_SHOWN = 50;
