// The tools as `tools/list` shows them.
import type { Tool as ListedTool } from '@modelcontextprotocol/sdk/types.js';
import { z } from 'zod';
import type { Policy } from '../../policy/policy-rules.js';
import { withClaimValues } from '../../tasks/wording.js';
import { whoIsActing } from '../../team/caller.js';
import { inputSchema } from '../../team/operation-input.js';
import { judgePusher } from '../../team/role-rules.js';
import type { Workspace } from '../../team/workspace.js';
import type { Tool } from './tool.js';

/** The protocol takes these hints to be false when they are left out. */
const FALSE_BY_DEFAULT = ['readOnlyHint', 'idempotentHint'];

export function listing(tool: Tool, policy: Policy): ListedTool {
  const { name, description, credential, effect, idempotent = false, openWorld = false } = tool;
  const { $schema: _, ...schema } = z.toJSONSchema(inputSchema(tool), {
    io: 'input',
    override({ jsonSchema }) {
      if (jsonSchema.description) jsonSchema.description = withClaimValues(jsonSchema.description, policy);
      if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
      if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
    },
  });
  if (credential === 'adminToken') schema.required = ['adminToken', ...(schema.required ?? [])];
  const writing = effect !== 'reads' && { destructiveHint: effect === 'removes', idempotentHint: idempotent };
  return {
    name,
    description: withClaimValues(description, policy),
    inputSchema: schema as ListedTool['inputSchema'],
    annotations: { readOnlyHint: !writing, ...writing, openWorldHint: openWorld },
  };
}

function shortened({ inputSchema, annotations = {}, ...rest }: ListedTool, isKnown: boolean): ListedTool {
  const properties = Object.entries(inputSchema.properties ?? {}).filter(([name]) => !(isKnown && name === 'token'));
  const hints = Object.entries(annotations).filter(([name, value]) => value || !FALSE_BY_DEFAULT.includes(name));
  return {
    ...rest,
    inputSchema: { ...inputSchema, properties: Object.fromEntries(properties) },
    annotations: Object.fromEntries(hints),
  };
}

/** For `--tools role`. A conversation pays for every tool that is listed, and the others can still be called. */
export async function roleListing(tools: Tool[], workspace: Workspace): Promise<ListedTool[]> {
  const { policy, shell } = workspace;
  const actor = await whoIsActing(workspace);
  const isKnown = actor.kind === 'agent';
  const isAmong = {
    everyone: true,
    pushers: isKnown && !judgePusher(actor, policy, shell),
    architects: isKnown && actor.agent.role === 'architect',
    nobody: false,
  };
  return tools
    .filter(({ credential, listedFor }) => credential !== 'adminToken' && isAmong[listedFor ?? 'everyone'])
    .map((tool) => shortened(listing(tool, policy), isKnown));
}
