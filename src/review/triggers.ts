// The reviews that a commit and a push start. A person's work is reviewed for warnings, and never edited.

import { pathWord } from '../base/refusal.js';
import type { OwnChange } from '../commits/own-change.js';
import type { GateResult, PushedRef } from '../commits/verdict.js';
import { newCommits } from '../git/branches.js';
import { outermostCommits, peeledCommits } from '../git/history.js';
import type { Repository } from '../git/repository.js';
import { currentBranch, emptyTree } from '../git/run.js';
import { treeOf } from '../git/trees.js';
import type { Actor } from '../team/identity-rules.js';
import type { Workspace } from '../team/workspace.js';
import { deliver } from './apply-fixes.js';
import { type ReviewPlan, reviewersOn } from './plan-rules.js';
import { reportNotices } from './report-rules.js';
import { type NextStep, review } from './review.js';
import { NO_BRANCH } from './run.js';

export const AFTER_STAGED: NextStep = {
  again: 'review --staged',
  tool: 'run_review',
  first: 'first fix it, and stage the fix',
};

interface Caller {
  actor: Actor;
  plan: ReviewPlan;
}

export async function reviewCommit(
  workspace: Workspace,
  caller: Caller,
  change: OwnChange,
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
  const nextStep = caller.plan.fixer && !canRestage ? { ...AFTER_STAGED, first: 'this runs the fixer' } : AFTER_STAGED;
  const reviewed = await review(workspace, { ...caller, reviewers, subject, mayFix }, nextStep);
  const report = deliver(workspace, reviewed);
  if (reviewed.fixes.length > 0 && reviewed.tree === change.headTree)
    report.notices.push('the fixes undid all that was staged');
  return { violations: reviewed.violations, notices: reportNotices(report), tree: reviewed.tree };
}

/** Each commit once, with its ref. A tag inside another pushed ref's history adds no commit, just as if it came afterwards. */
function tipsToReview(repository: Repository, refs: PushedRef[]): Map<string, string> {
  const pushed = refs.flatMap(({ ref, to }) => (to ? { ref, to, isTag: ref.startsWith('refs/tags/') } : []));
  const targets = pushed.map(({ to }) => to);
  const commits = peeledCommits(repository, targets);
  const known = commits.filter((id) => id !== undefined);
  const outermost = pushed.some(({ isTag }) => isTag) ? outermostCommits(repository, known) : [];
  const tips = new Map<string, string>();
  for (const [at, { ref, isTag }] of pushed.entries()) {
    const tip = commits[at];
    if (tip && !tips.has(tip) && (!isTag || outermost.includes(tip))) tips.set(tip, ref);
  }
  return tips;
}

export async function reviewPush(workspace: Workspace, caller: Caller, refs: PushedRef[]): Promise<GateResult> {
  const { repository, shell } = workspace;
  const published = ['--remotes', ...new Set(refs.flatMap(({ from }) => from ?? []))];
  const reviewers = reviewersOn(caller.plan, 'push');
  const result: GateResult = { violations: [], notices: [] };
  for (const [tip, ref] of tipsToReview(repository, refs)) {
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
