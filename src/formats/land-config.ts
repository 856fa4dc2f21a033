import { z } from 'zod';
import { LAND_METHODS } from '../core/land/settings.js';
import { commandWords, oneOrMore, patterns } from './config-values.js';

const LONGEST_CHECK_MINUTES = 7 * 24 * 60;
const plainCommand = commandWords.describe('The program and its arguments, run without a shell');

export const landSchema = z
  .strictObject({
    checks: oneOrMore(z.strictObject({ name: z.string().min(1).optional(), command: plainCommand })).describe(
      'What must pass on the merged result before it becomes the base',
    ),
    method: z.enum(LAND_METHODS),
    timeoutMinutes: z
      .number()
      .positive()
      .max(LONGEST_CHECK_MINUTES)
      .describe('For the setup and checks of one candidate'),
    regenerate: oneOrMore(z.strictObject({ paths: patterns, command: plainCommand })).describe(
      'Generated files, where a conflict is settled by running the command',
    ),
    keep: patterns.describe('Build caches that may stay in the checkout from one candidate to the next'),
    hold: patterns.describe("An agent's work that touches these waits for a person's approval"),
  })
  .partial();

export const worktreesSchema = z
  .strictObject({
    setup: z
      .union(
        [commandWords, z.array(commandWords).min(1)],
        'write a command as a list of words, such as `[npm, ci]`, or several as a list of such lists',
      )
      .describe('Run in each checkout that comunicate makes, and again when a lockfile changes'),
    copy: patterns.describe('Ignored files of the main working tree to copy into it'),
  })
  .partial();
