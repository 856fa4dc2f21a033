import { readAudit } from '../app/audit.js';
import * as allowances from '../app/person/allow.js';
import { approveCommits } from '../app/person/approve.js';
import { dismissNeed, listNeeds } from '../app/person/needs.js';
import type { Briefing } from '../app/status/briefing.js';
import { briefingFor } from '../app/status/briefing.js';
import { readOverview } from '../app/status/overview.js';
import type { Outcome } from '../core/answers/violation.js';
import { operation } from './operation.js';

export const allow = operation('allow', 'admin', {
  input: (z) => ({ agentId: z.string(), paths: z.paths(), minutes: z.number().optional() }),
  run: (workspace, { agentId, paths, minutes }) => allowances.allowPaths(workspace, agentId, paths, { minutes }),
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
  run: async (workspace, _, __, { agent }): Promise<Outcome<Briefing>> => ({
    ok: true,
    ...(await briefingFor(workspace, agent)),
  }),
});

export const log = operation('log', 'anyone', {
  input: (z) => ({ limit: z.orInfinity(z.number().positive()).default(50), agentId: z.text, refusedOnly: z.flag }),
  run: (workspace, { limit, ...filter }) => readAudit(workspace, { ...filter, limit: Math.ceil(limit) }),
});
