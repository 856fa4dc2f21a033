import * as claims from '../app/claims/claims.js';
import * as edits from '../app/claims/edits.js';
import { claimPaths } from '../app/gates/edit.js';
import { findAgent } from '../app/team/agents.js';
import { listTeam } from '../app/team/caller.js';
import { operation } from './operation.js';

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
  run: (workspace, { paths, ...options }, { signal }) => claimPaths(workspace, paths, { ...options, signal }),
});

export const renew = operation('renew', 'agent', {
  input: (z) => ({ paths: z.paths().default([]), minutes: z.number().positive().optional() }),
  run: (workspace, { paths, minutes }) => claims.renewPaths(workspace, paths, minutes),
});

export const release = operation('release', 'agent', {
  input: (z) => ({ paths: z.paths().default([]) }),
  run: (workspace, { paths }) => claims.releasePaths(workspace, paths),
});

export const forceRelease = operation('release --force', 'admin', {
  input: (z) => ({ paths: z.paths(), agentId: z.text }),
  run: (workspace, { paths, agentId }) => claims.forceRelease(workspace, paths, { agentId }),
});

export const listClaims = operation('list-claims', 'anyone', { run: claims.listClaims });
