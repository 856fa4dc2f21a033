// The loop, and all that follows from it: the count of attempts, the report and the refusal.
import { counted } from '../../core/answers/duration.js';
import type { CallerShell } from '../../core/answers/remedy.js';
import { askPerson, remedy } from '../../core/answers/remedy.js';
import type { Violation } from '../../core/answers/violation.js';
import type { Finding } from '../../core/review/finding.js';
import { isSecret, SECRET_IN_HISTORY, SQUASH } from '../../core/review/finding.js';
import { fixerTurns } from '../../core/review/loop.js';
import { failedViolation, haltRemedy, inconclusiveViolation, type ReviewReport } from '../../core/review/report.js';
import { type Edit, editsBetween } from '../../system/git/trees.js';
import type { Workspace } from '../workspace.js';
import { attemptsSoFar, countFailure, countPass } from './account.js';
import { type LoopResult, runLoop } from './loop.js';
import type { ReviewRequest } from './run.js';

export interface Reviewed {
  report: ReviewReport;
  violations: Violation[];
  /** The subject's tree with `fixes`. */
  tree: string;
  fixes: Edit[];
  rejected: LoopResult['rejected'];
}

/** How to go on after a refusal, which depends on what was refused. */
export interface NextStep {
  /** Our command that reviews the same thing again. */
  again: string;
  tool?: string;
  /** What to do before that. */
  first: string;
  /** For a subject that no command of ours reviews again. */
  instead?: (finding: Finding) => string;
}

/** A further commit would leave the secret in an earlier one, which is pushed too. */
function secretRemedy(shell: CallerShell, { rule }: Finding, { again, instead }: NextStep, left?: string): string {
  const first =
    rule === SECRET_IN_HISTORY ? 'first commit any fix that is staged' : 'first take it out, and commit that';
  const note = [
    `${instead ? "for the branch's author: " : ''}${first}`,
    'this makes one commit of your own, so that none holds it',
    left,
  ];
  return remedy(shell, instead ? SQUASH : `${SQUASH} && ${shell.program} ${again}`, {
    tool: 'sync_branch with squash',
    note: note.filter(Boolean).join('; '),
  });
}

/** Changes no file: `deliver` does. */
export async function review(workspace: Workspace, request: ReviewRequest, nextStep: NextStep): Promise<Reviewed> {
  const { repository, shell } = workspace;
  const { actor, plan, subject } = request;
  const isCounted = actor.kind !== 'person';
  // A fixer that was given up on would only spend more time and money.
  const wasHalted = isCounted && (await attemptsSoFar(workspace, request))?.haltedAt !== undefined;
  const result = await runLoop(workspace, request, request.mayFix ? fixerTurns(plan, wasHalted) : 0);
  const { ending, found, causes } = result;
  const summary = { ...result.coverage, fixes: result.fixes };

  if (ending === 'inconclusive') {
    const way = remedy(shell, nextStep.again, {
      tool: nextStep.tool,
      note: `if it fails again, stop and ask: ${remedy(shell, askPerson('My review comes to no result: <what it says>'))}`,
    });
    return {
      report: {
        state: 'inconclusive',
        ...summary,
        findings: [],
        documented: [],
        fixed: [],
        edited: [],
        waived: [],
        notices: [],
      },
      violations: causes.map((cause) => inconclusiveViolation(cause, way)),
      tree: subject.tree,
      fixes: [],
      rejected: [],
    };
  }

  if (isCounted && ending === 'pass') await countPass(workspace, request, result);
  const attempts = isCounted && ending !== 'pass' ? await countFailure(workspace, request, result) : undefined;
  const left = attempts && `${counted(plan.maxIterations + 1 - attempts.failures, 'attempt')} left`;
  const way = (finding: Finding): string => {
    if (attempts?.haltedAt) return haltRemedy(shell);
    if (isSecret(finding) && subject.commits?.length) return secretRemedy(shell, finding, nextStep, left);
    const note = [nextStep.first, left].filter(Boolean).join('; ');
    return nextStep.instead
      ? `${nextStep.instead(finding)}  # ${note}`
      : remedy(shell, nextStep.again, { tool: nextStep.tool, note });
  };
  const { remaining: findings, documented, waived } = found;
  const fixes = result.tree === subject.tree ? [] : editsBetween(repository, subject.tree, result.tree);
  const edited = fixes.map(({ path }) => path);
  const state = ending === 'pass' ? 'clean' : attempts?.haltedAt ? 'halted' : 'failed';
  return {
    report: { state, ...summary, findings, documented, fixed: result.fixed, edited, waived, notices: [...causes] },
    violations: findings.map((finding) => failedViolation(finding, way(finding))),
    tree: result.tree,
    fixes,
    rejected: result.rejected,
  };
}
