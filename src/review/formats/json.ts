// Reads a reviewer's JSON against a schema. Output that does not fit leaves the review undecided.
import { z } from 'zod';
import { undecided } from '../../base/failure.js';

/** Tools write 0 or null for "no line". */
export const lineNumber = z
  .int()
  .nonnegative()
  .nullish()
  .transform((line) => line || undefined);

export function checked<Shape extends z.ZodType>(shape: Shape, value: unknown, format: string): z.output<Shape> {
  const result = shape.safeParse(value);
  if (result.success) return result.data;
  const [issue] = result.error.issues;
  const where = issue?.path.length ? ` at \`${issue.path.join('.')}\`` : '';
  throw undecided(`its output is not ${format}${where}: ${issue?.message}`);
}

export function readJson<Shape extends z.ZodType>(shape: Shape, text: string, format: string): z.output<Shape> {
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch {
    // The parser's message quotes the output, which may hold a secret.
    throw undecided(text.trim() ? `its output is not ${format}: it is no valid JSON` : 'it printed nothing');
  }
  return checked(shape, value, format);
}

export function filledLines(text: string): string[] {
  return text
    .split('\n')
    .map((line) => line.trim())
    .filter(Boolean);
}
