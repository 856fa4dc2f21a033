// What the synchronous functions do, in the worker that they wait for.

import { releasePaths } from '../app/claims/claims.js';
import { canEdit, claimPaths } from '../app/gates/edit.js';
import { type Draft, sendMessage } from '../app/mail/send.js';
import { findAgent } from '../app/team/agents.js';
import { listTeam } from '../app/team/caller.js';
import type { Workspace } from '../app/workspace.js';
import type { Outcome } from '../core/answers/violation.js';
import { settingValue } from '../core/team/tokens.js';
import { listOf } from './checked.js';
import { actingFor } from './named.js';

async function forAgent<T>(
  own: Workspace,
  agentId: string,
  work: (workspace: Workspace) => Promise<Outcome<T>>,
): Promise<Outcome<T>> {
  const named = await actingFor(own, agentId);
  return named.ok ? work(named.workspace) : named;
}

export const OPERATIONS = {
  sendMessage(own: Workspace, token: string | undefined, draft: Draft) {
    // With no token the sender is whoever the process is, but never a person: the argument was meant to name an agent.
    const evidence = {
      ...own.evidence,
      token: settingValue(token) ?? own.evidence.token,
      marker: 'a call with no token',
    };
    return sendMessage({ ...own, evidence }, draft);
  },
  async canEditFile(own: Workspace, agentId: string, path: string) {
    const agent = findAgent(await listTeam(own), String(agentId), 'agentId');
    const { allowed, violations } = await canEdit(own, listOf(path), { kind: 'agent', agent, source: 'its name' });
    return allowed ? { ok: true as const } : { ok: false as const, violations };
  },
  claimFile: (own: Workspace, agentId: string, path: string, minutes?: number, reason?: string) =>
    forAgent(own, agentId, (workspace) => claimPaths(workspace, listOf(path), { minutes, reason })),
  releaseFile: (own: Workspace, agentId: string, path: string) =>
    forAgent(own, agentId, (workspace) => releasePaths(workspace, listOf(path))),
  updateAgentHeartbeat: (own: Workspace, agentId: string) =>
    forAgent(own, agentId, async ({ store }) => {
      await store.presence.touch(agentId);
      return { ok: true };
    }),
};

export type Operations = typeof OPERATIONS;
