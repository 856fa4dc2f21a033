// What a branch or a push adds, by git's history.
import { badValue } from '../../core/answers/failure.js';
import { currentBranch, emptyTree, type GitPlace, git, resolveName, splitLines, splitNul, tryGit } from './run.js';

export interface Base {
  name: string;
  commit: string;
  /** Without a remote's name. Absent when the base is no branch. */
  branch?: string;
}

const USUAL_BASES = ['main', 'master'];

function baseNamed(place: GitPlace, name: string): Base | undefined {
  const commit = resolveName(place, `${name}^{commit}`);
  if (!commit) return undefined;
  const ref = tryGit(place, ['rev-parse', '--verify', '--symbolic-full-name', '--end-of-options', name]).stdout.trim();
  return { name, commit, branch: /^refs\/(?:heads|remotes\/[^/]+)\/(.+)/.exec(ref)?.[1] };
}

/** Work done on `main` itself is measured against the remote's. */
export function findBase(place: GitPlace, given: string | undefined): Base | undefined {
  if (given !== undefined) {
    const base = baseNamed(place, given) ?? baseNamed(place, `origin/${given}`);
    if (!base) throw badValue('base', `\`${given}\` is no branch or commit here`, 'list them: `git branch --all`');
    return base;
  }
  const own = currentBranch(place);
  const usual = own && USUAL_BASES.includes(own) ? [] : USUAL_BASES;
  for (const name of ['origin/HEAD', ...usual, ...USUAL_BASES.map((one) => `origin/${one}`)]) {
    const base = baseNamed(place, name);
    if (base) return base;
  }
  return undefined;
}

/** The commits of `tip` that `known` (arguments for rev-list) lack, newest first, and what they were built on. */
export function newCommits(place: GitPlace, tip: string, known: string[]): { commits: string[]; bases: string[] } {
  const listed = splitLines(git(place, ['rev-list', '--boundary', '--ignore-missing', tip, '--not', ...known, '--']));
  const commits = listed.filter((row) => !row.startsWith('-'));
  const boundary = listed.filter((row) => row.startsWith('-')).map((row) => row.slice(1));
  if (commits.length === 0) return { commits, bases: [tip] };
  if (boundary.length === 0) return { commits, bases: [emptyTree(place)] };
  return { commits, bases: splitLines(git(place, ['merge-base', '--independent', ...boundary])) };
}

/** A local `main` often lags behind the remote's, which the branch may have merged since. */
export function commitsOnBase(place: GitPlace, tip: string, base: Base): { commits: string[]; bases: string[] } {
  const published = base.branch && resolveName(place, `refs/remotes/origin/${base.branch}`);
  return newCommits(place, tip, [base.commit, ...(published ? [published] : [])]);
}

/** The paths whose working file differs from the index, with those that git does not know yet. */
export function unstagedPaths(place: GitPlace): string[] {
  const flags = ['-z', '--modified', '--others', '--exclude-standard'];
  const listed = splitNul(git(place, ['ls-files', ...flags]));
  return [...new Set(listed.filter((path) => !path.endsWith('/')))];
}

/** Unlike `git commit`, `commit-tree` does not sign unless it is told to. */
export function commitTree(place: GitPlace, tree: string, parent: string, message: string): string {
  const signs = git(place, ['config', '--type=bool', '--default=false', 'commit.gpgSign']).trim() === 'true';
  return git(place, ['commit-tree', ...(signs ? ['--gpg-sign'] : []), '-p', parent, '-m', message, tree]).trim();
}
