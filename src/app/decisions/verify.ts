import { usage } from '../../core/answers/failure.js';
import { type DecisionSummary, type Problem, summarize } from '../../core/decisions/decision.js';
import { groupBy } from '../../core/decisions/relations.js';
import { enforcementWarnings, type ForbiddenText } from '../../core/decisions/rule.js';
import { OUTCOMES, overallOutcome, type Verdict, type VerifyOutcome, verdictOf } from '../../core/decisions/verdict.js';
import { requireGit } from '../../system/git/repository.js';
import { committedDecisions, headCommit } from './committed.js';
import { checkOneSubject, forkPoint } from './compare.js';
import { scanChange } from './forbidden.js';
import type { DecisionSite } from './read.js';

export interface Verification {
  outcome: VerifyOutcome;
  /** HEAD: the commit whose rules were applied, to its own files unless `scope` is `staged`. */
  commit: string;
  scope: 'tree' | 'base' | 'staged';
  comparedWith: string | null;
  counts: Record<VerifyOutcome, number>;
  /** The worst first. */
  results: (DecisionSummary & Verdict & { violations: ForbiddenText[]; violationCount: number })[];
  /** Faults outside any one record, which make the outcome `unknown`. */
  warnings: string[];
  /** What was passed over, such as records that are not Markdown. */
  problems: Problem[];
  untrusted: true;
}

const MOST_VIOLATIONS = 50;

/** Checks HEAD's rules against all of HEAD, against what it adds to `base`, or against what is staged. */
export async function verifyArchitecture(
  site: DecisionSite,
  { base, staged = false }: { base?: string; staged?: boolean },
): Promise<Verification> {
  checkOneSubject({ base, staged });
  requireGit(site.repository);
  const commit = headCommit(site);
  if (!commit) throw usage('there is no commit yet, and only committed records have rules', 'commit the records first');
  const from = staged ? commit : base === undefined ? undefined : forkPoint(site, base);
  const to = staged ? undefined : commit;

  const set = await committedDecisions(site, commit);
  const { found, checked } = scanChange(site, set, { from, to });
  const byRecord = groupBy(found, ({ record }) => [record]);
  const results = set.decisions
    .map((decision) => {
      const violations = byRecord.get(decision.path) ?? [];
      const verdict = verdictOf(decision, checked.get(decision)?.length ?? 0, violations.length);
      const shown = violations.slice(0, MOST_VIOLATIONS);
      return { ...summarize(decision), ...verdict, violations: shown, violationCount: violations.length };
    })
    .sort((a, b) => OUTCOMES.indexOf(a.outcome) - OUTCOMES.indexOf(b.outcome));
  const outcomes = results.map(({ outcome }) => outcome);
  const warnings = enforcementWarnings({ ...set, decisions: [] }).slice(0, MOST_VIOLATIONS);
  const counts = OUTCOMES.map((outcome) => [outcome, outcomes.filter((one) => one === outcome).length]);
  return {
    outcome: overallOutcome(warnings.length > 0 ? [...outcomes, 'unknown'] : outcomes),
    commit,
    scope: staged ? 'staged' : from ? 'base' : 'tree',
    comparedWith: from ?? null,
    counts: Object.fromEntries(counts),
    results,
    warnings,
    problems: set.problems.filter(({ severity }) => severity === 'warning'),
    untrusted: true,
  };
}
