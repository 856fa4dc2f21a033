// What the hooks ask of review. The hooks load this file, so the review loop is loaded only if it has work.
import type { OwnChange } from '../commits/own-change.js';
import type { GateResult, PushedRef } from '../commits/verdict.js';
import type { Attempts } from '../records/reviews.js';
import type { Actor } from '../team/identity-rules.js';
import type { Workspace } from '../team/workspace.js';
import { planFor, reviewersOn } from './plan-rules.js';

export type Halt = Attempts & { haltedAt: string };

/** `canRestage` is true only where git commits what a hook stages. */
export async function reviewAtCommit(
  workspace: Workspace,
  actor: Actor,
  change: OwnChange,
  { canRestage }: { canRestage: boolean },
): Promise<GateResult> {
  const plan = planFor(workspace.policy, actor);
  const isEmpty = change.paths.length + change.resolved.length === 0;
  if (isEmpty || reviewersOn(plan, 'commit').length === 0) return { violations: [], notices: [] };
  const { reviewCommit } = await import('./triggers.js');
  return reviewCommit(workspace, { actor, plan }, change, canRestage);
}

export async function reviewAtPush(workspace: Workspace, actor: Actor, refs: PushedRef[]): Promise<GateResult> {
  const plan = planFor(workspace.policy, actor);
  if (!refs.some(({ to }) => to) || reviewersOn(plan, 'push').length === 0) return { violations: [], notices: [] };
  const { reviewPush } = await import('./triggers.js');
  return reviewPush(workspace, { actor, plan }, refs);
}

/** The reviews that gave up, and wait for a person. */
export async function listHalts({ store }: Workspace): Promise<Halt[]> {
  const { attempts } = await store.reviews.read();
  return attempts.filter((one): one is Halt => one.haltedAt !== undefined);
}
