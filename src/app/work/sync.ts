// `sync`: brings a branch up to date with the base, or builds it on another's work.
import { usage } from '../../core/answers/failure.js';
import { type Outcome, refuse } from '../../core/answers/violation.js';
import { judgeCommit } from '../../core/rules/commit-rule.js';
import { editRule } from '../../core/rules/edit-rule.js';
import { type Actor, actorName } from '../../core/team/identity.js';
import type { Base } from '../../system/git/base.js';
import { makeMove, planMove, runUntilConflict } from '../../system/git/checkout.js';
import type { Controls } from '../../system/git/client.js';
import { type Commit, commitsBeyond, mergeBase } from '../../system/git/history.js';
import { mergeInto, type Replayed, replayOnto } from '../../system/git/replay.js';
import { requireGit } from '../../system/git/repository.js';
import { isAncestor } from '../../system/git/run.js';
import { standingOf } from '../../system/git/standing.js';
import { worktreeStatus } from '../../system/git/uncommitted.js';
import { receiptFinder, recordReceipts } from '../../system/receipts.js';
import { audit } from '../audit.js';
import { editFacts } from '../claims/edits.js';
import { untrustedCommits } from '../gates/trust.js';
import { asCaller, whoIsActing } from '../team/caller.js';
import type { Workspace } from '../workspace.js';
import { freshBase } from './base.js';
import { watchBase } from './base-watch.js';
import { handoffsOnTheirWay } from './survey.js';
import { settleGenerated } from './sync-generated.js';
import { type Stop, stopAt, stoppedOperation } from './sync-stop.js';
import { namedTarget, type Target, unfinishedOperation } from './target.js';

export interface SyncOptions extends Controls {
  /** A branch to build on, in place of the base. */
  on?: string;
}

/** With `conflicts` it has stopped, and the rest of `Stop` says what to do. */
export interface Synced extends Partial<Stop> {
  branch: string;
  base: string;
  on?: string;
  conflicts: string[];
  /** Whether the branch has changed, and how many of its commits were dropped because they have landed. */
  moved: boolean;
  dropped: number;
  notices: string[];
}

/** A replay would lose what was resolved in a merge, and would copy commits that are another branch's or the base's. */
async function needsMerge(
  workspace: Workspace,
  commits: Commit[],
  branch: string,
  base: Base,
  target: Target,
): Promise<boolean> {
  const { repository } = workspace;
  const [newest] = commits;
  if (!newest) return false;
  const receiptsOf = receiptFinder(repository);
  const authors = new Set(
    commits.flatMap(({ id }) => receiptsOf(id)[0]?.actor ?? []).filter((actor) => !actor.startsWith('(')),
  );
  const others = (await handoffsOnTheirWay(workspace)).filter((handoff) => handoff.branch !== branch);
  return (
    authors.size > 1 ||
    commits.some(({ id, parents }) => parents.length !== 1 || others.some(({ commit }) => commit === id)) ||
    !isAncestor(repository, mergeBase(repository, newest.id, base.commit) ?? base.commit, target.commit)
  );
}

/** Git's own result of trusted commits is trusted, as it would be by the hooks. */
function passOnReceipts(workspace: Workspace, actor: Actor, head: string, { made }: Replayed): void {
  const receiptsOf = receiptFinder(workspace.repository);
  const untrusted = new Set(untrustedCommits(workspace, { tips: made.length > 0 ? [head] : [] }).map(({ id }) => id));
  const receipts = made
    .filter(({ original = '' }) => !untrusted.has(original))
    .map(({ commit, original = commit }) => ({
      commit,
      actor: receiptsOf(original)[0]?.actor ?? actorName(actor),
      head: 'none',
    }));
  recordReceipts(workspace.repository, receipts);
}

async function syncAs(workspace: Workspace, actor: Actor, { on, ...controls }: SyncOptions): Promise<Outcome<Synced>> {
  const { repository } = workspace;
  const { base, notices } = await freshBase(workspace, controls);
  const target = on === undefined ? base : await namedTarget(workspace, on);
  const status = worktreeStatus(repository);
  const { branch, head, operation } = status;
  if (!branch || !head)
    throw usage('HEAD is on no branch with a commit', 'make one: `comunicate start <task or title>`');
  const result = { ok: true as const, branch, base: base.name, on, conflicts: [], moved: false, dropped: 0, notices };
  const standing = standingOf(repository, head, target.commit);
  if (operation) {
    const stop = stoppedOperation(workspace, operation, standing);
    if (stop.conflicts.length === 0) throw unfinishedOperation(operation);
    return { ...result, ...stop };
  }
  if (standing.behind === 0) return result;

  const commits = commitsBeyond(repository, [head], [standing.from, target.commit], []);
  const merges = await needsMerge(workspace, commits, branch, base, target);
  const facts = await editFacts(workspace);
  const { violations } =
    commits.length > 0
      ? judgeCommit(actor, { operation: merges ? 'merge' : 'rebase', paths: [] }, facts)
      : { violations: [] };
  if (violations.length > 0) return refuse(...violations);
  const dropped = merges ? 0 : standing.ahead - commits.length;
  const replayed = merges
    ? mergeInto(repository, head, target.commit, `Merge ${target.name} into ${branch}`)
    : replayOnto(repository, commits.toReversed(), target.commit);

  if (!replayed) {
    if (status.dirty.length > status.untracked.length)
      return { ...result, ...stopAt(workspace, standing, 'edits-first') };
    const from = standing.from === standing.fork ? target.commit : standing.from;
    const conflicted = await runUntilConflict(asCaller(workspace), target.commit, merges ? undefined : from);
    const stopped = !(await settleGenerated(workspace, merges ? 'merge' : 'rebase', conflicted, notices, controls));
    return {
      ...result,
      dropped,
      moved: !stopped,
      ...(stopped && stoppedOperation(workspace, merges ? 'merge' : 'rebase', standing)),
    };
  }

  const move = planMove(repository, status, head, replayed.tip);
  // A commit that conflicts with unlanded work may be refused, so there the edits are marked in their files instead.
  const marks = on !== undefined && !move.conflicted.some(editRule(actor, facts));
  if (move.conflicted.length > 0 && !marks) return { ...result, ...stopAt(workspace, standing, 'edits-first', move) };
  passOnReceipts(workspace, actor, head, replayed);
  makeMove(repository, branch, move);
  const stop = move.conflicted.length > 0 && stopAt(workspace, standing, 'edits-marked', move);
  const copied = replayed.made.filter(({ original }) => original).length;
  return { ...result, moved: true, dropped: merges ? 0 : standing.ahead - copied, ...stop };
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
