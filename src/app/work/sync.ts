// `sync`: brings a branch up to date with the base, or builds it on another's work.
import { usage } from '../../core/answers/failure.js';
import type { Violation } from '../../core/answers/violation.js';
import { type Outcome, refuse } from '../../core/answers/violation.js';
import { judgeCommit } from '../../core/rules/commit-rule.js';
import { editRule } from '../../core/rules/edit-rule.js';
import { type Actor, actorName } from '../../core/team/identity.js';
import { excludeCopies } from '../../system/copied-files.js';
import { makeMove, planMove, recoverMove, runUntilConflict, unmergedPaths } from '../../system/git/checkout.js';
import type { Controls } from '../../system/git/client.js';
import { commitsAhead } from '../../system/git/history.js';
import { mergeInto, type Replayed, replayOnto } from '../../system/git/replay.js';
import { requireGit } from '../../system/git/repository.js';
import { resolveName } from '../../system/git/run.js';
import type { BaseComparison } from '../../system/git/standing.js';
import { compareWithBase } from '../../system/git/standing.js';
import { isAsGitLeftIt } from '../../system/git/stopped.js';
import { catchUpSubmodules, followSubmodules } from '../../system/git/submodules.js';
import { worktreeStatus } from '../../system/git/uncommitted.js';
import { receiptFinder, recordReceipts } from '../../system/receipts.js';
import { audit } from '../audit.js';
import { editFacts } from '../claims/edits.js';
import { untrustedCommits } from '../gates/trust.js';
import { handoffsOnTheirWay } from '../handoff/open-handoffs.js';
import { asCaller, whoIsActing } from '../team/caller.js';
import type { Workspace } from '../workspace.js';
import { freshBase } from './base.js';
import { watchBase } from './base-watch.js';
import { subjectOn } from './own-commits.js';
import { watchReverts } from './reverts.js';
import { squashOwn } from './squash.js';
import { settleGenerated } from './sync-generated.js';
import type { SyncPlan } from './sync-plan.js';
import { keepLeftOut, planSync } from './sync-plan.js';
import { type Stop, stopAt, stoppedOperation } from './sync-stop.js';
import { namedTarget, unfinishedOperation } from './target.js';

export interface SyncOptions extends Controls {
  /** A branch to build on, in place of the base. */
  on?: string;
  /** First makes one commit of the branch's own. */
  squash?: boolean;
}

/** With `conflicts` it has stopped, and the rest of `Stop` says what to do. */
export interface Synced extends Partial<Stop> {
  branch: string;
  base: string;
  on?: string;
  conflicts: string[];
  /** Whether the branch has changed, and how many of its commits were dropped: those that have landed, and those that may not. */
  moved: boolean;
  dropped: number;
  notices: string[];
}

/** Git's own result of trusted commits is trusted, as it would be by the hooks. */
function passOnReceipts(workspace: Workspace, actor: Actor, branch: string, head: string, { made }: Replayed): void {
  const receiptsOf = receiptFinder(workspace.repository);
  const untrusted = new Set(untrustedCommits(workspace, { tips: made.length > 0 ? [head] : [] }).map(({ id }) => id));
  const receipts = made
    .filter(({ original = '' }) => !untrusted.has(original))
    .map(({ commit, original }) => ({
      commit,
      actor: (original && receiptsOf(original)[0]?.actor) ?? actorName(actor),
      head: 'none',
      branch,
      original,
    }));
  recordReceipts(workspace.repository, receipts);
}

/** Lets git itself run into the conflict, and settles it if it is only in generated files. */
async function syncWithConflict(
  workspace: Workspace,
  { onto, picks }: SyncPlan,
  comparison: BaseComparison,
  foreseen: string[],
  notices: string[],
  controls: Controls,
): Promise<Partial<Synced>> {
  const { repository } = workspace;
  const operation = picks ? 'rebase' : 'merge';
  const caller = { ...asCaller(workspace), gitDir: repository.gitDir };
  const conflicted = await runUntilConflict(
    caller,
    onto,
    foreseen,
    picks?.map(({ id }) => id),
  );
  const moved = await settleGenerated(workspace, operation, conflicted, notices, controls);
  notices.push(...(await followSubmodules(repository, comparison.head)));
  return moved ? { moved } : stoppedOperation(workspace, operation, comparison);
}

async function syncAs(
  workspace: Workspace,
  actor: Actor,
  { on, squash, ...controls }: SyncOptions,
): Promise<Outcome<Synced>> {
  const { repository } = workspace;
  await recoverMove(repository);
  const { base, notices } = await freshBase(workspace, controls);
  await watchReverts(workspace, base);
  const target = on === undefined ? base : await namedTarget(workspace, on);
  const status = worktreeStatus(repository);
  const { branch, operation } = status;
  if (!branch || !status.head)
    throw usage('HEAD is on no branch with a commit', 'make one: `comunicate start <task or title>`');
  const result = { ok: true as const, branch, base: base.name, on, conflicts: [], moved: false, dropped: 0, notices };
  if (operation) {
    const left = unmergedPaths(repository);
    const mayResume =
      (operation === 'rebase' || operation === 'merge') && left.length > 0 && isAsGitLeftIt(repository, left);
    if (mayResume && (await settleGenerated(workspace, operation, left, notices, { ...controls, isResumed: true })))
      return { ...result, moved: true, notices: [...notices, ...(await catchUpSubmodules(repository))] };
    const stop = stoppedOperation(workspace, operation, compareWithBase(repository, status.head, target.commit));
    if (stop.conflicts.length === 0) throw unfinishedOperation(operation);
    return { ...result, ...stop };
  }
  const facts = await editFacts(workspace);
  const judge = (how: 'merge' | 'rebase'): Violation[] =>
    judgeCommit(actor, { operation: how, paths: [] }, facts).violations;
  const subject = await subjectOn(workspace, branch, status.head, actor);
  // Agents may have a task on the person's own branch. The person's commits stay there all the same.
  if (actor.kind === 'person' && !branch.startsWith('agent/')) subject.isPersons = true;
  if (squash) {
    if (judge('rebase').length > 0) return refuse(...judge('rebase'));
    notices.push(await squashOwn(workspace, subject, status.head, base));
    result.moved = true;
  }

  notices.push(...(await catchUpSubmodules(repository)));
  const head = resolveName(repository, 'HEAD') ?? status.head;
  const comparison = compareWithBase(repository, head, target.commit);
  const plan = await planSync(workspace, subject, {
    base,
    target,
    comparison,
    onBaseAlone: on !== undefined && (on === base.name || (on === base.branch && target.commit === base.commit)),
  });
  if (!plan) return result;
  const { onto, picks } = plan;
  const violations = picks?.length === 0 ? [] : judge(picks ? 'rebase' : 'merge');
  if (violations.length > 0) return refuse(...violations);
  const replayed = picks
    ? replayOnto(repository, picks, onto)
    : mergeInto(repository, head, onto, `Merge ${target.name} into ${branch}`);
  const tellOfLeftOut = (): void => void notices.push(...plan.notices, ...keepLeftOut(workspace, branch, head, plan));
  const lacking = picks ? commitsAhead(repository, head, onto) : 0;

  if (Array.isArray(replayed)) {
    if (status.dirty.length > status.untracked.length)
      return { ...result, ...stopAt(workspace, comparison, 'edits-first') };
    tellOfLeftOut();
    return {
      ...result,
      dropped: lacking - (picks?.length ?? 0),
      ...(await syncWithConflict(workspace, plan, comparison, replayed, notices, controls)),
    };
  }

  const move = planMove(repository, status, head, replayed.tip);
  // A commit that conflicts with unlanded work may be refused, so there the edits are marked in their files instead.
  const marks = on !== undefined && !move.conflicted.some(editRule(actor, facts));
  if (move.conflicted.length > 0 && !marks) return { ...result, ...stopAt(workspace, comparison, 'edits-first', move) };
  passOnReceipts(workspace, actor, branch, head, replayed);
  tellOfLeftOut();
  await makeMove(repository, branch, move);
  excludeCopies(repository);
  const stop = move.conflicted.length > 0 && stopAt(workspace, comparison, 'edits-marked', move);
  return { ...result, moved: true, dropped: picks ? lacking - replayed.made.length : 0, ...stop };
}

export async function syncBranch(workspace: Workspace, options: SyncOptions = {}): Promise<Outcome<Synced>> {
  requireGit(workspace.repository);
  const actor = await whoIsActing(workspace);
  const outcome = await syncAs(workspace, actor, options);
  // Afterwards, so that the caller gets no message about a conflict that it has just been shown.
  await watchBase(workspace);
  await audit(workspace, actor, { action: 'sync', ...(outcome.ok ? { subjects: [outcome.branch] } : outcome) });
  if (!outcome.ok || !outcome.moved) return outcome;
  const waiting = (await handoffsOnTheirWay(workspace)).find(({ branch }) => branch === outcome.branch);
  if (waiting) outcome.notices.push('what was handed off is the branch from before: run `comunicate handoff` again');
  return outcome;
}
