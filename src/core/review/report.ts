// What a review comes to, as every door shows it.
import { counted } from '../answers/duration.js';
import { type CallerShell, remedy } from '../answers/remedy.js';
import { VIOLATIONS_SHOWN, type Violation } from '../answers/violation.js';
import { type Finding, locationOf } from './finding.js';

export interface ReviewReport {
  /** `failed` leaves the findings to the caller. After `halted` they are a person's. */
  state: 'clean' | 'failed' | 'halted' | 'inconclusive';
  reviewers: string[];
  /** How many paths the change touches. */
  files: number;
  /** The turns that the fixer had. */
  fixes: number;
  /** What stops the work. */
  findings: Finding[];
  documented: Finding[];
  fixed: Finding[];
  /** The paths that the fixer changed. */
  edited: string[];
  waived: Finding[];
  /** Single lines about fixes that did not go where they should have. */
  notices: string[];
}

function description({ severity, reviewer, rule, message, id }: Finding): string {
  return `${severity} ${rule ? `${reviewer}/${rule}` : reviewer}: ${message} (finding ${id})`;
}

export function findingLine(finding: Finding): string {
  return [locationOf(finding), description(finding)].filter(Boolean).join(' ');
}

/** The first of a long list, then a count. */
export function findingLines(findings: Finding[], most = VIOLATIONS_SHOWN): string[] {
  const more = findings.length > most ? [`and ${findings.length - most} more`] : [];
  return [...findings.slice(0, most).map(findingLine), ...more];
}

/** What is worth saying whether or not the review passed. */
export function reportNotices({ fixed, edited, documented, notices }: ReviewReport): string[] {
  const more = edited.length > VIOLATIONS_SHOWN ? ` and ${edited.length - VIOLATIONS_SHOWN} more` : '';
  return [
    ...findingLines(fixed).map((line) => `fixed: ${line}`),
    ...(edited.length > 0 ? [`the fixer changed ${edited.slice(0, VIOLATIONS_SHOWN).join(', ')}${more}`] : []),
    ...findingLines(documented).map((line) => `noted: ${line}`),
    ...notices,
  ];
}

export function failedViolation(finding: Finding, way: string): Violation {
  const { path, line } = finding;
  return { rule: 'review-failed', path, reason: `${line ? `line ${line}: ` : ''}${description(finding)}`, remedy: way };
}

export function haltRemedy(shell: CallerShell): string {
  return remedy(shell, 'status', { tool: 'get_briefing', note: 'the review has halted: stop, and ask a person' });
}

export function haltLine(halt: { agentId: string; branch: string; findings: Finding[] }): string {
  const { agentId, branch, findings } = halt;
  return `the review of \`${agentId}\` on \`${branch}\` halted with ${counted(findings.length, 'finding')} left [review-failed]`;
}
