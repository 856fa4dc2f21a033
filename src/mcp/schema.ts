// A tool as `tools/list` shows it, and its arguments as a handler gets them.
import type { Tool as ListedTool } from '@modelcontextprotocol/sdk/types.js';
import { z } from 'zod';
import { quoted } from '../core/answers/arguments.js';
import { usage } from '../core/answers/failure.js';
import type { Policy } from '../core/policy/policy.js';
import { withClaimValues } from '../text/teamwork.js';
import type { Tool } from './tool.js';

const FAULTS_NAMED = 5;
const CREDENTIAL = { agent: 'token', admin: 'adminToken', anyone: undefined } as const;

const schemas = new WeakMap<Tool, z.ZodObject>();

function schemaOf(tool: Tool): z.ZodObject {
  const credential = CREDENTIAL[tool.access];
  // A missing `adminToken` is for the admin rule to refuse.
  const schema =
    schemas.get(tool) ?? z.object({ ...(credential && { [credential]: z.string().optional() }), ...tool.input });
  schemas.set(tool, schema);
  return schema;
}

export function listing(tool: Tool, policy: Policy): ListedTool {
  const { name, description, access, effect, idempotent = false, openWorld = false } = tool;
  const { $schema: _, ...schema } = z.toJSONSchema(schemaOf(tool), {
    io: 'input',
    override({ jsonSchema }) {
      if (jsonSchema.description) jsonSchema.description = withClaimValues(jsonSchema.description, policy);
      if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
      if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
    },
  });
  if (access === 'admin') schema.required = ['adminToken', ...(schema.required ?? [])];
  const writing = effect !== 'reads' && { destructiveHint: effect === 'removes', idempotentHint: idempotent };
  return {
    name,
    description: withClaimValues(description, policy),
    inputSchema: schema as ListedTool['inputSchema'],
    annotations: { readOnlyHint: !writing, ...writing, openWorldHint: openWorld },
  };
}

export interface Arguments {
  args: { token?: string; adminToken?: string } & Record<string, unknown>;
  /** A line on arguments that the tool does not have. Some clients add their own, so they are no error. */
  ignored?: string;
}

export function parseArguments(tool: Tool, given: Record<string, unknown>): Arguments {
  const schema = schemaOf(tool);
  // Models that must fill in every argument send `null` for one that they mean to leave out.
  const present = Object.entries(given).filter(([, value]) => value !== null);
  const unknown = present
    .map(([name]) => name)
    .filter((name) => name !== 'token' && !Object.hasOwn(schema.shape, name));
  const ignored =
    unknown.length > 0
      ? `Ignored ${unknown.slice(0, FAULTS_NAMED).map(quoted).join(', ')}: ${tool.name} takes ${Object.keys(schema.shape).join(', ') || 'no argument'}.`
      : undefined;
  const parsed = schema.safeParse(Object.fromEntries(present));
  if (parsed.success) return { args: parsed.data, ignored };
  const faults = parsed.error.issues.slice(0, FAULTS_NAMED).map(({ path, message }) => {
    const isMissing = path.length === 1 && (given[String(path[0])] ?? undefined) === undefined;
    return `${quoted(path.join('.'))}${isMissing ? ' is missing' : `: ${message}`}`;
  });
  throw usage(faults.join('; '), ignored);
}
