// Review, fix, review again. It touches neither the user's index and files nor the store: it only yields a tree.
import { duration, MINUTE } from '../../core/answers/duration.js';
import { asFailure, undecided } from '../../core/answers/failure.js';
import type { Violation } from '../../core/answers/violation.js';
import type { Finding } from '../../core/review/finding.js';
import { nextStep, type Triage, triage } from '../../core/review/loop.js';
import { editRule } from '../../core/rules/edit-rule.js';
import { type Edit, treeWithEdits } from '../../system/git/trees.js';
import { interruptibly } from '../../system/programs/interruption.js';
import { editFacts } from '../claims/edits.js';
import type { Workspace } from '../workspace.js';
import { examine } from './examine.js';
import { runFixer } from './fix.js';
import { type ReviewRequest, ReviewRun } from './run.js';

export interface LoopResult {
  ending: 'pass' | 'return' | 'halt' | 'inconclusive';
  /** The subject's tree with the fixes: what the last review saw. */
  tree: string;
  paths: string[];
  found: Triage;
  fixed: Finding[];
  fixes: number;
  /** The fixer's edits that the edit rule refused. They are not in `tree`. */
  rejected: { edit: Edit; violation: Violation }[];
  /** Why it is inconclusive, or why the fixer was given up on. */
  causes: string[];
}

const LONGEST_TIMER = 2 ** 31 - 1;

async function iterate(run: ReviewRun): Promise<LoopResult> {
  const { workspace, request } = run;
  const { actor, plan, reviewers, subject, mayFix, onProgress } = request;
  const { fixer, maxIterations } = plan;
  const waivers = new Set((await workspace.store.reviews.read()).waivers.map(({ finding }) => finding.id));
  const given = new Map<string, Finding>();
  const rejected = new Map<string, LoopResult['rejected'][number]>();

  for (let fixes = 0, tree = subject.tree; ; fixes++) {
    onProgress?.(`review ${fixes + 1}: ${reviewers.map(({ name }) => name).join(', ')}`);
    const { findings, faults, paths } = await examine(run, tree);
    const found = triage(findings, plan.behavior, waivers);
    const end = (ending: LoopResult['ending'], causes: string[] = []): LoopResult => {
      // A line that was edited and is still flagged has a new id.
      const place = ({ reviewer, severity, rule, path, line }: Finding): string =>
        JSON.stringify([reviewer, severity, rule, path, line]);
      const left = new Set(findings.flatMap((one) => [one.id, place(one)]));
      const fixed = [...given.values()].filter((one) => !left.has(one.id) && !left.has(place(one)));
      return { ending, tree, paths, found, fixed, fixes, rejected: [...rejected.values()], causes };
    };
    if (faults.length > 0) return end('inconclusive', faults);
    const step = nextStep(found, { fixes, maxIterations, hasFixer: mayFix && fixer !== undefined });
    if (step !== 'fix' || !fixer) return end(step === 'fix' ? 'return' : step);

    onProgress?.(`fix ${fixes + 1} of ${maxIterations}: ${fixer.name}`);
    for (const finding of found.fixable) given.set(finding.id, finding);
    const turn = await runFixer(run, fixer, { tree, findings: found.fixable, changed: paths }).catch(asFailure);
    if (turn instanceof Error)
      return end('inconclusive', [`the fixer \`${fixer.name}\` did not finish: ${turn.message}`]);

    // Claims are read now: a fixer may have taken minutes.
    const judge = editRule(actor, await editFacts(workspace));
    const allowed = turn.edits.filter((edit) => {
      const violation = judge(edit.path);
      if (violation) rejected.set(edit.path, { edit, violation });
      else rejected.delete(edit.path);
      return !violation;
    });
    if (allowed.length === 0) {
      const what = turn.edits.length > 0 ? 'changed only files that it may not' : 'changed nothing';
      return end('halt', [`the fixer \`${fixer.name}\` ${what}${turn.complaint ? `; ${turn.complaint}` : ''}`]);
    }
    tree = treeWithEdits(workspace.repository, tree, allowed);
  }
}

/** One time limit covers every review and fix. */
export function runLoop(workspace: Workspace, request: ReviewRequest): Promise<LoopResult> {
  return interruptibly(async (interrupted) => {
    const limit = Math.min(request.plan.timeoutMinutes * MINUTE, LONGEST_TIMER);
    const clock = new AbortController();
    const timer = setTimeout(() => clock.abort(undecided(`the time limit of ${duration(limit)} ran out`)), limit);
    const signal = AbortSignal.any([interrupted, clock.signal, ...(request.signal ? [request.signal] : [])]);
    let run: ReviewRun | undefined;
    const close = (): void => run?.close();
    process.on('exit', close);
    try {
      run = new ReviewRun(workspace, request, signal);
      return await iterate(run);
    } finally {
      clearTimeout(timer);
      process.off('exit', close);
      close();
    }
  });
}
