import { MINUTE } from '../../core/answers/duration.js';
import { wasKilled } from '../../core/person/dead-agents.js';
import type { Agent } from '../../core/team/agents.js';
import type { Workspace } from '../workspace.js';
import { listTeam } from './caller.js';

export const INACTIVE_MINUTES = 5;

export interface AgentStatus extends Agent {
  lastSeen: string | null;
  /** Heard from within the time asked about, and not in a run that was killed since. */
  active: boolean;
}

export async function listAgents(workspace: Workspace, minutes = INACTIVE_MINUTES): Promise<AgentStatus[]> {
  const agents = await listTeam(workspace);
  const lastSeenOf = await workspace.store.presence.read();
  const now = await workspace.store.now();
  const records = new Map((await workspace.store.agents.read()).agents.map((record) => [record.id, record]));
  return agents.map((agent) => {
    const lastSeen = lastSeenOf(agent.id) ?? null;
    const isRecent = lastSeen !== null && Date.parse(lastSeen) >= now - minutes * MINUTE;
    return { ...agent, lastSeen, active: isRecent && !wasKilled(records.get(agent.id), lastSeen, now) };
  });
}
