// Where the hooks and the CLI meet the review loop. Part of the small bundle: the loop is loaded only if it has work.

import { planFor, reviewersOn } from '../../core/review/plan.js';
import type { Actor } from '../../core/team/identity.js';
import type { Workspace } from '../workspace.js';
import type { Change } from './change.js';
import type { GateResult, PushedRef } from './verdict.js';

/** `canRestage` is true only where git commits what a hook stages. */
export async function reviewAtCommit(
  workspace: Workspace,
  actor: Actor,
  change: Change,
  { canRestage }: { canRestage: boolean },
): Promise<GateResult> {
  const plan = planFor(workspace.policy, actor);
  const isEmpty = change.paths.length + change.resolved.length === 0;
  if (isEmpty || reviewersOn(plan, 'commit').length === 0) return { violations: [], notices: [] };
  const { reviewCommit } = await import('../review/triggers.js');
  return reviewCommit(workspace, { actor, plan }, change, canRestage);
}

export async function reviewAtPush(workspace: Workspace, actor: Actor, refs: PushedRef[]): Promise<GateResult> {
  const plan = planFor(workspace.policy, actor);
  if (!refs.some(({ to }) => to) || reviewersOn(plan, 'push').length === 0) return { violations: [], notices: [] };
  const { reviewPush } = await import('../review/triggers.js');
  return reviewPush(workspace, { actor, plan }, refs);
}
