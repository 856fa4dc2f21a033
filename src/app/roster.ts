import type { Agent } from '../core/agents.js';
import { MINUTE } from '../core/duration.js';
import { usage } from '../core/failure.js';
import { listTeam } from './caller.js';
import type { Workspace } from './workspace.js';

export const INACTIVE_MINUTES = 5;

export interface AgentStatus extends Agent {
  lastSeen: string | null;
  /** Heard from within the time asked about. */
  active: boolean;
}

export async function listAgents(workspace: Workspace, minutes = INACTIVE_MINUTES): Promise<AgentStatus[]> {
  if (!(minutes > 0)) throw usage(`the minutes must be more than 0, not ${minutes}`);
  const agents = await listTeam(workspace);
  const lastSeenOf = await workspace.store.presence.read();
  const since = (await workspace.store.now()) - minutes * MINUTE;
  return agents.map((agent) => {
    const lastSeen = lastSeenOf(agent.id) ?? null;
    return { ...agent, lastSeen, active: lastSeen !== null && Date.parse(lastSeen) >= since };
  });
}
