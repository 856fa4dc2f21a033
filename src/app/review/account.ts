// Counts an agent's failed reviews, and raises the alarm when it has to stop.
import { timestamp } from '../../core/answers/duration.js';
import { type Attempts, afterFailure, attemptsOf, isSettledBy } from '../../core/review/attempts.js';
import { attemptsSpent } from '../../core/review/loop.js';
import { actorName } from '../../core/team/identity.js';
import type { Workspace } from '../workspace.js';
import { announceHalt, withdrawHalt } from './halt-notices.js';
import type { LoopResult } from './loop.js';
import type { ReviewRequest } from './run.js';

export async function attemptsSoFar(
  { store }: Workspace,
  { actor, subject }: ReviewRequest,
): Promise<Attempts | undefined> {
  return attemptsOf(await store.reviews.read(), actorName(actor), subject.branch);
}

export async function countPass(workspace: Workspace, request: ReviewRequest, { paths }: LoopResult): Promise<void> {
  // Most reviews follow no failure, and take no lock.
  if (!(await attemptsSoFar(workspace, request))) return;
  const { actor, subject, reviewers, plan } = request;
  const clean = {
    reviewers: reviewers.map(({ name }) => name),
    configured: plan.reviewers.map(({ name }) => name),
    ofWholeProject: reviewers.filter(({ passFiles }) => !passFiles).map(({ name }) => name),
    paths,
    wholeBranch: subject.commits !== undefined,
  };
  const ended = await workspace.store.reviews.update((ledger) => {
    const own = attemptsOf(ledger, actorName(actor), subject.branch);
    if (!own || !isSettledBy(own, clean)) return { result: undefined };
    return { state: { ...ledger, attempts: ledger.attempts.filter((one) => one !== own) }, result: own };
  });
  if (ended?.haltedAt) await withdrawHalt(workspace, ended);
}

export async function countFailure(
  workspace: Workspace,
  request: ReviewRequest,
  result: LoopResult,
): Promise<Attempts> {
  const { actor, subject, plan } = request;
  const { before, after } = await workspace.store.reviews.update((ledger, now) => {
    const before = attemptsOf(ledger, actorName(actor), subject.branch);
    const after = afterFailure(before, {
      agentId: actorName(actor),
      branch: subject.branch,
      findings: result.found.remaining,
      // Only the commits themselves are beyond what the next commit's review can clear.
      wholeBranch: subject.commits !== undefined && subject.commits.length > 0,
      spent: attemptsSpent(plan, result.fixes, result.found),
      maxIterations: plan.maxIterations,
      at: timestamp(now),
    });
    const attempts = [...ledger.attempts.filter((one) => one !== before), after];
    return { state: { ...ledger, attempts }, result: { before, after } };
  });
  if (after.haltedAt && !before?.haltedAt) await announceHalt(workspace, after);
  return after;
}
