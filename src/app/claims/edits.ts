import { asFailure, badValue } from '../../core/answers/failure.js';
import { ClaimIndex, type ClaimState } from '../../core/claims/claim-index.js';
import type { ClaimFacts } from '../../core/claims/claims.js';
import { pathKey } from '../../core/paths/paths.js';
import type { Allowance } from '../../core/person/allowances.js';
import { type CommitDecision, judgeCommit } from '../../core/rules/commit-rule.js';
import type { EditFacts } from '../../core/rules/edit-rule.js';
import type { Actor } from '../../core/team/identity.js';
import { repositoryPath } from '../../system/typed-path.js';
import { conflictedPaths } from '../gates/change.js';
import type { Workspace } from '../workspace.js';

/** A server asks again and again about the same claims. */
const indexes = new WeakMap<ClaimState, ClaimIndex>();

export function resolvePaths({ repository, cwd }: Workspace, typed: string[], argument = 'paths'): string[] {
  try {
    return typed.map((path) => repositoryPath(repository, cwd, path));
  } catch (error) {
    const { kind, message, help } = asFailure(error);
    throw kind === 'usage' ? badValue(argument, message, help) : error;
  }
}

/** Damage to them stops only the paths that they would have opened, and `doctor` reports it. */
async function readAllowances({ store }: Workspace): Promise<Allowance[]> {
  return (await store.allowances.read().catch(() => undefined))?.allowances ?? [];
}

/** All that the rules on claims need, but for the claims and the time. */
export async function claimFacts(workspace: Workspace, { allowances = true } = {}): Promise<Omit<ClaimFacts, 'now'>> {
  const { policy, store, repository, shell } = workspace;
  const facts = { policy, shell, ignoreCase: repository.ignoreCase, lastSeen: await store.presence.read() };
  return allowances ? { ...facts, allowances: await readAllowances(workspace) } : facts;
}

/** For `editRule` and `judgeCommit`. */
export async function editFacts(workspace: Workspace, wanted?: { allowances: boolean }): Promise<EditFacts> {
  const state = await workspace.store.claims.read();
  const facts = await claimFacts(workspace, wanted);
  const claims = indexes.get(state) ?? new ClaimIndex(state.claims, facts.ignoreCase);
  indexes.set(state, claims);
  const key = (path: string): string => pathKey(path, facts.ignoreCase);
  let conflicted: Set<string> | undefined;
  const isConflicted = (path: string): boolean => {
    conflicted ??= new Set(conflictedPaths(workspace).map(key));
    return conflicted.has(key(path));
  };
  return { ...facts, claims, isConflicted, now: await workspace.store.now() };
}

/** `judgeCommit` for the hot paths: what could only lift a refusal is read only once there is one. */
export async function judgeEdits(
  workspace: Workspace,
  actor: Actor,
  change: Parameters<typeof judgeCommit>[1],
  more?: Partial<EditFacts>,
): Promise<CommitDecision> {
  const judge = async (allowances: boolean): Promise<CommitDecision> =>
    judgeCommit(actor, change, { ...(await editFacts(workspace, { allowances })), ...more });
  const first = await judge(false);
  return first.violations.some(({ rule }) => rule === 'protected-path') ? judge(true) : first;
}
