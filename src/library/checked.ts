// A program without types can pass anything.
import { z } from 'zod';
import { usage } from '../core/answers/failure.js';
import { OPTIONAL_PARTS } from '../core/setup/proposal.js';

const texts = z.array(z.string());
export const AGENT_FIELDS = z.strictObject({ role: z.string(), domains: texts, capabilities: texts }).partial();
export const SETUP_OPTIONS = z
  .strictObject({
    yes: z.boolean(),
    agents: z.record(z.string(), texts),
    clients: texts,
    without: z.array(z.enum(OPTIONAL_PARTS)),
  })
  .partial();

export function checked<T>(name: string, schema: z.ZodType<T>, value: unknown): T {
  const { data, error } = schema.safeParse(value);
  const [issue] = error?.issues ?? [];
  if (issue) throw usage(`\`${issue.path.join('.') || name}\`: ${issue.message}`);
  return data as T;
}

export type Paths = string | string[];

export const listOf = (paths: Paths): string[] => checked('paths', texts, [paths].flat());
