import type { Draft } from '../../core/mail/messages.js';
import { judgePusher } from '../../core/rules/push-rule.js';
import { listTeam } from '../team/caller.js';
import type { Workspace } from '../workspace.js';

/** The agents that may push: devops, and any role that the config grants it. */
export async function shippers(workspace: Workspace): Promise<string[]> {
  const { policy, shell } = workspace;
  return (await listTeam(workspace))
    .filter((agent) => !judgePusher({ kind: 'agent', agent, source: '' }, policy, shell))
    .map(({ id }) => id);
}

/** One copy of a message for each agent that may push. */
export async function toPushers(workspace: Workspace, draft: Omit<Draft, 'to'>): Promise<Draft[]> {
  return (await shippers(workspace)).map((to) => ({ ...draft, to }));
}
