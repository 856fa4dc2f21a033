// The base, for commands that may ask a remote.
import { asFailure } from '../base/failure.js';
import { type Base, defaultBranches, findBase, homeRemotes } from '../git/base.js';
import type { Controls } from '../git/network.js';
import { requireGit } from '../git/repository.js';
import { fetchBranch, learnDefaultBranch } from '../git/transfer.js';
import type { Workspace } from '../team/workspace.js';
import { localBase, requireBase } from './base.js';

/** `given` is a caller's choice for one command. A remote is asked only if the clone has not recorded its default. */
export async function baseOf(workspace: Workspace, given?: string): Promise<Base | undefined> {
  const { repository, policy } = workspace;
  requireGit(repository);
  if (given !== undefined) return findBase(repository, { given });
  for (const remote of policy.base ? [] : homeRemotes(repository)) {
    if (!defaultBranches(repository, remote).recorded) await learnDefaultBranch(repository, remote);
  }
  return localBase(workspace);
}

/** The base as its remote has it now. If the remote cannot be reached, it is as last fetched, and a notice says so. */
export async function freshBase(workspace: Workspace, controls?: Controls): Promise<{ base: Base; notices: string[] }> {
  const base = requireBase(await baseOf(workspace));
  if (!base.remote || !base.branch) return { base, notices: [] };
  try {
    await fetchBranch(workspace.repository, base.remote, base.branch, controls);
    return { base: requireBase(localBase(workspace)), notices: [] };
  } catch (error) {
    controls?.signal?.throwIfAborted();
    return { base, notices: [`\`${base.name}\` is as it was last fetched: ${asFailure(error).message}`] };
  }
}
