// What `tsc --pretty false` prints: diagnostics, and with `--listFiles` the full path of each file that it read.
import { undecided } from '../../core/answers/failure.js';
import type { RawFinding } from '../../core/review/finding.js';
import type { Report } from './output.js';

/** `src/a.ts(3,7): error TS2322: Type …`, and for a fault of the settings the same without a place. */
const DIAGNOSTIC = /^(?:(.{1,4096}?)\((\d{1,9}),\d+\): )?(error|warning) (TS\d+): (.*)/;
const FULL_PATH = /^(\/|[a-z]:[\\/])/i;
/** After one of these, or a fault in a tsconfig.json, it checks no types at all. */
const TSC_SYNTAX_ERROR = /^TS(100[2359]|101[02]|1109|1110|112[6-9]|113\d|116[01]|1434)$/;

export function parseTsc(text: string): Report {
  const findings: RawFinding[] = [];
  const read: string[] = [];
  for (const row of text.split(/\r?\n/)) {
    const [, path, line, level, rule = '', message = ''] = DIAGNOSTIC.exec(row) ?? [];
    const last = findings.at(-1);
    if (level) {
      const anyFile = TSC_SYNTAX_ERROR.test(rule) || path?.endsWith('.json') || undefined;
      findings.push({ level, message, rule, path, line: Number(line) || undefined, anyFile });
    } else if (FULL_PATH.test(row)) read.push(row);
    else if (last && /^\s+\S/.test(row)) last.message += `\n${row}`;
  }
  // Where it finds no project it prints its help.
  if (findings.length + read.length === 0 && text.includes('COMMON COMMANDS'))
    throw undecided('it found no tsconfig.json');
  return { findings, read };
}
