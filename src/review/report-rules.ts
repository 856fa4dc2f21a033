// A review's report as every door shows it, and the notes that it leaves in a story or a pull request.
import { type CallerShell, remedy, VIOLATIONS_SHOWN, type Violation } from '../base/refusal.js';
import { counted, shortList } from '../base/text.js';
import { type Finding, SECRET_IN_HISTORY } from '../records/reviews.js';
import { locationOf } from './finding-rules.js';
import type { Coverage } from './loop-rules.js';

export const NOTES_START = '<!-- comunicate:review -->';
export const NOTES_END = '<!-- /comunicate:review -->';
const LONGEST_SPAN = 300;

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

export function failedViolation(finding: Finding, nextStep: string): Violation {
  const { path, line, log } = finding;
  const [first, ...output] = messageLines(finding);
  const reason = `${line ? `line ${line}: ` : ''}${description(finding, first)}`;
  return {
    rule: 'review-failed',
    path,
    reason,
    ...(output.length > 0 && { output }),
    ...(log && { log }),
    remedy: nextStep,
  };
}

export function inconclusiveViolation(cause: string, nextStep: string): Violation {
  const [reason = '', ...output] = cause.split(/\r?\n/);
  return { rule: 'review-inconclusive', reason, ...(output.length > 0 && { output }), remedy: nextStep };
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

/** Inside a code span a tool's words can be no link, mention or markup. */
export function codeSpan(text: string): string {
  const plain = text.replace(/[\p{Cc}\s]+/gu, ' ').replaceAll('`', "'");
  return `\`${plain.slice(0, LONGEST_SPAN)}\``;
}

function note(finding: Finding): string {
  const { severity, reviewer, rule, message, path } = finding;
  const where = path ? ` ${codeSpan(locationOf(finding))}` : '';
  return `- ${severity}${where}: ${codeSpan(message)} (${codeSpan(rule ? `${reviewer}/${rule}` : reviewer)})`;
}

/** Markdown list items. They do not tell their readers which commit holds a secret. */
export function findingNotes(findings: Finding[], most: number): string[] {
  const told = findings.filter(({ rule }) => rule !== SECRET_IN_HISTORY);
  return [...told.slice(0, most).map(note), ...(told.length > most ? [`- and ${told.length - most} more`] : [])];
}

/** Notes quote findings, so a reviewer would find those again there, and each handoff would add to the last. */
export function isInNotes(lines: string[], line: number): boolean {
  const start = lines.findIndex((text) => text.startsWith(NOTES_START));
  return (
    start >= 0 && line > start && line <= lines.findIndex((text, at) => at > start && text.startsWith(NOTES_END)) + 1
  );
}

/** In the cause of an inconclusive review, when a model's client has no key or login. */
export const SIGNED_OUT = 'it is signed out';
