// Whether the base has a change under another id, and whether it has lost it again.
import { mergeCommits, scaffold } from './merges.js';
import { changedPaths, type GitPlace, git, splitLines } from './run.js';
import { type Edit, editsBetween, editsOfCommits, treeOf } from './trees.js';

export interface CommitChange {
  before: string;
  after: string;
  edits: Edit[];
}

/** Each try is one merge. Past this many, only commits with the very files of a change, or called reverts, are tried. */
const MOST_TRIES = 8;

export function changeBetween(place: GitPlace, before: string, after: string): CommitChange {
  return { before, after, edits: editsBetween(place, before, after) };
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
  const { tree, conflicted } = mergeCommits(place, ours, theirs);
  return conflicted.length > 0 ? 'conflict' : tree === treeOf(place, commit);
}

interface Step {
  commit: string;
  subject: string;
  /** Each path that it changed, with the new blob. A deleted file's is all zeros. */
  blobs: [string, string][];
}

/** The commits of `since..tip` along first parents that changed one of the paths, oldest first. */
function stepsOn(place: GitPlace, since: string, tip: string, paths: string[]): Step[] {
  const flags = ['--first-parent', '--diff-merges=first-parent', '--reverse', '--no-follow', '--no-show-signature'];
  const format = ['-z', '--raw', '--no-abbrev', '--no-renames', '--ignore-submodules=none', '--format=%H %s'];
  const input = [`${since}..${tip}`, '--', ...paths.filter((path) => !path.includes('\n')), ''].join('\n');
  // <id> <subject> NUL, then for each file :100644 100644 <old blob> <new blob> M NUL <path> NUL
  const fields = git(place, ['--literal-pathspecs', 'log', ...flags, ...format, '--stdin'], { input }).split('\0');
  const steps: Step[] = [];
  for (let at = 0; at < fields.length; at++) {
    const [first = '', ...rest] = (fields[at] ?? '').trimStart().split(' ');
    if (first.startsWith(':')) steps.at(-1)?.blobs.push([fields[++at] ?? '', rest[2] ?? '']);
    else if (first) steps.push({ commit: first, subject: rest.join(' '), blobs: [] });
  }
  return steps;
}

/**
 * Follows a change that `since` lacks through the commits up to `tip`. Gives the commit that last brought it in,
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

/**
 * Sifts many commits with a few git calls. Gives a function that tells whether the move of the base from `before` may have
 * taken all of a commit's change out, or with `isOut`, may have brought it back.
 */
export function undoneAmong(
  place: GitPlace,
  commits: string[],
  before: string | undefined,
  base: string,
): (commit: string, isOut: boolean) => boolean {
  const changes = editsOfCommits(place, commits, true);
  const paths = [...new Set([...changes.values()].flatMap((edits) => edits.map(({ path }) => path)))].filter(
    (path) => !path.includes('\n'),
  );
  const input = paths.map((path) => `${base}:${path}\n`).join('');
  const rows = splitLines(git(place, ['cat-file', '--batch-check=%(objectname)'], { input }));
  const now = new Map(paths.map((path, at) => [path, rows[at]?.endsWith(' missing') ? undefined : rows[at]]));
  const gained = before ? new Set(splitLines(git(place, ['rev-list', `${before}..${base}`, '--']))) : undefined;
  const moved = before ? new Set(changedPaths(place, before, base)) : undefined;
  return (commit, isOut) => {
    const edits = changes.get(commit) ?? [];
    const isTouched = !moved || gained?.has(commit) || edits.some(({ path }) => moved.has(path));
    return (
      edits.length > 0 &&
      isTouched &&
      edits.every((edit) => now.get(edit.path) !== (isOut ? edit.before : edit.after)?.blob)
    );
  };
}
