// What a person does about a halt.

import { usage } from '../base/failure.js';
import { checkLimit } from '../base/limits.js';
import type { Outcome } from '../base/refusal.js';
import { timestamp } from '../base/text.js';
import { tell } from '../mail/tell.js';
import type { Attempts, Waiver } from '../records/reviews.js';
import type { Workspace } from '../team/workspace.js';
import { withWaiver } from './attempt-rules.js';
import { FindingCache } from './cache.js';
import { withdrawHalt } from './review.js';

type Cleared = Pick<Attempts, 'agentId' | 'branch'>[];

/** Whoever was told to stop is waiting to hear. */
async function announce(workspace: Workspace, ended: Attempts[], how: string): Promise<Cleared> {
  for (const halt of ended.filter(({ haltedAt }) => haltedAt)) {
    const { agentId, branch } = halt;
    await withdrawHalt(workspace, halt);
    await tell(workspace, [
      { to: agentId, text: `A person ${how}: you may go on with \`${branch}\`.`, priority: 'high' },
    ]);
  }
  return ended.map(({ agentId, branch }) => ({ agentId, branch }));
}

/** Ends halts and counts of attempts: one agent's, or everyone's. */
export async function resetReviews(workspace: Workspace, agentId?: string): Promise<Outcome<{ cleared: Cleared }>> {
  const ended = await workspace.store.reviews.update((ledger) => {
    const chosen = (one: Attempts): boolean => agentId === undefined || one.agentId === agentId;
    const attempts = ledger.attempts.filter((one) => !chosen(one));
    return { state: { ...ledger, attempts }, result: ledger.attempts.filter(chosen) };
  });
  return { ok: true, cleared: await announce(workspace, ended, 'reset the halted review') };
}

/** Waives a finding, for every agent and branch. */
export async function acceptFinding(
  workspace: Workspace,
  id: string,
  reason: string,
): Promise<Outcome<{ waiver: Waiver; cleared: Cleared }>> {
  const { store, repository } = workspace;
  if (reason.trim() === '') throw usage('a waiver needs a reason', 'add `--reason "<why it is no fault>"`');
  checkLimit('reasonBytes', Buffer.byteLength(reason), 'the reason');
  const known = [
    ...(await store.reviews.read()).attempts.flatMap(({ findings }) => findings),
    ...(await store.handoffs.read()).handoffs.flatMap(({ documented }) => documented),
  ];
  const finding = known.find((one) => one.id === id) ?? new FindingCache(repository).find(id);
  if (!finding)
    throw usage(`no review has reported a finding \`${id}\``, 'the open ones are listed by `comunicate status`');
  const { waiver, ended } = await store.reviews.update((ledger, now) => {
    const waiver = { finding, reason, at: timestamp(now) };
    const ended = ledger.attempts.filter(({ findings }) => findings.every((one) => one.id === id));
    return { state: withWaiver(ledger, waiver), result: { waiver, ended } };
  });
  return { ok: true, waiver, cleared: await announce(workspace, ended, `waived the finding ${id}`) };
}

/** Takes a waiver back. */
export async function revokeWaiver(workspace: Workspace, id: string): Promise<Outcome<{ waiver: Waiver }>> {
  return workspace.store.reviews.update((ledger) => {
    const waiver = ledger.waivers.find(({ finding }) => finding.id === id);
    if (!waiver) throw usage(`the finding \`${id}\` is not waived`);
    return {
      state: { ...ledger, waivers: ledger.waivers.filter((one) => one !== waiver) },
      result: { ok: true as const, waiver },
    };
  });
}
