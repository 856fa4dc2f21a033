// The impact of a change on the records, and whether it keeps to them.

import { groupBy } from '../base/collections.js';
import { badValue, usage } from '../base/failure.js';
import { checkLimit } from '../base/limits.js';
import { mergeBase } from '../git/history.js';
import { pathsChangedSince } from '../git/index-files.js';
import { requireGit } from '../git/repository.js';
import { emptyTree, resolveName } from '../git/run.js';
import { type DecisionSummary, type RecordProblem, summarize } from './decision.js';
import { enforcementWarnings, type ForbiddenText } from './forbid-rules.js';
import { governedAmong } from './governing.js';
import { scanChange } from './judge.js';
import { committedDecisions, type DecisionSite, decisionsOnDisk, headCommit } from './read.js';
import { pathSelector, scopeOf } from './scope-rules.js';
import { OUTCOMES, overallOutcome, type VerifyOutcome, type VerifyVerdict, verdictOf } from './validation-rules.js';

const MOST_VIOLATIONS = 50;
const MOST_PATHS = 20;

export interface Verification {
  outcome: VerifyOutcome;
  /** HEAD: the commit whose rules were applied, to its own files unless `scope` is `staged`. */
  commit: string;
  scope: 'tree' | 'base' | 'staged';
  comparedWith: string | null;
  counts: Record<VerifyOutcome, number>;
  /** The worst first. */
  results: (DecisionSummary & VerifyVerdict & { violations: ForbiddenText[]; violationCount: number })[];
  /** Faults outside any one record, which make the outcome `unknown`. */
  warnings: string[];
  /** What was passed over, such as records that are not Markdown. */
  problems: RecordProblem[];
  untrusted: true;
}

/** With none of these, the subject is all that is not committed. */
interface ImpactQuery {
  base?: string;
  staged?: boolean;
  /** Files or folders, relative to the root. */
  paths?: string[];
}

export interface Impact {
  /** The commit that the change was compared with. */
  comparedWith: string | null;
  pathCount: number;
  decisions: (DecisionSummary & { excerpt: string; paths: string[]; pathCount: number })[];
  /** What is wrong with the folder of records. */
  problems: RecordProblem[];
  untrusted: true;
}

function checkOneSubject(subjects: Record<string, unknown>): void {
  const given = Object.keys(subjects).filter((name) => subjects[name] !== undefined && subjects[name] !== false);
  if (given.length > 1) throw usage(`give only one of ${given.map((name) => `\`${name}\``).join(' and ')}`);
}

/** Where HEAD's history left that of `base`. Nothing is fetched. */
function forkPoint({ repository }: DecisionSite, base: string): string {
  const commit = /\p{Cc}/u.test(base) ? undefined : resolveName(repository, `${base}^{commit}`);
  if (!commit) throw badValue('base', `\`${base}\` names no commit here`, 'give a branch, a tag or a commit id');
  const point = mergeBase(repository, commit, 'HEAD');
  if (!point) throw usage(`\`${base}\` and HEAD share no history`, 'in a shallow clone: `git fetch --unshallow`');
  return point;
}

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

/** The records of any status that a change concerns. This is advice, and refuses nothing. */
export async function analyzeImpact(site: DecisionSite, { base, staged = false, paths }: ImpactQuery): Promise<Impact> {
  checkOneSubject({ base, staged, paths });
  if (!paths) requireGit(site.repository);
  const head = headCommit(site);
  const since = base === undefined ? head : forkPoint(site, base);
  const subject = paths ?? pathsChangedSince(site.repository, since ?? emptyTree(site.repository), { staged });
  checkLimit('commitPaths', subject.length, 'the change');

  // What is in force counts as it was committed. Proposals and new records count as they are on disk.
  const inForce = (await committedDecisions(site, head)).decisions.filter(({ status }) => status === 'accepted');
  const taken = new Set(inForce.map(({ path }) => path));
  const { problems, ...onDisk } = await decisionsOnDisk(site);
  const others = onDisk.decisions.filter(({ path }) => !taken.has(path));
  const select = pathSelector(subject, site.repository.ignoreCase);
  const among = paths && governedAmong(site, paths);
  const decisions = [...inForce, ...others].flatMap((decision) => {
    const governed = among ? among(decision) : select(scopeOf(decision));
    if (governed.length === 0) return [];
    const { excerpt } = decision;
    return { ...summarize(decision), excerpt, paths: governed.slice(0, MOST_PATHS), pathCount: governed.length };
  });
  return { comparedWith: (!paths && since) || null, pathCount: subject.length, decisions, problems, untrusted: true };
}
