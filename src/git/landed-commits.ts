// The commits of the base, with their authors and the handoffs that they landed.
import { pastTips } from './history.js';
import { type GitPlace, git, splitLines, splitNul, tryGit } from './run.js';
import { HANDOFF_TRAILER, type LandedWork, parseTrailer } from './trailer-rules.js';

/** A commit of the base: a handoff that landed, or else somebody's own. */
export interface BaseCommit {
  id: string;
  author: string;
  landed?: LandedWork;
}

export interface AuthoredCommit {
  /** `Name <address>` */
  author: string;
  message: string;
}

const LOG = ['--literal-pathspecs', 'log', '-z', '--encoding=UTF-8', '--no-show-signature', '--reverse', '--stdin'];

/** What the base gained after `since`, along its first parents and oldest first. With `paths`, only what changed those. */
export function baseCommits(
  place: GitPlace,
  since: string | undefined,
  tip: string,
  paths: string[] = [],
  filters: string[] = [],
): BaseCommit[] {
  const format = `--format=%H%n%an%n%(trailers:key=${HANDOFF_TRAILER},valueonly)`;
  const input = [since ? `${since}..${tip}` : tip, '--', ...paths.filter((path) => !path.includes('\n')), ''].join(
    '\n',
  );
  return splitNul(git(place, ['-c', 'log.follow=false', ...LOG, '--first-parent', ...filters, format], { input })).map(
    (row) => {
      const [id = '', author = '', value = ''] = row.split('\n');
      return { id, author, landed: parseTrailer(value) };
    },
  );
}

/** The base's commits that `land` made. */
export function landedCommits(place: GitPlace, since: string | undefined, tip: string): Required<BaseCommit>[] {
  const found = baseCommits(place, since, tip, [], [`--grep=^${HANDOFF_TRAILER}: `]);
  return found.flatMap(({ landed, ...commit }) => (landed ? { ...commit, landed } : []));
}

/** These commits, oldest first. By default merges are left out, unless there is nothing else. */
export function authoredCommits(
  place: GitPlace,
  newestFirst: string[],
  { withMerges = false } = {},
): (AuthoredCommit & { id: string })[] {
  const input = `${newestFirst.join('\n')}\n`;
  const rows = splitNul(git(place, [...LOG, '--no-walk=unsorted', '--format=%H%n%P%n%an <%ae>%n%B'], { input }));
  const commits = rows.map((row) => {
    const [id = '', parents = '', author = '', ...message] = row.split('\n');
    return { id, isMerge: parents.includes(' '), author, message: message.join('\n') };
  });
  return withMerges || commits.every(({ isMerge }) => isMerge) ? commits : commits.filter(({ isMerge }) => !isMerge);
}

/** Whether the branch here once had this commit, and has been amended or rebased since. */
export function wasRewritten(place: GitPlace, branch: string, commit: string): boolean {
  const [tip = commit, ...earlier] = pastTips(place, branch);
  if (tip === commit || !earlier.includes(commit)) return false;
  return tryGit(place, ['merge-base', '--is-ancestor', commit, tip]).status === 1;
}

/** A place whose commits are made in the name of `author`, which is `Name <address>`. */
export function asAuthor({ root, env }: GitPlace, author = ''): GitPlace {
  const [, name, email] = /^(.*) <(.*)>$/.exec(author) ?? [];
  return { root, env: { ...env, GIT_AUTHOR_NAME: name, GIT_AUTHOR_EMAIL: email } };
}

/** The commits of `old` that `tip` has with the same patch, as after a clean rebase. */
export function copiedInto(place: GitPlace, tip: string, old: string): string[] {
  const { stdout } = tryGit(place, ['rev-list', '--right-only', '--cherry-mark', `${tip}...${old}`, '--']);
  return splitLines(stdout).flatMap((row) => (row.startsWith('=') ? row.slice(1) : []));
}
