// Who hears of a halt or a handoff.
import { PRODUCT_SENDER } from '../../core/mail/messages.js';
import { judgePusher } from '../../core/rules/push-rule.js';
import { type Note, notify } from '../mail/messages.js';
import { listTeam } from '../team/caller.js';
import { alterTask, findTasks } from '../teamwork/tasks.js';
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

/** One that somebody has finished already is left as it is. */
export async function closeTask(
  workspace: Workspace,
  id: string | undefined,
  status: 'done' | 'cancelled',
  isTold?: (agentId: string) => boolean,
): Promise<void> {
  const open = (await findTasks(workspace)).find((task) => task.id === id);
  if (open) await alterTask(workspace, open.id, { status }, PRODUCT_SENDER, isTold);
}
