import { z } from 'zod';
import { fixerFault, reviewerFault } from '../core/review/plan.js';
import { FIXER_PRESETS, REVIEWER_PRESETS } from '../core/review/presets.js';
import { BEHAVIORS, FINDING_FORMATS, SEVERITIES, TRIGGERS } from '../core/review/settings.js';
import { commandWords, oneOrMore, patterns } from './config-values.js';

const command = commandWords.describe(
  'The program and its arguments, run without a shell. Beside a `preset` it replaces only the program',
);

function without<Settings>(faultOf: (settings: Settings) => string | undefined) {
  return (settings: Settings, context: z.RefinementCtx): void => {
    const message = faultOf(settings);
    if (message) context.addIssue({ code: 'custom', message });
  };
}

const reviewer = z
  .strictObject({
    preset: z.enum(Object.keys(REVIEWER_PRESETS)).optional(),
    name: z.string().min(1).optional(),
    command: command.optional(),
    format: z.enum(FINDING_FORMATS).optional().describe('What it prints. By default only its exit code counts'),
    files: patterns.optional().describe('The changed files that it is given'),
    passFiles: z
      .boolean()
      .optional()
      .describe('With `false` it is given no file names, and runs once if any of its `files` changed'),
    severity: z
      .record(z.string(), z.enum(SEVERITIES))
      .optional()
      .describe("From the tool's levels, in any case, to ours. `*` stands for every other level"),
    on: oneOrMore(z.enum(TRIGGERS)).optional().describe('When it runs'),
  })
  .superRefine(without(reviewerFault));

const fixer = z
  .strictObject({ preset: z.enum(Object.keys(FIXER_PRESETS)).optional(), command: command.optional() })
  .superRefine(without(fixerFault));

export const reviewSchema = z.strictObject({
  maxIterations: z.int().min(0).optional().describe('How many fixes are tried before a halt'),
  timeoutMinutes: z.number().positive().optional().describe('For all reviews and fixes of one loop together'),
  behavior: z.partialRecord(z.enum(SEVERITIES), z.enum(BEHAVIORS)).optional(),
  reviewers: z.array(reviewer).optional().describe('Replaces the default, which is the preset `builtin`'),
  fixer: fixer.optional().describe('Gets the findings as a prompt on stdin. Without one, the calling agent fixes them'),
});
