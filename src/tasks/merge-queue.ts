// GitHub's merge queue and auto-merge act by themselves, so work that is taken back must leave them at once, and not at the next `land`.
import { logIgnored } from '../base/debug.js';
import { requestAddress } from '../github/address-rules.js';
import { GitHub } from '../github/github.js';
import type { StoredHandoff } from '../records/handoffs.js';
import type { Workspace } from '../team/workspace.js';

/** Returns whether it left. If not, the person's list says so, and the next `land` tries again. */
export async function leaveMergeQueue({ repository }: Workspace, handoff: StoredHandoff): Promise<boolean> {
  const [address, id] = [requestAddress(handoff.pullRequest), handoff.request?.id];
  if (!address || !id) return false;
  const left = new GitHub(repository, address)
    .change(id, handoff.request?.isQueued ? 'dequeue' : 'disarm')
    .then(() => true, logIgnored);
  return (await left) === true;
}
