import { judgeCommit, leaveOut, untrustedNotice } from '../../core/rules/commit-rule.js';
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
  const actor = await whoIsActing(workspace);
  const notices = await standingNotices(workspace);
  const change = ownChange(workspace, staged);
  const resolved = new Set(change.resolved);
  let { mayCommit, violations } = judgeCommit(
    actor,
    { operation: change.operation, paths: [...change.paths, ...resolved] },
    {
      ...(await editFacts(workspace)),
      isConflicted: (path) => resolved.has(path),
      leaveOut: leaveOut(change, workspace.shell),
    },
  );
  if (mayCommit && violations.length > 0 && actor.kind !== 'person') {
    // `git commit -a` uses `index.lock` as its index. It would restage a file that the agent unstaged, so say so.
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
  const decided = mayCommit ? await judgeDecisions(workspace, actor, change, tree) : undefined;
  const found = {
    actor,
    violations: violations.concat(decided?.violations ?? []),
    notices: notices.concat(decided?.notices ?? []),
  };
  const event = { action: change.operation, subjects: change.paths };
  return { ...(await conclude(workspace, event, found)), tree };
}
