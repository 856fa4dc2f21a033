// The reviews that a commit and a push start. A person's work is reviewed for warnings, and never edited.

import { pathWord } from '../../core/answers/remedy.js';
import { type ReviewPlan, reviewersOn } from '../../core/review/plan.js';
import { reportNotices } from '../../core/review/report.js';
import type { Actor } from '../../core/team/identity.js';
import { newCommits } from '../../system/git/branches.js';
import { currentBranch, emptyTree, resolveName } from '../../system/git/run.js';
import { treeOf } from '../../system/git/trees.js';
import type { Change } from '../gates/change.js';
import type { GateResult, PushedRef } from '../gates/verdict.js';
import type { Workspace } from '../workspace.js';
import { deliver } from './deliver.js';
import { review, type WayOn } from './review.js';
import { NO_BRANCH, type ReviewControls } from './run.js';

export const AFTER_STAGED: WayOn = {
  again: 'review --staged',
  tool: 'run_review',
  first: 'first fix it, and stage the fix',
};

interface Caller extends ReviewControls {
  actor: Actor;
  plan: ReviewPlan;
}

export async function reviewCommit(
  workspace: Workspace,
  caller: Caller,
  change: Change,
  canRestage: boolean,
): Promise<GateResult> {
  const { repository } = workspace;
  const subject = {
    bases: [change.base ?? emptyTree(repository)],
    tree: change.tree,
    branch: currentBranch(repository) ?? NO_BRANCH,
  };
  const mayFix = canRestage && caller.actor.kind !== 'person';
  const reviewers = reviewersOn(caller.plan, 'commit');
  const wayOn = caller.plan.fixer && !canRestage ? { ...AFTER_STAGED, first: 'this runs the fixer' } : AFTER_STAGED;
  const reviewed = await review(workspace, { ...caller, reviewers, subject, mayFix }, wayOn);
  const report = deliver(workspace, reviewed);
  if (reviewed.fixes.length > 0 && reviewed.tree === change.headTree)
    report.notices.push('the fixes undid all that was staged');
  return { violations: reviewed.violations, notices: reportNotices(report), tree: reviewed.tree };
}

export async function reviewPush(workspace: Workspace, caller: Caller, refs: PushedRef[]): Promise<GateResult> {
  const { repository, shell } = workspace;
  const published = ['--remotes', ...new Set(refs.flatMap(({ from }) => from ?? []))];
  const reviewers = reviewersOn(caller.plan, 'push');
  const result: GateResult = { violations: [], notices: [] };
  const seen = new Set<string>();
  for (const { ref, to } of refs) {
    const tip = to && resolveName(repository, `${to}^{commit}`);
    if (!tip || seen.has(tip)) continue;
    seen.add(tip);
    const { commits, bases } = newCommits(repository, tip, published);
    if (commits.length === 0) continue;
    const subject = { bases, commits, tree: treeOf(repository, tip), branch: ref.replace(/^refs\/heads\//, '') };
    const { report, violations } = await review(
      workspace,
      { ...caller, reviewers, subject, mayFix: false },
      {
        again: 'doctor',
        first: 'fix it in a new commit, or ask its author to',
        instead: ({ path }) => `git log -1 ${tip.slice(0, 12)} --${path ? ` ${pathWord(shell, path)}` : ''}`,
      },
    );
    result.violations = result.violations.concat(violations);
    result.notices.push(...reportNotices(report));
  }
  return result;
}
