// What a review comes to, as every door shows it.

import { shortList } from '../answers/arguments.js';
import { counted } from '../answers/duration.js';
import { type CallerShell, remedy } from '../answers/remedy.js';
import { VIOLATIONS_SHOWN, type Violation } from '../answers/violation.js';
import type { Coverage } from './coverage.js';
import { type Finding, locationOf } from './finding.js';

export interface ReviewReport extends Coverage {
  /** `failed` leaves the findings to the caller. After `halted` they are a person's. */
  state: 'clean' | 'failed' | 'halted' | 'inconclusive';
  /** The fixer's turns that changed something. */
  fixes: number;
  /** What stops the work. */
  findings: Finding[];
  documented: Finding[];
  fixed: Finding[];
  /** The paths that the fixer changed. */
  edited: string[];
  waived: Finding[];
  /** Single lines about what did not go as it should have, such as a fixer that could not work. */
  notices: string[];
}

/** A message as one line and the lines under it. The first line of a command's last output says nothing by itself. */
function messageLines({ message, log }: Finding): string[] {
  const lines = message.split(/\r?\n/);
  return log && lines.length > 1 ? ['it failed', ...lines] : lines;
}

function description({ severity, reviewer, rule, id }: Finding, said = ''): string {
  return `${severity} ${rule ? `${reviewer}/${rule}` : reviewer}: ${said} (finding ${id})`;
}

export function findingLine(finding: Finding): string {
  const { log, message } = finding;
  const said = log ? `${messageLines(finding)[0]}; see ${log}` : message.replace(/\s+/g, ' ');
  return [locationOf(finding), description(finding, said)].filter(Boolean).join(' ');
}

/** The first of a long list, then a count. */
export function findingLines(findings: Finding[], most = VIOLATIONS_SHOWN): string[] {
  const more = findings.length > most ? [`and ${findings.length - most} more`] : [];
  return [...findings.slice(0, most).map(findingLine), ...more];
}

/** What is worth saying whether or not the review passed. */
export function reportNotices({ fixed, edited, documented, notices }: ReviewReport): string[] {
  return [
    ...findingLines(fixed).map((line) => `fixed: ${line}`),
    ...(edited.length > 0 ? [`the fixer changed ${shortList(edited, VIOLATIONS_SHOWN)}`] : []),
    ...findingLines(documented).map((line) => `noted: ${line}`),
    ...notices,
  ];
}

export function failedViolation(finding: Finding, way: string): Violation {
  const { path, line, log } = finding;
  const [first, ...output] = messageLines(finding);
  const reason = `${line ? `line ${line}: ` : ''}${description(finding, first)}`;
  return {
    rule: 'review-failed',
    path,
    reason,
    ...(output.length > 0 && { output }),
    ...(log && { log }),
    remedy: way,
  };
}

export function inconclusiveViolation(cause: string, way: string): Violation {
  const [reason = '', ...output] = cause.split(/\r?\n/);
  return { rule: 'review-inconclusive', reason, ...(output.length > 0 && { output }), remedy: way };
}

export function haltRemedy(shell: CallerShell): string {
  return remedy(shell, 'status', {
    tool: 'get_briefing',
    note: 'the review has halted: stop. The person has been told',
  });
}

export function haltLine(halt: { agentId: string; branch: string; findings: Finding[] }): string {
  const { agentId, branch, findings } = halt;
  return `the review of \`${agentId}\` on \`${branch}\` halted with ${counted(findings.length, 'finding')} left [review-failed]`;
}
