// One review: what every reviewer says about one tree.
import { asFailure } from '../../core/answers/failure.js';
import { forbiddenReason } from '../../core/decisions/rule.js';
import { type Answer, type Coverage, coverageOf, NO_ANSWER } from '../../core/review/coverage.js';
import type { Finding } from '../../core/review/finding.js';
import { allFinished } from '../../system/git/background.js';
import { Change } from '../../system/review/change.js';
import type { View } from '../../system/review/snapshot.js';
import { forbiddenText } from '../decisions/forbidden.js';
import { answerOf, ask, toFindings } from './ask.js';
import { dropOldFindings } from './caused.js';
import type { ReviewRun } from './run.js';

export interface Examination {
  findings: Finding[];
  /** Why a reviewer gave no answer. With any of these, the findings prove nothing. */
  faults: string[];
  notices: string[];
  /** The paths that the change touches. */
  paths: string[];
  coverage: Coverage;
  view: View;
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
    }));
  return toFindings(raw, { name: 'decisions', severity: {} }, change);
}

export async function examine(run: ReviewRun, tree: string): Promise<Examination> {
  const { workspace, request, cache, signal } = run;
  const { reviewers, subject } = request;
  const change = new Change(workspace.repository, subject.bases, tree);
  const view = { tree, base: subject.bases[0] ?? tree, files: change.files };
  const faults: string[] = [];
  const asked = Promise.all(
    reviewers.map((reviewer) =>
      ask(run, reviewer, change, view).catch((error): Answer => {
        faults.push(`\`${reviewer.name}\` gave no review: ${asFailure(error).message}`);
        return NO_ANSWER;
      }),
    ),
  );
  const [replies, forbidden] = await allFinished([asked, decisionFindings(run, change)]);
  const heard = replies.filter((reply) => 'reading' in reply);

  // A linter run with `--fix` reports on its own repaired copy, which is not what would be committed.
  const given = new Set(heard.flatMap(({ reviewer, files }) => (reviewer.format === 'builtin' ? [] : files)));
  const altered = given.size > 0 ? run.snapshot.altered().find((path) => given.has(path)) : undefined;
  if (altered) faults.push(`a reviewer changed \`${altered}\`: a command that edits belongs under \`fixer\``);
  else await dropOldFindings(run, change, heard);
  if (signal.aborted && faults.length === 0) faults.push(asFailure(signal.reason).message);

  const notices = heard.flatMap(({ reviewer, baseFault }) =>
    baseFault
      ? `\`${reviewer.name}\` could not review the base, so findings that were there before count too: ${baseFault.split('\n')[0]}`
      : [],
  );
  const answers = replies.map((reply) => {
    if (!('reading' in reply)) return reply;
    const answer = answerOf(reply, change);
    if (!altered && !reply.baseFault && !reply.reading.mayDiffer) cache.put(reply.cacheKey, answer);
    return answer;
  });
  const paths = change.edits.map(({ path }) => path);
  return {
    findings: [...answers.flatMap(({ findings }) => findings), ...forbidden],
    faults,
    notices,
    paths,
    coverage: coverageOf(
      reviewers.map(({ name }) => name),
      answers,
      { changed: paths.length, files: view.files },
    ),
    view,
  };
}
