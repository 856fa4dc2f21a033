// Findings as they are written into a story or a pull request.
import { type Finding, locationOf, SECRET_IN_HISTORY } from './finding.js';

export const NOTES_START = '<!-- comunicate:review -->';
export const NOTES_END = '<!-- /comunicate:review -->';

const LONGEST_SPAN = 300;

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
