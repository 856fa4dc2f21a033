// `--tools role`: a conversation pays for every tool that is listed, so it is shown those that its role uses.
// The others can still be called.
import { whoIsActing } from '../app/team/caller.js';
import type { Workspace } from '../app/workspace.js';
import { judgePusher } from '../core/rules/push-rule.js';
import { listing } from './schema.js';
import type { Tool } from './tool.js';

type Listed = ReturnType<typeof listing>;

/** The protocol takes these hints to be false when they are left out. */
const FALSE_BY_DEFAULT = ['readOnlyHint', 'idempotentHint'];

function shortened({ inputSchema, annotations = {}, ...rest }: Listed, isKnown: boolean): Listed {
  const properties = Object.entries(inputSchema.properties ?? {}).filter(([name]) => !(isKnown && name === 'token'));
  const hints = Object.entries(annotations).filter(([name, value]) => value || !FALSE_BY_DEFAULT.includes(name));
  return {
    ...rest,
    inputSchema: { ...inputSchema, properties: Object.fromEntries(properties) },
    annotations: Object.fromEntries(hints),
  };
}

export async function roleListing(tools: Tool[], workspace: Workspace): Promise<Listed[]> {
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
    .filter(({ access, listedFor }) => access !== 'admin' && isAmong[listedFor ?? 'everyone'])
    .map((tool) => shortened(listing(tool, policy), isKnown));
}
