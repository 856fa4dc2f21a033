// Reads what agents are allowed to change.
import { isWithin, pathKey } from '../../core/paths/paths.js';
import { type Allowance, lasts } from '../../core/person/allowances.js';
import type { Workspace } from '../workspace.js';

export function covers({ repository }: Workspace, folders: string[]): (file: string) => boolean {
  const key = (one: string): string => pathKey(one, repository.ignoreCase);
  return (file) => folders.some((folder) => isWithin(key(file), key(folder)));
}

/** Those that last, the first to end first. */
export async function listAllowances({ store }: Workspace): Promise<Allowance[]> {
  const [{ allowances }, now] = [await store.allowances.read(), await store.now()];
  return allowances.filter((one) => lasts(one, now)).sort((a, b) => Date.parse(a.expiresAt) - Date.parse(b.expiresAt));
}

/** The paths that an agent is allowed to change now. */
export async function allowedNow(workspace: Workspace, agentId: string | undefined): Promise<string[]> {
  return (await listAllowances(workspace)).filter((one) => one.agentId === agentId).map(({ path }) => path);
}
