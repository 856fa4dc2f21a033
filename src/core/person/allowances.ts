// A person's permission for one agent to change a protected path for a while.
import { isWithin, pathKey } from '../paths/paths.js';
import { matcher } from '../paths/patterns.js';
import type { Policy } from '../policy/policy.js';
import { type RecordOf, text, time } from '../records/shape.js';
import { AGENT_DEFINITION_FOLDERS, CONFIG_FILES, protectedPaths } from '../rules/protected.js';
import { agentId } from '../team/agents.js';

export interface Allowance extends RecordOf<typeof ALLOWANCE> {}
export const ALLOWANCE = { agentId, path: text, allowedAt: time, expiresAt: time };

export function lasts({ expiresAt }: Allowance, now: number): boolean {
  return Date.parse(expiresAt) > now;
}

/**
 * Tells the paths that the guard itself rests on: the store, git's folders, the hooks and the clients' settings. The
 * config and agent definitions are not among them, since a change there counts only after a person's `apply`.
 */
export function guardsOwnPaths(policy: Policy, ignoreCase: boolean): (path: string) => boolean {
  const isBuiltIn = protectedPaths({ ...policy, protected: [], agentDefinitions: undefined }, ignoreCase);
  const isPolicySource = matcher([...CONFIG_FILES, ...AGENT_DEFINITION_FOLDERS], ignoreCase);
  return (path) => isBuiltIn(path) && (!isPolicySource(path) || /(^|\/)\.git(\/|$)/i.test(path));
}

/** Tells the protected paths that `allow` can open. */
export function allowablePaths(policy: Policy, ignoreCase: boolean): (path: string) => boolean {
  const [isProtected, isGuardsOwn] = [protectedPaths(policy, ignoreCase), guardsOwnPaths(policy, ignoreCase)];
  return (path) => isProtected(path) && !isGuardsOwn(path);
}

interface Facts {
  policy: Policy;
  ignoreCase: boolean;
  now: number;
  allowances?: readonly Allowance[];
}

/** Tells the protected paths that this agent may change now. An allowed folder may hold some that it may not. */
export function allowedPaths(id: string | undefined, facts: Facts): (path: string) => boolean {
  const { policy, ignoreCase, now, allowances = [] } = facts;
  const own = allowances.filter((one) => one.agentId === id && lasts(one, now));
  if (own.length === 0) return () => false;
  const isGuardsOwn = guardsOwnPaths(policy, ignoreCase);
  return (path) =>
    own.some((one) => isWithin(pathKey(path, ignoreCase), pathKey(one.path, ignoreCase))) && !isGuardsOwn(path);
}
