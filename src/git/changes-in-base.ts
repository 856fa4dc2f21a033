// Whether the base has a change under another id, and whether it has lost it again.
import { mergeCommits, scaffold } from './merges.js';
import { changedPaths, emptyTree, type GitPlace, git, resolveName, splitLines, splitNul } from './run.js';
import { blobsAt, type Edit, editsBetween, editsOfCommits, treeOf } from './trees.js';

interface CommitChange {
  before: string;
  after: string;
  edits: Edit[];
}

/** Each try costs a merge. Past this many, only exact matches, reverts and the last commit are tried. */
const MOST_TRIES = 8;

interface BaseStep {
  commit: string;
  subject: string;
  /** Each path that it changed, with the new blob. A deleted file's is all zeros. */
  blobs: [string, string][];
}

export function changeBetween(place: GitPlace, before: string, after: string): CommitChange {
  return { before, after, edits: editsBetween(place, before, after) };
}

/** What a commit changed, against its first parent. */
export function changeOf(place: GitPlace, commit: string): CommitChange {
  return changeBetween(place, resolveName(place, `${commit}^`) ?? emptyTree(place), commit);
}

export function reversed({ before, after, edits }: CommitChange): CommitChange {
  return {
    before: after,
    after: before,
    edits: edits.map((edit) => ({ ...edit, before: edit.after, after: edit.before })),
  };
}

/** A commit has a change if making it there changes nothing. At a conflict git cannot tell. */
export function hasChange(place: GitPlace, commit: string, { before, after }: CommitChange): boolean | 'conflict' {
  // On a parent of their own, git need not walk the history to find the merge base.
  const root = scaffold(place, `${before}^{tree}`, []);
  const [ours = '', theirs = ''] = [commit, after].map((one) => scaffold(place, `${one}^{tree}`, [root]));
  const { tree, conflicted } = mergeCommits(place, ours, theirs, commit);
  return conflicted.length > 0 ? 'conflict' : tree === treeOf(place, commit);
}

/** The commits of `since..tip` along first parents that changed one of the paths, oldest first. */
function stepsOn(place: GitPlace, since: string, tip: string, paths: string[]): BaseStep[] {
  const flags = ['--first-parent', '--diff-merges=first-parent', '--reverse', '--no-follow', '--no-show-signature'];
  const format = ['-z', '--raw', '--no-abbrev', '--no-renames', '--ignore-submodules=none', '--format=%H %s'];
  const input = [`${since}..${tip}`, '--', ...paths.filter((path) => !path.includes('\n')), ''].join('\n');
  // <id> <subject> NUL, then for each file :100644 100644 <old blob> <new blob> M NUL <path> NUL
  const fields = git(place, ['--literal-pathspecs', 'log', ...flags, ...format, '--stdin'], { input }).split('\0');
  const steps: BaseStep[] = [];
  for (let at = 0; at < fields.length; at++) {
    const [first = '', ...rest] = (fields[at] ?? '').trimStart().split(' ');
    if (first.startsWith(':')) steps.at(-1)?.blobs.push([fields[++at] ?? '', rest[2] ?? '']);
    else if (first) steps.push({ commit: first, subject: rest.join(' '), blobs: [] });
  }
  return steps;
}

/**
 * Follows a change that `since` lacks through the commits up to `tip`. Returns the commit that last brought it in,
 * unless a later one took all of it out again. Later edits to the same lines do not take it out.
 */
export function commitThatBrought(
  place: GitPlace,
  change: CommitChange,
  since: string,
  tip: string,
): string | undefined {
  const edits = new Map(change.edits.map((edit) => [edit.path, edit]));
  const sides = new Map<string, 'before' | 'after' | 'other'>([...edits.keys()].map((path) => [path, 'before']));
  const steps = stepsOn(place, since, tip, [...edits.keys()]);
  let [brought, tries]: [string | undefined, number] = [undefined, 0];
  for (const step of steps) {
    for (const [path, blob] of step.blobs) {
      const edit = edits.get(path);
      const isAt = (side: 'before' | 'after'): boolean => (edit?.[side] ? edit[side].blob === blob : /^0+$/.test(blob));
      if (edit) sides.set(path, isAt('after') ? 'after' : isAt('before') ? 'before' : 'other');
    }
    const [wanted, opposite] = brought ? ['before', 'after'] : ['after', 'before'];
    const states = new Set<string>(sides.values());
    if (states.has(opposite ?? '')) continue;
    const isExact = states.size === 1 && states.has(wanted ?? '');
    const isTried = tries++ < MOST_TRIES || step === steps.at(-1) || /^revert/i.test(step.subject);
    if (!isExact && !(isTried && hasChange(place, step.commit, brought ? reversed(change) : change) === true)) continue;
    [brought, tries] = [brought ? undefined : step.commit, 0];
  }
  return brought;
}

/** The commits of `since..tip` whose message says that they revert another, by that other's id. */
export function namedReverts(place: GitPlace, since: string, tip: string): Map<string, string> {
  const flags = ['-z', '--reverse', '--no-show-signature', '--grep=This reverts commit', '--format=%H %B'];
  const rows = git(place, ['log', ...flags, `${since}..${tip}`, '--']).split('\0');
  return new Map(
    rows.flatMap((row) =>
      Array.from(
        row.matchAll(/This reverts commit ([0-9a-f]{40,64})/g),
        ([, id = '']) => [id, row.slice(0, row.indexOf(' '))] as const,
      ),
    ),
  );
}

/** The commit of the base's own line with which it gained `commit`, which is in its history. */
export function commitThatMerged(place: GitPlace, commit: string, base: string): string {
  const rows = (flag: string): string[][] =>
    splitLines(git(place, ['rev-list', '--parents', flag, `${commit}..${base}`, '--'])).map((row) => row.split(' '));
  const descendants = new Set(rows('--ancestry-path').map(([id]) => id));
  const [id = commit, parent] = rows('--first-parent').findLast(([one]) => descendants.has(one)) ?? [];
  return parent === commit ? commit : id;
}

/** For each commit that the walk gives, the lines with a word in them that it adds or removes, each with its sign. */
function changedLines(place: GitPlace, walk: string[], input: string[]): Map<string, string[]> {
  const flags = ['--stdin', '--diff-merges=first-parent', '--no-follow', '--no-show-signature', '--format=%x00%H'];
  const patch = ['--patch', '--unified=0', '--no-color', '--no-ext-diff', '--no-textconv', '--no-renames'];
  const output = git(place, ['--literal-pathspecs', 'log', ...walk, ...flags, ...patch], {
    input: `${input.join('\n')}\n`,
  });
  const rows = splitNul(output).map((row) => row.split('\n'));
  return new Map(
    rows.map(([id = '', ...lines]) => [id, lines.filter((line) => /^(?!--- |\+\+\+ )[+-].*\w/.test(line))]),
  );
}

/**
 * Sifts many commits with a few git calls. Returns a function that tells whether the base, in its move from `before`,
 * may have lost all of a commit's change, or with `isOut`, may have got it back.
 */
export function siftCommits(
  place: GitPlace,
  commits: string[],
  before: string | undefined,
  base: string,
): (commit: string, isOut: boolean) => boolean {
  const changes = editsOfCommits(place, commits, true);
  const gained = new Set(before ? splitLines(git(place, ['rev-list', `${before}..${base}`, '--'])) : []);
  const moved = new Set(before ? changedPaths(place, before, base) : []);
  const pathsOf = (commit: string): string[] =>
    (changes.get(commit) ?? []).map(({ path }) => path).filter((path) => !path.includes('\n'));
  const touched = commits.filter(
    (commit) => !before || gained.has(commit) || pathsOf(commit).some((path) => moved.has(path)),
  );
  const now = blobsAt(place, base, [...new Set(touched.flatMap(pathsOf))]);
  const hasNone = (commit: string, side: 'before' | 'after'): boolean =>
    pathsOf(commit).length > 0 && (changes.get(commit) ?? []).every((edit) => now.get(edit.path) !== edit[side]?.blob);
  let lines: { own: Map<string, string[]>; moved: Set<string> } | undefined;

  return (commit, isOut) => {
    if (!touched.includes(commit) || !hasNone(commit, isOut ? 'before' : 'after')) return false;
    if (!before) return true;
    // Many tasks may have edited one file, and a merge for each would hold up whoever noticed the move.
    const suspects = touched.filter((one) => one === commit || hasNone(one, 'after'));
    if (!lines?.own.has(commit)) {
      const move = changedLines(
        place,
        ['--first-parent'],
        [`${before}..${base}`, '--', ...new Set(suspects.flatMap(pathsOf))],
      );
      lines = { own: changedLines(place, ['--no-walk'], suspects), moved: new Set([...move.values()].flat()) };
    }
    const own = lines.own.get(commit) ?? [];
    const turned = (line: string): string => (isOut ? line : (line.startsWith('+') ? '-' : '+') + line.slice(1));
    return own.length === 0 || own.some((line) => lines?.moved.has(turned(line)));
  };
}
