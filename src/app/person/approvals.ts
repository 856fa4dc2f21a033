// Commits that wait for a person's `approve`.

import type { Approval } from '../../core/person/records.js';
import { tipsContaining } from '../../system/git/history.js';
import { resolveName } from '../../system/git/run.js';
import { untrustedCommits } from '../gates/trust.js';
import type { Workspace } from '../workspace.js';

/** Those of the commits that are still untrusted, and on a branch. A clone that lacks them cannot tell. */
function stillWaiting(workspace: Workspace, commits: string[]): string[] {
  const { repository, policy } = workspace;
  const isShared = policy.store.postgres === true;
  if (!repository.isGit || (isShared && !resolveName(repository, `${commits[0]}^{commit}`))) return commits;
  const tips = tipsContaining(repository, commits.at(-1) ?? '');
  const untrusted = new Set(untrustedCommits(workspace, { tips }).map(({ id }) => id));
  return commits.filter((id) => untrusted.has(id));
}

/** Commits stop waiting when they are approved, but also when a person pushes them or their author drops them. */
export async function openApprovals(workspace: Workspace): Promise<Approval[]> {
  const { needs } = workspace.store;
  const stored = (await needs.read()).approvals;
  const open = stored.map((one) => ({ ...one, commits: stillWaiting(workspace, one.commits) }));
  const settled = new Set(open.filter(({ commits }) => commits.length === 0).map(({ id }) => id));
  if (settled.size > 0) {
    // Reads must work on a read-only store.
    await needs
      .update((state) => ({
        state: { ...state, approvals: state.approvals.filter(({ id }) => !settled.has(id)) },
        result: undefined,
      }))
      .catch(() => {});
  }
  return open.filter(({ id }) => !settled.has(id));
}
