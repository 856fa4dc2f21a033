import { z } from 'zod';
import type { RawFinding } from '../../core/review/finding.js';
import { lineNumber, readJson } from './json.js';

const message = z.object({
  ruleId: z.string().nullish(),
  severity: z.literal([1, 2]),
  message: z.string(),
  line: lineNumber,
  endLine: lineNumber,
  fatal: z.boolean().optional(),
});
const report = z.array(z.object({ filePath: z.string(), messages: z.array(message) }));

export function parseEslint(text: string): RawFinding[] {
  return readJson(report, text, 'ESLint JSON').flatMap(({ filePath, messages }) =>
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
}
