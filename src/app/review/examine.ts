// One review: every reviewer's findings in one tree.

import { asFailure } from '../../core/answers/failure.js';
import { forbiddenReason } from '../../core/decisions/rule.js';
import { matcher } from '../../core/paths/patterns.js';
import { type Finding, findingId, type RawFinding, severityOf } from '../../core/review/finding.js';
import type { Reviewer } from '../../core/review/plan.js';
import { Change } from '../../system/review/change.js';
import { toolStamp } from '../../system/review/lending.js';
import { forbiddenText } from '../decisions/forbidden.js';
import { reviewExternal } from './external.js';
import type { ReviewRun } from './run.js';

export interface Examination {
  findings: Finding[];
  /** Why a reviewer gave no answer. With any of these, the findings prove nothing. */
  faults: string[];
  /** The paths that the change touches. */
  paths: string[];
}

interface Answer {
  findings: Finding[];
  /** Present when a program ran just now. */
  ran?: { cacheKey: unknown; files: string[] };
}

const MESSAGE_CHARACTERS = 4000;

function toFindings(
  raw: RawFinding[],
  { name, severity }: Pick<Reviewer, 'name' | 'severity'>,
  change: Change,
): Finding[] {
  return raw
    .filter((one) => !one.path || !change.includes(one.path) || change.touches(one))
    .map((one) => ({
      // With no place, only the files tell one failure of a command from the next.
      id: findingId(name, one, one.path || one.rule ? change.flaggedText(one) : change.files.join('\n')),
      reviewer: name,
      severity: severityOf(one.level, severity),
      message: one.message.slice(0, MESSAGE_CHARACTERS),
      rule: one.rule,
      path: one.path,
      line: one.line,
    }));
}

async function ask(run: ReviewRun, reviewer: Reviewer, change: Change): Promise<Answer> {
  const { workspace, request, cache } = run;
  const wanted = matcher(reviewer.files, workspace.repository.ignoreCase);
  const files = change.files.filter(wanted);
  const builtin = reviewer.format === 'builtin';
  if (!builtin && !(reviewer.findsChange ? change.edits.some(({ path }) => wanted(path)) : files.length > 0)) {
    return { findings: [] };
  }

  const circumstances = builtin ? request.subject.commits : toolStamp(workspace.repository, reviewer.program);
  const cacheKey = [reviewer, change.edits, change.tree, change.bases.slice(1), circumstances];
  const known = request.fresh ? undefined : cache.get(cacheKey);
  if (known) return { findings: known };

  // secretlint takes a while to load, and most commits do not need it.
  const raw = builtin
    ? await (await import('./builtin.js')).reviewBuiltin(run, change, wanted)
    : await reviewExternal(run, reviewer, change, files);
  const findings = toFindings(
    raw.filter(({ path }) => !path || !change.includes(path) || wanted(path)),
    reviewer,
    change,
  );
  // A failed command may have failed for a passing cause, and its exit code cannot say.
  const repeatable = reviewer.format !== 'exit-code' || findings.length === 0;
  return { findings, ran: { cacheKey: repeatable ? cacheKey : undefined, files: builtin ? [] : files } };
}

async function decisionFindings({ workspace }: ReviewRun, change: Change): Promise<Finding[]> {
  const found = await forbiddenText(workspace, { from: change.bases[0], to: change.tree });
  const raw = found
    .filter(({ path }) => change.includes(path))
    .map((one) => ({
      level: 'critical',
      rule: 'decision-violated',
      message: forbiddenReason(one),
      path: one.path,
      line: one.line,
      anyLine: true,
    }));
  return toFindings(raw, { name: 'decisions', severity: {} }, change);
}

export async function examine(run: ReviewRun, tree: string): Promise<Examination> {
  const { workspace, request, cache } = run;
  const change = new Change(workspace.repository, request.subject.bases, tree);
  const faults: string[] = [];
  const answers = await Promise.all(
    request.reviewers.map((reviewer) =>
      ask(run, reviewer, change).catch((error): Answer => {
        faults.push(`\`${reviewer.name}\` gave no review: ${asFailure(error).message}`);
        return { findings: [] };
      }),
    ),
  );

  // A linter run with `--fix` reports on its own repaired copy, which is not what would be committed.
  const read = new Set(answers.flatMap(({ ran }) => ran?.files ?? []));
  const modified = read.size > 0 ? run.snapshotOf(tree).modified() : [];
  const altered = modified.find((path) => read.has(path));
  if (altered) faults.push(`a reviewer changed \`${altered}\`: a command that edits belongs under \`fixer\``);
  else for (const { ran, findings } of answers) if (ran?.cacheKey) cache.put(ran.cacheKey, findings);

  return {
    findings: [...answers.flatMap(({ findings }) => findings), ...(await decisionFindings(run, change))],
    faults,
    paths: change.edits.map(({ path }) => path),
  };
}
