import { z } from 'zod';
import { lineNumber, readJson } from './json.js';
import type { Report } from './output.js';

const message = z.object({
  ruleId: z.string().nullish(),
  severity: z.literal([1, 2]),
  message: z.string(),
  line: lineNumber,
  endLine: lineNumber,
  fatal: z.boolean().optional(),
});
const report = z.array(z.object({ filePath: z.string(), messages: z.array(message) }));

/** Without `--no-warn-ignored`, a file that it did not read is listed with this as a warning. */
const IGNORED = /^File ignored (because|by default)/;

export function parseEslint(text: string): Report {
  const files = readJson(report, text, 'ESLint JSON').filter(
    ({ messages }) => !messages.some(({ ruleId, message }) => !ruleId && IGNORED.test(message)),
  );
  const findings = files.flatMap(({ filePath, messages }) =>
    messages.map(({ ruleId, severity, message, line, endLine, fatal }) => ({
      level: severity === 2 ? 'error' : 'warning',
      message,
      rule: ruleId ?? undefined,
      path: filePath,
      line,
      endLine,
      anyLine: fatal,
    })),
  );
  return { findings, read: files.map(({ filePath }) => filePath) };
}
