// The base: the branch that work is for.
import { badValue, usage } from '../base/failure.js';
import { askPersonHelp } from '../base/refusal.js';
import { commitsAhead } from './history.js';
import { listRemotes } from './remotes.js';
import { currentBranch, type GitPlace, git, resolveName, splitLines, tryGit } from './run.js';

export interface Base {
  /** The name as people type it, such as `origin/main`. */
  name: string;
  commit: string;
  /** The full ref, and the branch name without the remote. Both are absent when the base is only a commit. */
  ref?: string;
  branch?: string;
  remote?: string;
}

const USUAL = ['main', 'master'];
const OTHER_DEFAULTS = ['trunk', 'develop', 'development'];

function baseNamed(place: GitPlace, name: string, remotes: string[]): Base | undefined {
  const commit = resolveName(place, `${name}^{commit}`);
  if (!commit) return undefined;
  const ref = tryGit(place, ['rev-parse', '--verify', '--symbolic-full-name', '--end-of-options', name]).stdout.trim();
  const remote = remotes.findLast((one) => ref.startsWith(`refs/remotes/${one}/`));
  const prefix = remote ? `refs/remotes/${remote}/` : 'refs/heads/';
  if (!ref.startsWith(prefix)) return { name, commit };
  const branch = ref.slice(prefix.length);
  return { name: remote ? `${remote}/${branch}` : branch, commit, ref, branch, remote };
}

function trackedRemote(place: GitPlace): string {
  return tryGit(place, ['config', `branch.${currentBranch(place)}.remote`]).stdout.trim();
}

/** The remotes that work may be for, the likeliest first. Beside `origin` or `upstream`, others are mirrors or forks. */
export function homeRemotes(place: GitPlace, remotes = listRemotes(place)): string[] {
  if (remotes.length < 2) return remotes;
  const usual = ['origin', 'upstream'].filter((name) => remotes.includes(name));
  const tracked = trackedRemote(place);
  return (usual.length > 0 ? usual : remotes).toSorted((a, b) => Number(b === tracked) - Number(a === tracked));
}

/** A remote's default branch. Where the clone has not recorded it (`recorded`), each branch that it may be. */
export function defaultBranches(place: GitPlace, remote: string): { bases: Required<Base>[]; recorded: boolean } {
  const prefix = `refs/remotes/${remote}/`;
  // refs/remotes/origin/HEAD 1a2b… refs/remotes/origin/main. A HEAD that points to a deleted branch is not listed.
  const rows = splitLines(git(place, ['for-each-ref', '--format=%(refname) %(objectname) %(symref)', prefix]));
  const refs = new Map(rows.map((row) => row.split(' ')).map(([ref, commit, target]) => [ref, { commit, target }]));
  const recorded = refs.get(`${prefix}HEAD`)?.target?.slice(prefix.length);
  const bases = (recorded ? [recorded] : [...USUAL, ...OTHER_DEFAULTS]).flatMap((branch) => {
    const ref = prefix + branch;
    const commit = refs.get(ref)?.commit;
    return commit ? { name: `${remote}/${branch}`, commit, ref, branch, remote } : [];
  });
  return { bases, recorded: Boolean(recorded) };
}

function fewest<Item>(items: Item[], count: (item: Item) => number): Item[] {
  const counts = items.length > 1 ? items.map(count) : [0];
  return items.filter((_, at) => counts[at] === Math.min(...counts));
}

/** What the base may be. With several candidates, a person must choose. */
export function baseCandidates(place: GitPlace): Base[] {
  const remotes = listRemotes(place);
  const homes = homeRemotes(place, remotes)
    .map((remote) => defaultBranches(place, remote).bases)
    .filter((bases) => bases.length > 0);
  // Work forked from the remote that lacks the fewest of its commits.
  const lacking = (tips: string) => (bases: Base[]) =>
    Math.min(...bases.map(({ commit }) => commitsAhead(place, tips, commit)));
  const nearest = fewest(fewest(homes, lacking('HEAD')), lacking('--branches'));
  const [first = []] = nearest;
  const isPreferred = ['origin', 'upstream', nearest.length > 1 && trackedRemote(place)].includes(
    first[0]?.remote ?? '',
  );
  if (first.length > 0) return isPreferred ? first : nearest.flat();

  const local = (names: string[]): Base[] =>
    names.flatMap((name) => baseNamed(place, `refs/heads/${name}`, remotes) ?? []);
  const [usual] = local(USUAL);
  return usual ? [usual] : local(OTHER_DEFAULTS);
}

/** `given` is a caller's choice for one command, and `configured` the config's. Asks no remote. */
export function findBase(
  place: GitPlace,
  { given, configured }: { given?: string; configured?: string },
): Base | undefined {
  const name = given ?? configured;
  if (name === undefined) {
    const candidates = baseCandidates(place);
    if (candidates.length < 2) return candidates[0];
    const names = candidates.map((one) => `\`${one.name}\``).join(' or ');
    throw usage(
      `the base may be ${names}`,
      `a person can name it in the config, as \`base: ${candidates[0]?.name}\`, and run \`comunicate apply\``,
    );
  }
  const remotes = listRemotes(place);
  const onRemotes = homeRemotes(place, remotes).map((remote) => `refs/remotes/${remote}/${name}`);
  // The config speaks for the whole team, so its `main` is the remote's.
  for (const one of given === undefined ? [...onRemotes, name] : [name, ...onRemotes]) {
    const base = baseNamed(place, one, remotes);
    if (base && (given !== undefined || base.ref)) return base;
  }
  if (given !== undefined)
    throw badValue('base', `\`${name}\` is no branch or commit here`, 'list them: `git branch --all`');
  throw usage(
    `the config's \`base\`, \`${name}\`, is no branch here`,
    `run \`git fetch --all\`, or ${askPersonHelp('Please correct the base in the config')}`,
  );
}
