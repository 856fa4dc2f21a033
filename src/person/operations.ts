import type { Outcome } from '../base/refusal.js';
import { readAudit } from '../team/caller.js';
import { operation } from '../team/operation.js';
import * as allowances from './allow.js';
import { approveCommits } from './approve.js';
import { type Briefing, briefingFor } from './briefing.js';
import { dismissNeed, listNeeds } from './needs.js';
import { readOverview } from './overview.js';

export const allow = operation('allow', 'admin', {
  input: (z) => ({ agentId: z.string(), paths: z.paths(), minutes: z.number().optional(), requestId: z.text }),
  run: (workspace, { agentId, paths, minutes, requestId }) =>
    allowances.allowPaths(workspace, agentId, paths, minutes, requestId),
});

export const revokeAllowances = operation('allow --revoke', 'admin', {
  input: (z) => ({ agentId: z.string(), paths: z.paths().default([]) }),
  run: (workspace, { agentId, paths }) => allowances.revokeAllowances(workspace, agentId, paths),
});

export const approve = operation('approve', 'admin', {
  input: (z) => ({ range: z.string() }),
  run: (workspace, { range }) => approveCommits(workspace, range),
});

export const dismiss = operation('inbox --dismiss', 'admin', {
  input: (z) => ({ id: z.string() }),
  run: (workspace, { id }) => dismissNeed(workspace, id),
});

export const needsYou = operation('needs', 'anyone', { run: (workspace) => listNeeds(workspace) });

export const status = operation('status', 'anyone', { showsState: true, run: (workspace) => readOverview(workspace) });

export const briefing = operation('get a briefing', 'agent', {
  onlyReads: true,
  run: async (workspace, _, __, { agent }): Promise<Outcome<Briefing>> => ({
    ok: true,
    ...(await briefingFor(workspace, agent)),
  }),
});

export const log = operation('log', 'anyone', {
  input: (z) => ({ limit: z.orInfinity(z.number().positive()).default(50), agentId: z.text, refusedOnly: z.flag }),
  run: (workspace, { limit, ...filter }) => readAudit(workspace, { ...filter, limit: Math.ceil(limit) }),
});
