// GitHub's merge queue and auto-merge act by themselves, so work that is taken back must leave them at once, and not at the next `land`.
import { logIgnored } from '../base/debug.js';
import { requestAddress } from '../github/address-rules.js';
import { GitHub } from '../github/github.js';
import type { StoredHandoff } from '../records/handoffs.js';
import type { Workspace } from '../team/workspace.js';

/**
 * Returns whether the request is sure not to merge by itself. GitHub is asked first, since people arm and queue requests
 * too, and auto-merge may have put it in the queue since the last pass.
 */
export async function leaveMergeQueue({ repository, store }: Workspace, handoff: StoredHandoff): Promise<boolean> {
  const address = requestAddress(handoff.pullRequest);
  if (!address || !(await new GitHub(repository, address).takeBack(address).catch(logIgnored))) return false;
  return store.handoffs.update(({ handoffs }) => {
    const old = handoffs.find(({ id }) => id === handoff.id);
    if (!old?.request?.isQueued && !old?.request?.isArmed) return { result: true };
    const atRest = { ...old, request: { ...old.request, isQueued: false, isArmed: false } };
    return { state: { handoffs: handoffs.map((one) => (one === old ? atRest : one)) }, result: true };
  });
}
