import { judgeChange, judgeCommitter } from '../../core/rules/edit-rule.js';
import { leaveOut, untrustedNotice } from '../../core/rules/leave-out.js';
import { judgeOperation } from '../../core/rules/operations.js';
import { editFacts } from '../claims/edits.js';
import { judgeDecisions } from '../decisions/judge.js';
import { standingNotices } from '../status/notices.js';
import { whoIsActing } from '../team/caller.js';
import type { Workspace } from '../workspace.js';
import { ownChange, type Staged } from './change.js';
import { reviewAtCommit } from './review-gates.js';
import { conclude, type Verdict } from './verdict.js';

/** Decides a commit. `tree` is what passed, which fixes may have changed. */
export async function guardCommit(
  workspace: Workspace,
  staged: Staged,
  options: { canRestage: boolean },
): Promise<Verdict & { tree: string }> {
  const { policy, shell } = workspace;
  const actor = await whoIsActing(workspace);
  const notices = await standingNotices(workspace);
  const change = ownChange(workspace, staged);
  const barred =
    judgeCommitter(actor, shell) ??
    judgeOperation(actor, ['git', change.operation], policy, shell) ??
    judgeOperation(actor, ['git', 'commit'], policy, shell);
  let violations = barred
    ? [barred]
    : judgeChange(actor, change, { ...(await editFacts(workspace)), leaveOut: leaveOut(change, shell) });
  if (!barred && violations.length > 0 && actor.kind !== 'person') {
    // Git commits from this file only under `-a`, which would stage what was left out again.
    const stagesAll = workspace.repository.env.GIT_INDEX_FILE?.endsWith('index.lock');
    const why =
      untrustedNotice(change) ?? (stagesAll && '`-a` takes every edited file: to leave some out, name the others');
    if (why) notices.push(why);
  }

  let { tree } = staged;
  if (violations.length === 0 || actor.kind === 'person') {
    const review = await reviewAtCommit(workspace, actor, change, options);
    violations = violations.concat(review.violations);
    notices.push(...review.notices);
    tree = review.tree ?? tree;
  }
  // After the review, whose fixer may have taken forbidden text out.
  const decided = barred ? undefined : await judgeDecisions(workspace, actor, change, tree);
  const found = {
    actor,
    violations: violations.concat(decided?.violations ?? []),
    notices: notices.concat(decided?.notices ?? []),
  };
  const happening = { action: change.operation, subjects: change.paths };
  return { ...(await conclude(workspace, happening, found)), tree };
}
