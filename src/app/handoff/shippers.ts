import { judgePusher } from '../../core/rules/push-rule.js';
import { type Note, notify } from '../mail/messages.js';
import { listTeam } from '../team/caller.js';
import type { Workspace } from '../workspace.js';

/** The agents that may push: devops, and any role that the config grants it. */
export async function shippers(workspace: Workspace): Promise<string[]> {
  const { policy, shell } = workspace;
  return (await listTeam(workspace))
    .filter((agent) => !judgePusher({ kind: 'agent', agent, source: '' }, policy, shell))
    .map(({ id }) => id);
}

export async function tell(workspace: Workspace, agentIds: string[], note: Omit<Note, 'to'>): Promise<void> {
  for (const to of new Set(agentIds)) await notify(workspace, { ...note, to });
}
