// The `review` command: a review of what is staged, of the branch's commits, or of all the caller's work.
import { usage } from '../base/failure.js';
import { type Refusal, refuse, shellWord } from '../base/refusal.js';
import { editRule, judgeCommitter } from '../claims/edit-rules.js';
import { editFacts } from '../claims/edits.js';
import { baseOf } from '../commits/fetch-base.js';
import { ownChange } from '../commits/own-change.js';
import { commitsOnBase, unstagedPaths } from '../git/branches.js';
import { requireGit } from '../git/repository.js';
import { changedPaths, currentBranch, emptyTree, resolveName } from '../git/run.js';
import { stagedTree, treeOf, treeWithFiles } from '../git/trees.js';
import type { REVIEW_SCOPES } from '../policy/review-settings.js';
import { audit, whoIsActing } from '../team/caller.js';
import { type Actor, identityViolation } from '../team/identity-rules.js';
import type { Workspace } from '../team/workspace.js';
import { deliver } from './apply-fixes.js';
import { planFor, reviewersOn } from './plan-rules.js';
import type { ReviewReport } from './report-rules.js';
import { review } from './review.js';
import { NO_BRANCH, type ReviewControls, type Subject } from './run.js';
import { AFTER_STAGED } from './triggers.js';

interface ReviewOptions extends ReviewControls {
  /** `all`, the default, is the branch's commits and the caller's uncommitted work. */
  scope?: (typeof REVIEW_SCOPES)[number];
  base?: string;
  fix?: boolean;
}

/** A refusal has the report too, if it came as far as a review. */
export type ReviewOutcome<More = unknown> =
  ({ ok: true; review: ReviewReport } & More) | (Refusal & { review?: ReviewReport });

function stagedSubject(workspace: Workspace, head: string | undefined): Omit<Subject, 'branch'> {
  const { repository } = workspace;
  const tree = stagedTree(repository);
  const paths = changedPaths(repository, head ?? emptyTree(repository), tree);
  return { bases: [ownChange(workspace, { head, tree, paths }).base ?? emptyTree(repository)], tree };
}

async function subjectOf(
  workspace: Workspace,
  actor: Actor,
  { scope, base }: ReviewOptions,
): Promise<Omit<Subject, 'branch'>> {
  const { repository } = workspace;
  const head = resolveName(repository, 'HEAD');
  if (scope === 'staged') {
    if (base !== undefined) throw usage('a review of what is staged takes no base');
    return stagedSubject(workspace, head);
  }
  const found = await baseOf(workspace, base);
  const range =
    head && found ? commitsOnBase(repository, head, found) : { bases: [head ?? emptyTree(repository)], commits: [] };
  if (scope === 'committed') {
    if (!head || !found || found.name === currentBranch(repository))
      throw usage(
        'there is no base to compare the branch with',
        'name one: `comunicate review --committed --base <branch>`',
      );
    return { ...range, tree: treeOf(repository, head) };
  }
  // In a shared working tree, what the caller may not edit is another agent's work in progress.
  const judge = editRule(actor, await editFacts(workspace));
  const own = unstagedPaths(repository).filter((path) => !judge(path));
  return { ...range, tree: treeWithFiles(repository, stagedTree(repository), own) };
}

export async function runReview(workspace: Workspace, options: ReviewOptions): Promise<ReviewOutcome> {
  const { repository, policy, shell } = workspace;
  const { scope = 'all', base, fix = true, ...controls } = options;
  requireGit(repository);
  const actor = await whoIsActing(workspace);
  if (actor.kind !== 'agent' && judgeCommitter(actor, shell))
    return refuse(identityViolation(actor, 'start a review', shell));

  const plan = planFor(policy, actor);
  const atCommit = reviewersOn(plan, 'commit');
  const reviewers = scope === 'staged' && atCommit.length > 0 ? atCommit : plan.reviewers;
  const subject = { ...(await subjectOf(workspace, actor, options)), branch: currentBranch(repository) ?? NO_BRANCH };
  const again = `review${scope === 'committed' ? ' --committed' : ''}${base ? ` --base ${shellWord(base)}` : ''}`;
  const first = scope === 'committed' ? 'first fix it, and commit the fix' : 'first fix it';
  const nextStep = scope === 'staged' ? AFTER_STAGED : { again, tool: 'run_review', first };
  const reviewed = await review(workspace, { ...controls, actor, plan, reviewers, subject, mayFix: fix }, nextStep);

  const { violations, fixes } = reviewed;
  const report = deliver(workspace, reviewed, scope === 'all');
  if (scope === 'committed' && fixes.length > 0) report.notices.push('the fixes are staged: commit them');
  await audit(workspace, actor, { action: 'review', subjects: [subject.branch], violations });
  return violations.length > 0 ? { ok: false, violations, review: report } : { ok: true, review: report };
}
