import { z } from 'zod';
import { BEHAVIORS, FINDING_FORMATS, SEVERITIES, TRIGGERS } from '../core/review-settings.js';
import { oneOrMore, patterns } from './config-values.js';

const command = z.array(z.string()).min(1);

export const reviewSchema = z.strictObject({
  maxIterations: z.int().min(0).optional(),
  timeoutMinutes: z.number().positive().optional(),
  behavior: z.partialRecord(z.enum(SEVERITIES), z.enum(BEHAVIORS)).optional(),
  reviewers: z
    .array(
      z.strictObject({
        preset: z.string().optional(),
        name: z.string().optional(),
        command: command.optional(),
        format: z.enum(FINDING_FORMATS).optional(),
        files: patterns.optional(),
        severity: z.record(z.string(), z.enum(SEVERITIES)).optional(),
        on: oneOrMore(z.enum(TRIGGERS)).optional(),
      }),
    )
    .optional(),
  fixer: z.strictObject({ preset: z.string().optional(), command: command.optional() }).optional(),
});
