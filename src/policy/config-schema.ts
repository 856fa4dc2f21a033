// The schema of the config, for checking it and for editors.
import { z } from 'zod';
import { entry, isFields } from '../base/collections.js';
import { patternFault, tidyPath } from '../base/paths.js';
import { SEVERITIES } from '../records/reviews.js';
import { AGENT_ID, AGENT_ID_RULE } from '../records/team.js';
import { LAND_METHODS, LAND_ROUTES } from './land-settings.js';
import {
  BEHAVIORS,
  FINDING_FORMATS,
  FIXER_PRESETS,
  fixerFault,
  REVIEWER_PRESETS,
  reviewerFault,
  TRIGGERS,
} from './review-settings.js';

const LONGEST_CHECK_MINUTES = 7 * 24 * 60;
const LONGEST_CLAIM_MINUTES = 366 * 24 * 60;
const NUMBER = /^\s*\d+(\.\d+)?\s*$/;
const TRUTHS: Record<string, boolean> = { true: true, false: false };

export interface SchemaNode {
  type?: string | string[];
  pattern?: string;
  enum?: unknown[];
  properties?: Record<string, SchemaNode>;
  additionalProperties?: SchemaNode;
  items?: SchemaNode;
}

function section<Shape extends z.ZodRawShape>(shape: Shape) {
  return z.strictObject(shape).partial();
}

function rejecting<Settings>(faultOf: (settings: Settings) => string | undefined) {
  return (settings: Settings, context: z.RefinementCtx): void => {
    const message = faultOf(settings);
    if (message) context.addIssue({ code: 'custom', message });
  };
}

/** A list. A single value stands for a list of one. */
function oneOrMore<Item extends z.ZodType>(item: Item) {
  return z.preprocess(
    (value) => (Array.isArray(value) ? value : [value]),
    z.array(item).meta({ type: ['array', 'string'] }),
  );
}

const name = z.string().regex(AGENT_ID, AGENT_ID_RULE);

const pattern = z.string().trim().superRefine(rejecting(patternFault)).transform(tidyPath);

/** Without its brackets, `[src, docs]` is one name that would silently match nothing. */
const unlessJoined = (value: unknown, context: z.RefinementCtx): unknown => {
  if (typeof value === 'string' && /,\s/.test(value)) {
    context.addIssue({ code: 'custom', message: 'write several values as a list, in `[` and `]`' });
  }
  return value;
};

const patterns = z.preprocess(unlessJoined, oneOrMore(pattern));

const words = z.preprocess(unlessJoined, oneOrMore(z.string().trim().min(1)));

const operations = z.preprocess(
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

const commandWords = z
  .array(word, 'write it as a list of words, such as `[node, tools/review.js]`: no shell splits it')
  .min(1);

const plainCommand = commandWords.describe('The program and its arguments, run without a shell');

const landSchema = section({
  checks: oneOrMore(z.strictObject({ name: z.string().min(1).optional(), command: plainCommand })).describe(
    'What must pass on the merged result before it becomes the base',
  ),
  method: z.enum(LAND_METHODS),
  via: z.enum(LAND_ROUTES).describe('Push to the base, or merge a pull request on GitHub for each handoff'),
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
});

const worktreesSchema = section({
  setup: z
    .union(
      [commandWords, z.array(commandWords).min(1)],
      'write a command as a list of words, such as `[npm, ci]`, or several as a list of such lists',
    )
    .describe('Run in each checkout that comunicate makes, and again when a lockfile changes'),
  copy: patterns.describe('Ignored files of the main working tree to copy into it'),
});

const command = commandWords.describe(
  'The program and its arguments, run without a shell. Beside a `preset` it replaces only the program',
);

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
  .superRefine(rejecting(reviewerFault));

const fixer = z
  .strictObject({ preset: z.enum(Object.keys(FIXER_PRESETS)).optional(), command: command.optional() })
  .superRefine(rejecting(fixerFault));

const reviewSchema = z.strictObject({
  maxIterations: z.int().min(0).optional().describe('How many fixes are tried before a halt'),
  timeoutMinutes: z.number().positive().optional().describe('For all reviews and fixes of one loop together'),
  behavior: z.partialRecord(z.enum(SEVERITIES), z.enum(BEHAVIORS)).optional(),
  reviewers: z.array(reviewer).optional().describe('Replaces the default, which is the preset `builtin`'),
  fixer: fixer.optional().describe('Gets the findings as a prompt on stdin. Without one, the calling agent fixes them'),
});

const minutes = z.number().positive().max(LONGEST_CLAIM_MINUTES);

const role = section({
  domains: patterns.describe('Folders, files and globs that every agent of the role may edit'),
  grant: operations.describe('Reserved operations that the role may run, such as `git push`'),
  block: operations.describe('Further operations that it may not run, such as `git reset --hard`'),
  tools: words.describe('The tools that the role uses'),
  review: reviewSchema.describe('Overrides keys of the top-level `review`'),
});

const agent = section({
  role: name.describe('By default the role of the same name, or else `dev`'),
  domains: patterns.describe('Folders, files and globs that the agent may edit without a claim'),
  capabilities: words.describe('What the agent is good at, for its teammates to read'),
});

const store = section({
  dir: pattern
    .refine((folder) => folder !== '.', 'it must be a folder of its own')
    .describe('Keep the files in this folder of the main working tree'),
  postgres: z.boolean().describe('Use the database at COMUNICATE_DATABASE_URL'),
  project: z.string().trim().min(1).max(200).describe('Clones with the same id share their data in the database'),
})
  .refine(
    ({ postgres, project }) => Boolean(postgres) === Boolean(project),
    '`postgres: true` and `project` go together',
  )
  .refine(({ postgres, dir }) => !(postgres && dir), 'choose `dir` or `postgres`, not both');

export const configSchema = section({
  $schema: z.string(),
  roles: z.record(name, role).describe('Roles besides dev, qa, architect and devops, or changes to those'),
  agents: z.record(name, agent).describe('The team. Tokens are never kept here'),
  open: patterns.describe('What every agent may edit unless another has claimed it'),
  protected: patterns.describe('What no agent may edit or claim'),
  protectedBranches: patterns
    .transform((branches) => branches.map((branch) => branch.replace(/^refs\/heads\//, '')))
    .describe('Branches that no agent may force-push or delete'),
  base: z
    .string()
    .trim()
    .regex(/^[^\s~^:?*[\\-][^\s~^:?*[\\]*$/, 'it must be a branch, such as `origin/trunk`')
    .describe('The branch that work is for'),
  conflicts: z.enum(['off', 'warn', 'deny']).describe("When a commit conflicts with another's unlanded work"),
  notify: z.strictObject({
    command: z
      .array(z.union([z.string(), z.number().transform(String)]), 'write it as a list of words: no shell splits it')
      .min(1)
      .describe('Started once for each new item that needs a person, without a shell'),
  }),
  agentDefinitions: pattern.describe('A folder of AIOX agent definitions to read as roles'),
  identity: section({
    trustNames: z.boolean().describe('Believe COMUNICATE_AGENT, AIOX_ACTIVE_AGENT and a client hook’s agent_type'),
    unidentified: name.describe('Treat an unidentified agent as this one'),
  }),
  claims: section({
    defaultMinutes: minutes,
    maxMinutes: minutes,
    renewWindowMinutes: minutes.describe('A claim can be renewed this long before it ends'),
  }),
  tools: section({
    undeclared: z.enum(['off', 'warn', 'deny']).describe('When an agent uses a tool that only other roles declare'),
  }),
  review: reviewSchema,
  land: landSchema,
  worktrees: worktreesSchema,
  decisions: section({ directory: pattern.describe('The folder of decision records') }),
  store,
});

let exact: SchemaNode | undefined;

export function exactJsonSchema(): SchemaNode {
  exact ??= z.toJSONSchema(configSchema, { io: 'input', target: 'draft-7' }) as SchemaNode;
  return exact;
}

function textAsMeant(text: string, node: SchemaNode): unknown {
  const folded = text.trim().toLowerCase();
  if (node.type === 'number' || node.type === 'integer') return NUMBER.test(text) ? Number(text) : text;
  if (node.type === 'boolean') return entry(TRUTHS, folded) ?? text;
  if (node.pattern === AGENT_ID.source) return folded;
  return node.enum?.find((choice) => String(choice).toLowerCase() === folded) ?? text;
}

/**
 * Converts values that are typed in another form than the schema's, and can mean only one thing: `"45"`, `"true"`,
 * `Dev`. `node` is the JSON Schema of the value. Keys stay as they are.
 */
export function asMeant(value: unknown, node: SchemaNode | undefined): unknown {
  if (!node) return value;
  if (typeof value === 'string') return textAsMeant(value, node.items ?? node);
  if (Array.isArray(value)) return value.map((item) => asMeant(item, node.items));
  if (!isFields(value)) return value;
  const inner = (key: string): SchemaNode | undefined => entry(node.properties ?? {}, key) ?? node.additionalProperties;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, asMeant(item, inner(key))]));
}

/** So that an editor does not mark a number in quotes, a name with capitals, or a key with nothing after it. */
function widened(node: SchemaNode): SchemaNode {
  const { type, pattern, properties, additionalProperties, items } = node;
  const isNumber = type === 'number' || type === 'integer';
  const inner = Object.entries(properties ?? {}).map(([key, one]) => [key, widened(one)]);
  return {
    ...node,
    ...(type && !node.enum && { type: [type, isNumber ? 'string' : [], 'null'].flat() }),
    ...(isNumber && { pattern: NUMBER.source }),
    ...(pattern === AGENT_ID.source && { pattern: pattern.replaceAll('a-z', 'A-Za-z') }),
    ...(properties && { properties: Object.fromEntries(inner) }),
    ...(additionalProperties && { additionalProperties: widened(additionalProperties) }),
    ...(items && { items: { ...widened(items), type: items.type } }),
  };
}

/** For editors. */
export function configJsonSchema(): unknown {
  return { ...widened(exactJsonSchema()), title: 'comunicate configuration' };
}
