// What `prettier --list-different` prints: the unformatted files on stdout, and its log on stderr.
import { undecided } from '../../core/answers/failure.js';
import type { RawFinding } from '../../core/review/finding.js';
import { filledLines } from './json.js';
import type { Report } from './output.js';

const OPENED = /^\[debug\] resolve config from '(.+)'$/;
const UNKNOWN_KIND = /^\[\w+\] No parser could be inferred for file "(.+)"/;
/** `[error] src/a.js: SyntaxError: Unexpected token (2:1)` */
const SYNTAX_ERROR = /^\[error\] (.{1,4096}?): (\w*SyntaxError: .*)/;

export function parsePrettier(stdout: string, stderr: string): Report {
  const message = 'it is not formatted: run `prettier --write` on it';
  const findings = filledLines(stdout).map((path): RawFinding => ({ level: 'error', rule: 'format', message, path }));
  const read = new Set<string>();
  // A syntax error goes on for some lines, with the code around it.
  let isInError = false;
  for (const row of filledLines(stderr)) {
    const [opened, unknown] = [OPENED, UNKNOWN_KIND].map((form) => form.exec(row)?.[1]);
    const [, path, said] = SYNTAX_ERROR.exec(row) ?? [];
    if (opened) read.add(opened);
    else if (unknown) read.delete(unknown);
    else if (said) {
      const line = Number(/\((\d{1,9}):\d+\)/.exec(said)?.[1]) || undefined;
      findings.push({ level: 'error', rule: 'syntax', message: said, path, line, anyLine: true });
    } else if (row.startsWith('[error]') && !isInError) throw undecided(`it failed: ${row.slice(8, 500)}`);
    isInError = row.startsWith('[error]') && (isInError || said !== undefined);
  }
  return { findings, read: [...read] };
}
