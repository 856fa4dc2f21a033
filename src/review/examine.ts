// Asks every reviewer about one tree, and gathers their findings.
import { asFailure } from '../base/failure.js';
import { matcher } from '../base/paths.js';
import { forbiddenReason } from '../decisions/forbid-rules.js';
import { forbiddenText } from '../decisions/judge.js';
import { allFinished } from '../git/run.js';
import { isFileEntry } from '../git/trees.js';
import { type Finding, type RawFinding, SEVERITIES } from '../records/reviews.js';
import { toolStamp } from '../toolchain/borrowed-tools.js';
import { Change } from './change.js';
import { readWithProgram } from './external.js';
import { findingId, severityOf } from './finding-rules.js';
import { type Answer, type Coverage, coverageOf, NO_ANSWER } from './loop-rules.js';
import { dropOldFindings, type SortedFindings, sortFindings } from './old-findings.js';
import type { Reviewer } from './plan-rules.js';
import type { ReviewerOutput, ReviewRun } from './run.js';
import type { View } from './snapshot.js';

const MESSAGE_CHARACTERS = 4000;
/** Answers that were cached under another number lack something, or were judged by other rules. */
const CACHE_VERSION = 3;

/** The output of a reviewer that has just run, before old findings are dropped from it. */
interface FreshAnswer extends SortedFindings {
  reading: ReviewerOutput;
  files: string[];
  cacheKey: unknown;
}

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

function toFindings(
  raw: RawFinding[],
  { name, severity }: Pick<Reviewer, 'name' | 'severity'>,
  change: Change,
): Finding[] {
  return raw.map((one) => ({
    // With no place, only the files tell one failure of a command from the next.
    id: findingId(name, one, one.path || one.rule ? change.flaggedText(one) : change.files.join('\n')),
    reviewer: name,
    severity: severityOf(one.level, severity),
    message: one.message.slice(0, MESSAGE_CHARACTERS),
    rule: one.rule,
    path: one.path,
    line: one.line,
    ...(one.log && { log: one.log }),
  }));
}

/** The files of which `git diff` shows any text. */
function inDiff(change: Change, wanted: (path: string) => boolean): string[] {
  const edited = change.edits.filter(({ path, before, after }) => wanted(path) && after?.blob !== before?.blob);
  const plain = new Set<string | undefined>();
  const blobs = edited.flatMap(({ after }) => (isFileEntry(after) ? after.blob : []));
  for (const [blob, { text, isPlain }] of change.texts.read(blobs)) if (text && isPlain) plain.add(blob);
  return edited.filter(({ after }) => plain.has(after?.blob)).map(({ path }) => path);
}

async function read(
  run: ReviewRun,
  reviewer: Reviewer,
  change: Change,
  view: View,
  wanted: SortedFindings['wanted'],
): Promise<ReviewerOutput> {
  if (reviewer.format !== 'builtin') {
    const files = reviewer.findsChange ? inDiff(change, wanted) : view.files.filter(wanted);
    if (!reviewer.client) return readWithProgram(run, reviewer, view, files);
    return (await import('./model.js')).readWithModel(run, reviewer, { change, view, wanted, files });
  }
  // secretlint takes a while to load, and most commits do not need it.
  const { readBuiltin, secretsInHistory } = await import('./builtin.js');
  const edits = change.edits.filter(({ path }) => wanted(path));
  const reading = await readBuiltin(run, change, edits);
  return { ...reading, findings: [...(await secretsInHistory(run, change, wanted)), ...reading.findings] };
}

/** For a reviewer that is given no file names, deleting or moving a file is work too. */
function hasWork({ findsChange, passFiles }: Reviewer, change: Change, wanted: SortedFindings['wanted']): boolean {
  if (passFiles && !findsChange) return change.files.some(wanted);
  return change.edits.some(({ path, from = path }) => wanted(path) || wanted(from));
}

/** Runs the reviewer, unless it has nothing to read or its answer is cached. */
async function ask(run: ReviewRun, reviewer: Reviewer, change: Change, view: View): Promise<Answer | FreshAnswer> {
  const { workspace, request, cache } = run;
  const wanted = matcher(reviewer.files, workspace.repository.ignoreCase);
  const files = view.files.filter(wanted);
  const builtin = reviewer.format === 'builtin';
  if (!builtin && !hasWork(reviewer, change, wanted)) return NO_ANSWER;

  const ignored = SEVERITIES.filter((severity) => request.plan.behavior[severity] === 'ignore');
  const circumstances = builtin
    ? request.subject.commits
    : toolStamp(workspace.repository, run.tools, reviewer.program);
  const cacheKey: unknown[] = [
    CACHE_VERSION,
    reviewer,
    change.edits,
    change.tree,
    change.bases.slice(1),
    circumstances,
    ignored,
  ];
  if (reviewer.client) cacheKey.push(await run.taskText());
  const known = request.fresh ? undefined : cache.get(cacheKey);
  if (known) return known;

  const reading = await read(run, reviewer, change, view, wanted);
  // No base is reviewed for the sake of findings that nobody will see.
  const relevant = reading.findings.filter(({ level }) => !ignored.includes(severityOf(level, reviewer.severity)));
  return { ...sortFindings(run, change, { reviewer, wanted }, relevant), reading, files, cacheKey };
}

function answerOf({ reviewer, reading, files, caused, doubtful }: FreshAnswer, change: Change): Answer {
  const { read, ran } = reading;
  const wasRead = new Set(read);
  // Where no files are passed, `files` only says when to run.
  const skipped = reviewer.passFiles ? files.filter((path) => !wasRead.has(path)) : [];
  return { findings: toFindings([...caused, ...doubtful], reviewer, change), ran, read, skipped };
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
  const fresh = replies.filter((reply) => 'reading' in reply);

  // A linter run with `--fix` reports on its own repaired copy, which is not what would be committed.
  const given = new Set(fresh.flatMap(({ reviewer, files }) => (reviewer.format === 'builtin' ? [] : files)));
  const altered = given.size > 0 ? run.snapshot.altered().find((path) => given.has(path)) : undefined;
  if (altered) faults.push(`a reviewer changed \`${altered}\`: a command that edits belongs under \`fixer\``);
  else await dropOldFindings(run, change, fresh);
  if (signal.aborted && faults.length === 0) faults.push(asFailure(signal.reason).message);

  const notices = fresh.flatMap(({ reviewer, baseFault }) =>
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
  const names = reviewers.map(({ name }) => name);
  const paths = change.edits.map(({ path }) => path);
  return {
    findings: [...answers.flatMap(({ findings }) => findings), ...forbidden],
    faults,
    notices,
    paths,
    coverage: coverageOf(names, answers, { changed: paths.length, files: view.files }),
    view,
  };
}
