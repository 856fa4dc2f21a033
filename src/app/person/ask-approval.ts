import { timestamp } from '../../core/answers/duration.js';
import type { Approval } from '../../core/person/records.js';
import type { Workspace } from '../workspace.js';

const COMMITS_KEPT = 200;

/** Puts the commits, newest first, on the person's list. It never throws: the caller's refusal or warning must still be given. */
export async function askApproval(workspace: Workspace, asked: Omit<Approval, 'id' | 'at'>): Promise<void> {
  const commits = asked.commits.slice(-COMMITS_KEPT);
  if (commits.length === 0) return;
  await workspace.store.needs
    .update((state, now) => {
      // A longer run of the same commits, as after one more of them, takes the place of the shorter.
      const same = state.approvals.filter((one) => one.commits.every((id) => commits.includes(id)));
      if (state.approvals.some((one) => commits.every((id) => one.commits.includes(id)))) return { result: undefined };
      const { id = `approve-${commits[0]?.slice(0, 12)}`, at = timestamp(now) } = same[0] ?? {};
      const approvals = [...state.approvals.filter((one) => !same.includes(one)), { ...asked, id, commits, at }];
      return { state: { ...state, approvals }, result: undefined };
    })
    .catch(() => {});
}
