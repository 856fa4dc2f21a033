// The decision on a commit: asks each rule in turn, and gathers the violations and notices.

import type { Violation } from '../base/refusal.js';
import { conflictsAtCommit } from '../branches/advice.js';
import { watchBase } from '../branches/watch-base.js';
import { leaveOut, untrustedNotice } from '../claims/edit-rules.js';
import { judgeEdits, rememberRefusal, tellHolders } from '../claims/edits.js';
import { judgeWithoutKilledRuns } from '../claims/killed-runs.js';
import { priorEditIn } from '../claims/prior-edits.js';
import { ownChange, type Staged } from '../commits/own-change.js';
import { conclude, type Verdict } from '../commits/verdict.js';
import { judgeDecisions } from '../decisions/judge.js';
import { checkNoUnfinishedMove } from '../git/move-journal.js';
import { reviewAtCommit } from '../review/gates.js';
import { whoIsActing } from '../team/caller.js';
import type { Workspace } from '../team/workspace.js';
import { accidentsIn } from './accidents.js';
import { standingNotices } from './notices.js';

/** Decides a commit. `tree` is what passed, which fixes may have changed. */
export async function guardCommit(
  workspace: Workspace,
  staged: Staged,
  options: { canRestage: boolean },
): Promise<Verdict & { tree: string }> {
  const actor = await whoIsActing(workspace);
  const notices = await standingNotices(workspace);
  checkNoUnfinishedMove(workspace.repository);
  const change = ownChange(workspace, staged);
  const resolved = new Set(change.resolved);
  let { mayCommit, violations } = await judgeWithoutKilledRuns(workspace, () =>
    judgeEdits(
      workspace,
      actor,
      { operation: change.operation, paths: [...change.paths, ...resolved] },
      {
        isConflicted: (path) => resolved.has(path),
        isPriorEdit: priorEditIn(workspace, staged.tree),
        leaveOut: leaveOut(change, workspace.shell),
        // `git commit -a` and `git commit <path>` work on an index of their own, which a refusal throws away.
        isStaged: change.operation === 'commit' && !workspace.repository.env.GIT_INDEX_FILE?.endsWith('.lock'),
      },
    ),
  );
  if (mayCommit && violations.length > 0 && actor.kind !== 'person') {
    // `git commit -a` uses `index.lock` as its index. It would restage a file that the agent unstaged, so say so.
    const stagesAll = workspace.repository.env.GIT_INDEX_FILE?.endsWith('index.lock');
    const why =
      untrustedNotice(change) ?? (stagesAll && '`-a` takes every edited file: to leave some out, name the others');
    if (why) notices.push(why);
  }

  // These come first: a claim would not help.
  const accidents = mayCommit ? await accidentsIn(workspace, actor, change) : [];
  const isCopy = ({ path }: Violation): boolean =>
    accidents.some((one) => one.path === path && one.rule === 'protected-path');
  violations = [...accidents, ...violations.filter((one) => !isCopy(one))];

  let { tree } = staged;
  if (violations.length === 0 || actor.kind === 'person') {
    const review = await reviewAtCommit(workspace, actor, change, options);
    violations = violations.concat(review.violations);
    notices.push(...review.notices);
    tree = review.tree ?? tree;
  }
  // After the review, whose fixer may have taken forbidden text out.
  const decided = mayCommit ? await judgeDecisions(workspace, actor, change, tree) : undefined;
  violations = violations.concat(decided?.violations ?? []);
  notices.push(...(decided?.notices ?? []));
  // Last, so that nobody is told of a commit that another rule refuses.
  if (violations.length === 0 || actor.kind === 'person') {
    await watchBase(workspace, { atCommit: true });
    const conflicts = await conflictsAtCommit(workspace, actor, change, tree);
    violations = violations.concat(conflicts.violations);
    notices.push(...conflicts.notices);
    if (actor.kind === 'person') notices.push(...(await tellHolders(workspace, violations, tree, conflicts.told)));
  }
  await rememberRefusal(workspace, actor, violations);
  const event = { action: change.operation, subjects: change.paths };
  return { ...(await conclude(workspace, event, { actor, violations, notices })), tree };
}
