import { MINUTE } from '../../core/answers/duration.js';
import { badArgument } from '../../core/answers/failure.js';
import type { Agent } from '../../core/team/agents.js';
import type { Workspace } from '../workspace.js';
import { listTeam } from './caller.js';

export const INACTIVE_MINUTES = 5;

export interface AgentStatus extends Agent {
  lastSeen: string | null;
  /** Heard from within the time asked about. */
  active: boolean;
}

export async function listAgents(workspace: Workspace, minutes = INACTIVE_MINUTES): Promise<AgentStatus[]> {
  if (!(minutes > 0)) throw badArgument('minutes', `must be more than 0, not ${minutes}`);
  const agents = await listTeam(workspace);
  const lastSeenOf = await workspace.store.presence.read();
  const since = (await workspace.store.now()) - minutes * MINUTE;
  return agents.map((agent) => {
    const lastSeen = lastSeenOf(agent.id) ?? null;
    return { ...agent, lastSeen, active: lastSeen !== null && Date.parse(lastSeen) >= since };
  });
}
