import { findAgent } from '../team/agents.js';
import { listTeam } from '../team/caller.js';
import { operation } from '../team/operation.js';
import * as edits from './edit.js';

export const canEdit = operation('can-edit', 'anyone', {
  input: (z) => ({ paths: z.paths(), agentId: z.text }),
  async run(workspace, { paths, agentId }) {
    const agent = agentId === undefined ? undefined : findAgent(await listTeam(workspace), agentId, 'agentId');
    return edits.canEdit(workspace, paths, agent && { kind: 'agent', agent, source: 'its name' });
  },
});

export const claim = operation('claim', 'agent', {
  input: (z) => ({
    paths: z.paths(),
    minutes: z.number().positive().optional(),
    reason: z.text,
    staged: z.flag,
    waitSeconds: z.orInfinity(z.number().min(0)).optional(),
  }),
  waits: true,
  run: (workspace, { paths, ...options }, { signal }, actor) =>
    edits.claimPaths(workspace, actor, paths, { ...options, signal }),
});
