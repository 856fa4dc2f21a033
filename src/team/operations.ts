import * as agents from './agents.js';
import { whoIsActing } from './caller.js';
import { operation } from './operation.js';
import type { Builders } from './operation-input.js';

const agentFields = (z: Builders) => ({ id: z.string(), capabilities: z.texts, domains: z.texts, role: z.text });

export const whoami = operation('whoami', 'anyone', { run: (workspace) => whoIsActing(workspace) });

export const listAgents = operation('list-agents', 'anyone', {
  input: (z) => ({ minutes: z.number().positive().default(agents.INACTIVE_MINUTES) }),
  run: (workspace, { minutes }) => agents.listAgents(workspace, minutes),
});

export const createAgent = operation('create-agent', 'admin', {
  input: agentFields,
  strict: true,
  run: (workspace, { id, ...fields }) => agents.createAgent(workspace, id, fields),
});

export const updateAgent = operation('update-agent', 'admin', {
  input: agentFields,
  strict: true,
  run: (workspace, { id, ...fields }) => agents.updateAgent(workspace, id, fields),
});

export const rotateToken = operation('rotate-token', 'admin', {
  input: (z) => ({ id: z.string() }),
  run: (workspace, { id }) => agents.rotateToken(workspace, id),
});

export const rotateAdminToken = operation('rotate-token --admin', 'admin', { run: agents.rotateAdminToken });

export const bind = operation('bind', 'admin', {
  input: (z) => ({ agentId: z.string() }),
  run: (workspace, { agentId }) => agents.bindWorktree(workspace, agentId),
});

export const unbind = operation('unbind', 'admin', { run: (workspace) => agents.bindWorktree(workspace) });
