import { z } from 'zod';
import { listClaims } from '../../app/claims/claims.js';
import { createAgent } from '../../app/team/agents.js';
import { asAdmin } from '../../app/team/caller.js';
import { INACTIVE_MINUTES, listAgents } from '../../app/team/roster.js';
import { offset, paged } from '../paging.js';
import { defineTool } from '../tool.js';

const AGENTS = '`{agents: [{id, role, domains, capabilities, lastSeen, active}], total, nextOffset?}`';

export const ADMIN_TOOLS = [
  defineTool({
    name: 'create_agent',
    description: 'Admin: register an agent. Gives its token, once.',
    gives: '`{id, role, domains, capabilities, token}`',
    access: 'admin',
    effect: 'writes',
    names: { id: 'agentId' },
    input: {
      agentId: z.string().max(64),
      capabilities: z.array(z.string()).optional(),
      domains: z.array(z.string()).optional().describe('Folders, files or globs it may edit'),
      role: z.string().optional().describe('dev, qa, architect, devops, or one from the config'),
    },
    run: ({ agentId, capabilities, domains, role }, { workspace }) =>
      createAgent(workspace, agentId, { capabilities, domains, role }),
  }),
  defineTool({
    name: 'list_agents',
    description: 'Admin: list the agents.',
    gives: AGENTS,
    access: 'admin',
    effect: 'reads',
    input: { offset },
    run: ({ offset }, { workspace }) =>
      asAdmin(workspace, { action: 'list-agents' }, async () => ({
        ok: true,
        ...paged('agents', await listAgents(workspace), offset),
      })),
  }),
  defineTool({
    name: 'get_all_claims',
    description: 'Admin: list the live claims.',
    gives: '`{claims, total, nextOffset?}`',
    access: 'admin',
    effect: 'reads',
    input: { offset },
    run: ({ offset }, { workspace }) =>
      asAdmin(workspace, { action: 'list-claims' }, async () => ({
        ok: true,
        ...paged('claims', await listClaims(workspace), offset),
      })),
  }),
  defineTool({
    name: 'get_inactive_agents',
    description: 'Admin: list the agents not heard from for some minutes.',
    gives: 'the same as `list_agents`',
    access: 'admin',
    effect: 'reads',
    input: { timeoutMinutes: z.number().positive().default(INACTIVE_MINUTES), offset },
    run: ({ timeoutMinutes, offset }, { workspace }) =>
      asAdmin(workspace, { action: 'check-health' }, async () => {
        const inactive = (await listAgents(workspace, timeoutMinutes)).filter(({ active }) => !active);
        return { ok: true, ...paged('agents', inactive, offset) };
      }),
  }),
];
