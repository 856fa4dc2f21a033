// What one reviewer says about a change.
import { matcher } from '../../core/paths/patterns.js';
import { type Answer, NO_ANSWER } from '../../core/review/coverage.js';
import { type Finding, findingId, type RawFinding, severityOf } from '../../core/review/finding.js';
import type { Reviewer } from '../../core/review/plan.js';
import { SEVERITIES } from '../../core/review/settings.js';
import { isFile } from '../../system/git/trees.js';
import type { Change } from '../../system/review/change.js';
import { toolStamp } from '../../system/review/lending.js';
import type { View } from '../../system/review/snapshot.js';
import { type Suspects, suspectsOf } from './caused.js';
import { readWithProgram } from './external.js';
import type { Reading, ReviewRun } from './run.js';

/** A reviewer that ran just now. */
export interface Heard extends Suspects {
  reading: Reading;
  files: string[];
  cacheKey: unknown;
}

const MESSAGE_CHARACTERS = 4000;
/** Answers that were cached under another number lack something, or were judged by other rules. */
const CACHE_VERSION = 3;

export function toFindings(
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
  for (const [blob, { text, isPlain }] of change.texts.read(
    edited.flatMap(({ after }) => (isFile(after) ? after.blob : [])),
  ))
    if (text && isPlain) plain.add(blob);
  return edited.filter(({ after }) => plain.has(after?.blob)).map(({ path }) => path);
}

async function read(
  run: ReviewRun,
  reviewer: Reviewer,
  change: Change,
  view: View,
  wanted: Suspects['wanted'],
): Promise<Reading> {
  if (reviewer.format !== 'builtin') {
    const files = reviewer.findsChange ? inDiff(change, wanted) : view.files.filter(wanted);
    return readWithProgram(run, reviewer, view, files);
  }
  // secretlint takes a while to load, and most commits do not need it.
  const { readBuiltin, secretsInHistory } = await import('./builtin.js');
  const edits = change.edits.filter(({ path }) => wanted(path));
  const reading = await readBuiltin(run, change, edits);
  return { ...reading, findings: [...(await secretsInHistory(run, change, wanted)), ...reading.findings] };
}

/** For a reviewer that is given no file names, deleting or moving a file is work too. */
function hasWork({ findsChange, passFiles }: Reviewer, change: Change, wanted: Suspects['wanted']): boolean {
  if (passFiles && !findsChange) return change.files.some(wanted);
  return change.edits.some(({ path, from = path }) => wanted(path) || wanted(from));
}

/** Gives an answer where nothing has to run. */
export async function ask(run: ReviewRun, reviewer: Reviewer, change: Change, view: View): Promise<Answer | Heard> {
  const { workspace, request, cache } = run;
  const wanted = matcher(reviewer.files, workspace.repository.ignoreCase);
  const files = view.files.filter(wanted);
  const builtin = reviewer.format === 'builtin';
  if (!builtin && !hasWork(reviewer, change, wanted)) return NO_ANSWER;

  const ignored = SEVERITIES.filter((severity) => request.plan.behavior[severity] === 'ignore');
  const circumstances = builtin
    ? request.subject.commits
    : toolStamp(workspace.repository, run.tools, reviewer.program);
  const cacheKey = [CACHE_VERSION, reviewer, change.edits, change.tree, change.bases.slice(1), circumstances, ignored];
  const known = request.fresh ? undefined : cache.get(cacheKey);
  if (known) return known;

  const reading = await read(run, reviewer, change, view, wanted);
  // No base is reviewed for the sake of findings that nobody will see.
  const heeded = reading.findings.filter(({ level }) => !ignored.includes(severityOf(level, reviewer.severity)));
  return { ...suspectsOf(run, change, { reviewer, wanted }, heeded), reading, files, cacheKey };
}

export function answerOf({ reviewer, reading, files, caused, doubtful }: Heard, change: Change): Answer {
  const { read, ran } = reading;
  const wasRead = new Set(read);
  // Where no files are passed, `files` only says when to run.
  const skipped = reviewer.passFiles ? files.filter((path) => !wasRead.has(path)) : [];
  return { findings: toFindings([...caused, ...doubtful], reviewer, change), ran, read, skipped };
}
