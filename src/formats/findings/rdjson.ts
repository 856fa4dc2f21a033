// reviewdog's diagnostic format, as one document (rdjson) and as one diagnostic a line (rdjsonl).
import { z } from 'zod';
import type { RawFinding } from '../../core/review/finding.js';
import { filledLines, lineNumber, readJson } from './json.js';
import type { Report } from './output.js';

const LEVELS = [undefined, 'error', 'warning', 'info'];

// Protocol buffers write an enum as its name or as its number.
const severity = z
  .union([z.string(), z.int()])
  .nullish()
  .transform((level) => {
    if (typeof level === 'number') return LEVELS[level];
    return level && level !== 'UNKNOWN_SEVERITY' ? level : undefined;
  });
const position = z.object({ line: lineNumber }).nullish();
const diagnostic = z.object({
  message: z.string(),
  severity,
  code: z.object({ value: z.string().nullish() }).nullish(),
  location: z
    .object({ path: z.string().nullish(), range: z.object({ start: position, end: position }).nullish() })
    .nullish(),
});
// They also leave out an empty list, so a clean result may hold only its source.
const result = z
  .object({ source: z.object({}).nullish(), severity, diagnostics: z.array(diagnostic).nullish() })
  .refine(({ source, diagnostics }) => source || diagnostics, 'it has no `diagnostics`');

function toFinding({ message, severity, code, location }: z.output<typeof diagnostic>, fallback?: string): RawFinding {
  return {
    level: severity ?? fallback ?? 'unknown_severity',
    message,
    rule: code?.value ?? undefined,
    path: location?.path ?? undefined,
    line: location?.range?.start?.line,
    endLine: location?.range?.end?.line,
  };
}

export function parseRdjson(text: string): Report {
  const { severity, diagnostics } = readJson(result, text, 'rdjson');
  return { findings: (diagnostics ?? []).map((found) => toFinding(found, severity)) };
}

export function parseRdjsonl(text: string): Report {
  return { findings: filledLines(text).map((line) => toFinding(readJson(diagnostic, line, 'rdjsonl'))) };
}
