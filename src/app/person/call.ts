import type { Workspace } from '../workspace.js';

/** For after a change that may have put something on the person's list, or taken it off. It never throws. */
export async function callPerson(workspace: Workspace): Promise<void> {
  if (!workspace.policy.notify) return;
  await import('./notify.js').then(({ notifyPerson }) => notifyPerson(workspace)).catch(() => {});
}
