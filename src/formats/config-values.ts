// The kinds of value that a config is made of, as people type them.
import { z } from 'zod';
import { tidyPath } from '../core/paths/paths.js';
import { patternFault } from '../core/paths/patterns.js';
import { AGENT_ID, AGENT_ID_RULE } from '../core/team/agents.js';

/** A list. A single value stands for a list of one. */
export function oneOrMore<Item extends z.ZodType>(item: Item) {
  return z.preprocess(
    (value) => (Array.isArray(value) ? value : [value]),
    z.array(item).meta({ type: ['array', 'string'] }),
  );
}

export const name = z.string().regex(AGENT_ID, AGENT_ID_RULE);

export const pattern = z
  .string()
  .trim()
  .superRefine((typed, context) => {
    const message = patternFault(typed);
    if (message) context.addIssue({ code: 'custom', message });
  })
  .transform(tidyPath);

/** Without its brackets, `[src, docs]` is one name that would silently match nothing. */
const unlessJoined = (value: unknown, context: z.RefinementCtx): unknown => {
  if (typeof value === 'string' && /,\s/.test(value)) {
    context.addIssue({ code: 'custom', message: 'write several values as a list, in `[` and `]`' });
  }
  return value;
};

export const patterns = z.preprocess(unlessJoined, oneOrMore(pattern));

export const words = z.preprocess(unlessJoined, oneOrMore(z.string().trim().min(1)));

export const operations = z.preprocess(
  unlessJoined,
  oneOrMore(
    z
      .string()
      .trim()
      .regex(/^(git|gh)\s+\S/, 'an operation starts with `git` or `gh` and a subcommand, such as `git push`')
      .transform((typed) => typed.split(/\s+/).join(' ')),
  ),
);

// YAML reads the 0 of `[eslint, --max-warnings, 0]` as a number, and `[true]` as a boolean.
const word = z.union([z.string(), z.number().transform(String), z.boolean().transform(String)]);

export const commandWords = z
  .array(word, 'write it as a list of words, such as `[node, tools/review.js]`: no shell splits it')
  .min(1);
