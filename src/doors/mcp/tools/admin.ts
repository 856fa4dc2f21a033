import { z } from 'zod';
import { listClaims } from '../../../claims/operations.js';
import { asAdmin } from '../../../team/caller.js';
import { createAgent, listAgents } from '../../../team/operations.js';
import type { Workspace } from '../../../team/workspace.js';
import { perform } from '../../perform.js';
import { offset, paged } from '../results.js';
import { defineTool } from '../tool.js';

const LIST = { credential: 'adminToken', effect: 'reads', own: { offset } } as const;

/** Anyone may see these lists on the command line. Over MCP they are for an admin. */
function forAdmin(workspace: Workspace, action: string, list: () => Promise<object>): Promise<object> {
  return asAdmin(workspace, { action }, async () => ({ ok: true, ...(await list()) }));
}

export const ADMIN_TOOLS = [
  defineTool(createAgent, {
    name: 'create_agent',
    description: 'Admin: register an agent. Gives its token, once.',
    effect: 'writes',
    names: { id: 'agentId' },
    hints: {
      domains: 'Folders, files or globs it may edit',
      role: 'dev, qa, architect, devops, or one from the config',
    },
    own: { id: z.string().max(64) },
  }),
  defineTool(listAgents, {
    ...LIST,
    name: 'list_agents',
    description: 'Admin: list the agents.',
    without: ['minutes'],
    run: ({ offset }, { workspace }) =>
      forAdmin(workspace, 'list-agents', async () => paged('agents', await perform(listAgents, workspace), offset)),
  }),
  defineTool(listClaims, {
    ...LIST,
    name: 'get_all_claims',
    description: 'Admin: list the live claims.',
    run: ({ offset }, { workspace }) =>
      forAdmin(workspace, 'list-claims', async () => paged('claims', await perform(listClaims, workspace), offset)),
  }),
  defineTool(listAgents, {
    ...LIST,
    name: 'get_inactive_agents',
    description: 'Admin: list the agents not heard from for some minutes.',
    names: { minutes: 'timeoutMinutes' },
    run: (args, { workspace }) =>
      forAdmin(workspace, 'check-health', async () => {
        const inactive = (await perform(listAgents, workspace, args)).filter(({ active }) => !active);
        return paged('agents', inactive, args.offset);
      }),
  }),
];
