// `sync`: brings a branch up to date with the base, or builds it on another's work.

import { usage } from '../base/failure.js';
import { type Outcome, refuse, type Violation } from '../base/refusal.js';
import { counted } from '../base/text.js';
import { editRule, judgeCommit } from '../claims/edit-rules.js';
import { editFacts } from '../claims/edits.js';
import { freshBase } from '../commits/fetch-base.js';
import { receiptFinder, recordReceipts } from '../commits/receipts.js';
import { untrustedCommits } from '../commits/trust.js';
import type { Base } from '../git/base.js';
import { commitTree, independentCommits } from '../git/branches.js';
import { makeMove, planMove, recoverMove, runUntilConflict, unmergedPaths } from '../git/checkout.js';
import { type BaseComparison, compareWithBase } from '../git/comparison.js';
import { excludeCopies } from '../git/copied-files.js';
import { commitsAhead, commitsBeyond, moveBranch } from '../git/history.js';
import { asAuthor, authoredCommits } from '../git/landed-commits.js';
import { mergeInto, type Replayed, replayOnto } from '../git/merges.js';
import type { Controls } from '../git/network.js';
import { listRemotes } from '../git/remotes.js';
import { requireGit } from '../git/repository.js';
import { resolveName } from '../git/run.js';
import { catchUpSubmodules, followSubmodules } from '../git/submodules.js';
import { treeOf } from '../git/trees.js';
import { worktreeStatus } from '../git/uncommitted.js';
import { handoffsOnTheirWay } from '../tasks/handoffs.js';
import { asCaller, audit, whoIsActing } from '../team/caller.js';
import { type Actor, actorName } from '../team/identity-rules.js';
import type { Workspace } from '../team/workspace.js';
import { findSecrets } from '../toolchain/secrets.js';
import { keepReady } from './keep-ready.js';
import { watchReverts } from './landed.js';
import { sortBranch, subjectOn } from './own-commits.js';
import type { WorkSubject } from './ownership-rules.js';
import { type ConflictStop, isAsGitLeftIt, settleGenerated, stopAt, stoppedOperation } from './sync-conflicts.js';
import { keepLeftOut, planSync, type SyncPlan } from './sync-plan.js';
import { namedTarget, unfinishedOperation } from './target.js';
import { watchBase } from './watch-base.js';

interface SyncOptions extends Controls {
  /** A branch to build on, in place of the base. */
  on?: string;
  /** First makes one commit of the branch's own. */
  squash?: boolean;
}

/** If `conflicts` is not empty, `sync` has stopped, and the rest of `ConflictStop` says what to do. */
export interface Synced extends Partial<ConflictStop> {
  branch: string;
  base: string;
  on?: string;
  conflicts: string[];
  /** Whether the branch has changed, and how many of its commits were dropped: those that have landed, and those that may not. */
  moved: boolean;
  dropped: number;
  notices: string[];
}

/**
 * `sync --squash`: makes one commit of the branch's own, so that no commit keeps what a later one removed. The files
 * stay as they are, and so do commits that are published or are another task's. Returns a notice.
 */
async function squashOwn(workspace: Workspace, subject: WorkSubject, head: string, base: Base): Promise<string> {
  const { repository } = workspace;
  const { branch, agentId = '(person)', task } = subject;
  const unpublished = new Set(
    commitsBeyond(repository, [head], [base.commit], listRemotes(repository)).map(({ id }) => id),
  );
  const own = new Map<string, string[]>();
  const reached = new Set([head]);
  // Only the run of its own commits at the top: one below another's commit is that commit's parent for good.
  for (const { id, kind, parents } of await sortBranch(workspace, head, base, subject)) {
    if (!reached.has(id) || kind !== 'own' || !unpublished.has(id)) continue;
    own.set(id, parents);
    for (const parent of parents) reached.add(parent);
  }
  const below = [...reached].filter((id) => !own.has(id));
  if (own.size === 0 || below.length === 0) throw usage(`\`${branch}\` has no unpublished commit of its own to squash`);

  const commits = authoredCommits(repository, [...own.keys()]);
  const messages: string[] = [];
  for (const { message } of commits)
    if ((await findSecrets('message', message)).length === 0) messages.push(message.trim());
  const parents = independentCommits(repository, below);
  const text = [...new Set(messages)].join('\n\n') || (task?.title ?? `Work on ${branch}`);
  const commit = commitTree(asAuthor(repository, commits[0]?.author), treeOf(repository, head), parents, text);
  const isTrusted = !untrustedCommits(workspace, { tips: [head], not: below }).length;
  if (isTrusted) recordReceipts(repository, [{ commit, actor: agentId, head: 'none', branch }]);
  moveBranch(repository, branch, { from: head, to: commit, why: 'comunicate sync --squash' });
  return `made one commit of ${counted(own.size, 'commit')}`;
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

export async function syncBranch(workspace: Workspace, options: SyncOptions): Promise<Outcome<Synced>> {
  requireGit(workspace.repository);
  const actor = await whoIsActing(workspace);
  const getReady = keepReady(workspace);
  const outcome = await syncAs(workspace, actor, options);
  // Afterwards, so that the caller gets no message about a conflict that it has just been shown.
  await watchBase(workspace);
  await audit(workspace, actor, { action: 'sync', ...(outcome.ok ? { subjects: [outcome.branch] } : outcome) });
  if (!outcome.ok) return outcome;
  outcome.notices.push(...(await getReady(options, outcome.conflicts.length > 0)));
  if (!outcome.moved) return outcome;
  const waiting = (await handoffsOnTheirWay(workspace)).find(({ branch }) => branch === outcome.branch);
  if (waiting) outcome.notices.push('what was handed off is the branch from before: run `comunicate handoff` again');
  return outcome;
}
