import { z } from 'zod';
import { type SchemaNode, widened } from './config-types.js';
import { name, operations, pattern, patterns, words } from './config-values.js';
import { landSchema, worktreesSchema } from './land-config.js';
import { reviewSchema } from './review-config.js';

const LONGEST_CLAIM_MINUTES = 366 * 24 * 60;
const minutes = z.number().positive().max(LONGEST_CLAIM_MINUTES);

function section<Shape extends z.ZodRawShape>(shape: Shape) {
  return z.strictObject(shape).partial();
}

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

/** For editors. */
export function configJsonSchema(): unknown {
  return { ...widened(exactJsonSchema()), title: 'comunicate configuration' };
}
