// Which findings the change caused: those on a line that it wrote, and those that the base does not have.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { asFailure } from '../base/failure.js';
import { editsBetween, isFileEntry, type TreeEntry, treeWithEdits } from '../git/trees.js';
import type { RawFinding } from '../records/reviews.js';
import type { Change } from './change.js';
import { readWithProgram } from './external.js';
import { withoutNumbers } from './finding-rules.js';
import type { Reviewer } from './plan-rules.js';
import type { ReviewerOutput, ReviewRun } from './run.js';
import type { View } from './snapshot.js';

/** One reviewer's findings, sorted by whether the change caused them. */
export interface SortedFindings {
  reviewer: Reviewer;
  wanted: (path: string) => boolean;
  caused: RawFinding[];
  /** Findings that count unless a base has them too. */
  doubtful: RawFinding[];
  /** Why a base could not be reviewed. All that is doubtful then counts. */
  baseFault?: string;
}

/** A linter numbers the lines of a notebook's cells, and git those of its JSON. */
const hasOwnLines = ({ format }: Reviewer, path = ''): boolean => format !== 'builtin' && path.endsWith('.ipynb');

/** Sorts findings by where they lie. The snapshot must be showing the change. */
export function sortFindings(
  run: ReviewRun,
  change: Change,
  { reviewer, wanted }: Pick<SortedFindings, 'reviewer' | 'wanted'>,
  findings: RawFinding[],
): SortedFindings {
  const classify = (finding: RawFinding): 'caused' | 'doubtful' | undefined => {
    const { path, anyLine, anyFile, line } = finding;
    if (!path || path === '.' || anyFile) return 'caused';
    const isChanged = change.includes(path);
    // A path that is nowhere in the tree may be a changed file that we failed to recognise.
    if (!isChanged && !existsSync(join(run.snapshot.root, path))) return 'caused';
    if ((reviewer.passFiles && !wanted(path)) || change.isAboutNotes(finding)) return undefined;
    const placed = hasOwnLines(reviewer, path) ? { ...finding, line: undefined } : finding;
    if (isChanged && (anyLine || change.touches(placed))) return 'caused';
    // A tool that reads a diff has nothing to say about the base alone.
    if (reviewer.findsChange) return isChanged && line === undefined ? 'caused' : undefined;
    return 'doubtful';
  };
  const sorted: SortedFindings = { reviewer, wanted, caused: [], doubtful: [] };
  for (const finding of findings) {
    const list = classify(finding);
    if (list) sorted[list].push(finding);
  }
  return sorted;
}

/** The base's name for a file, and its entry there if it has changed since. */
function inBase(change: Change, base: string, path = ''): { path: string; entry?: TreeEntry; isNew: boolean } {
  const edit = change.editOf(path, base);
  return { path: edit?.from ?? path, entry: edit?.before, isNew: edit !== undefined && !isFileEntry(edit.before) };
}

function baseFiles(change: Change, base: string, { reviewer, wanted, doubtful }: SortedFindings): string[] {
  // A program may report on one file only when it is given another too.
  const given = reviewer.format === 'builtin' ? [] : change.files.filter(wanted);
  return [...new Set([...given, ...doubtful.flatMap(({ path }) => path ?? [])])].filter(
    (path) => !inBase(change, base, path).isNew,
  );
}

async function readBase(
  run: ReviewRun,
  change: Change,
  base: string,
  view: View,
  sorted: SortedFindings,
): Promise<ReviewerOutput> {
  const { reviewer } = sorted;
  const files = baseFiles(change, base, sorted).map((path) => inBase(change, base, path));
  if (reviewer.format === 'builtin') {
    const edits = files.map(({ path, entry }) => ({ path, after: entry }));
    return (await import('./builtin.js')).readBuiltin(run, change, edits);
  }
  const paths = files.map(({ path }) => path);
  const key = JSON.stringify([reviewer, view.tree, paths]);
  const reading = run.baseReadings.get(key) ?? readWithProgram(run, reviewer, view, paths);
  run.baseReadings.set(key, reading);
  return reading;
}

/** Each finding of the base accounts for one that has its rule and message, on a line with the same text. */
function withoutOld(
  change: Change,
  base: string,
  { reviewer, doubtful }: SortedFindings,
  old: RawFinding[],
): RawFinding[] {
  const markOf = (path: string, entry: TreeEntry | undefined, { rule, message, line }: RawFinding): string => {
    const place = entry && line ? change.linesOf(entry)[line - 1]?.trim() : line;
    return JSON.stringify([path, rule, withoutNumbers(message), hasOwnLines(reviewer, path) ? '' : place]);
  };
  const origins = new Map(doubtful.map(({ path }) => inBase(change, base, path)).map((one) => [one.path, one.entry]));
  const counts = new Map<string, number>();
  for (const finding of old) {
    const { path = '' } = finding;
    if (!origins.has(path)) continue;
    const mark = markOf(path, origins.get(path), finding);
    counts.set(mark, (counts.get(mark) ?? 0) + 1);
  }
  return doubtful.filter((finding) => {
    const { path = '' } = finding;
    const mark = markOf(inBase(change, base, path).path, change.editOf(path, base)?.after, finding);
    const count = counts.get(mark) ?? 0;
    counts.set(mark, count - 1);
    return count <= 0;
  });
}

/** Leaves in `doubtful` only what no base has. The reviewers run side by side, on one tree at a time. */
export async function dropOldFindings(run: ReviewRun, change: Change, all: SortedFindings[]): Promise<void> {
  const { repository } = run.workspace;
  for (const base of change.bases) {
    let open = all.filter(({ doubtful }) => doubtful.length > 0);
    // A reviewer that fails on the base may need a file that the change adds, such as its settings.
    for (const withNewFiles of [false, true]) {
      if (open.length === 0) break;
      const added = withNewFiles ? editsBetween(repository, base, change.tree).filter(({ before }) => !before) : [];
      const files = open.flatMap((one) => baseFiles(change, base, one)).map((path) => inBase(change, base, path).path);
      // The change is staged in reverse, so that a tool which asks git for the changed files gets the same ones.
      const view = { tree: treeWithEdits(repository, base, added), base: change.tree, files };
      const compare = async (sorted: SortedFindings): Promise<void> => {
        try {
          const { findings } = await readBase(run, change, base, view, sorted);
          Object.assign(sorted, { doubtful: withoutOld(change, base, sorted, findings), baseFault: undefined });
        } catch (error) {
          sorted.baseFault = asFailure(error).message;
        }
      };
      await Promise.all(open.map(compare));
      open = open.filter(({ baseFault }) => baseFault !== undefined);
    }
  }
}
