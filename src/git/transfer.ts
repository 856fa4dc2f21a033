// Fetching from a remote, and pushing to it.
import { logIgnored } from '../base/debug.js';
import { type Controls, networkGit } from './network.js';
import { headBranchIn } from './remotes.js';
import { type GitPlace, git, gitFailure, gitReason, resolveName, splitLines } from './run.js';
import { pushesSubmodules } from './submodules.js';

const DEFAULT_BRANCH_TIMEOUT_MS = 15_000;

interface PushTarget {
  remote: string;
  ref: string;
  commit: string;
  /** Replaces what the remote has, provided that is still `from`. */
  force?: { from?: string };
}

async function ask(place: GitPlace, args: string[], controls?: Controls): Promise<string> {
  const { status, stdout, stderr } = await networkGit(place, args, controls);
  if (status !== 0) throw gitFailure(args, stderr);
  return stdout;
}

export async function fetchRemote(place: GitPlace, remote: string, controls?: Controls): Promise<void> {
  await ask(place, ['fetch', '--progress', '--no-recurse-submodules', '--', remote], controls);
}

function isShallow(place: GitPlace): boolean {
  return git(place, ['rev-parse', '--is-shallow-repository']).trim() === 'true';
}

/** Every branch with all of its history, whatever the clone is set to fetch. */
export async function fetchEverything(place: GitPlace, remote: string, controls?: Controls): Promise<void> {
  const flags = ['--progress', '--no-recurse-submodules', '--no-tags', ...(isShallow(place) ? ['--unshallow'] : [])];
  await ask(place, ['fetch', ...flags, '--', remote, `+refs/heads/*:refs/remotes/${remote}/*`], controls);
}

/** Brings one tracking branch up to date, whatever the clone is set to fetch. */
export async function fetchBranch(place: GitPlace, remote: string, branch: string, controls?: Controls): Promise<void> {
  const fetch = (force: string): Promise<string> => {
    const refspec = `${force}refs/heads/${branch}:refs/remotes/${remote}/${branch}`;
    return ask(
      place,
      ['fetch', '--progress', '--no-recurse-submodules', '--no-tags', '--refmap=', '--', remote, refspec],
      controls,
    );
  };
  // All worktrees share the tracking branch, so a fetch may find it moved. Forced at once, a slow fetch could put it
  // back behind a push that overtook it, which would look as if those commits had been forced out.
  await fetch('').catch((error) =>
    /cannot lock ref|incorrect old value| -> /.test(error.message) ? fetch('+') : Promise.reject(error),
  );
}

/** Records a remote's default branch as `<remote>/HEAD`, as `git clone` does. Does nothing if the remote is down. */
export async function learnDefaultBranch({ root, env }: GitPlace, remote: string): Promise<void> {
  // Leave out `mayPrompt`, since nobody asked for this call.
  const place = { root, env };
  const signal = AbortSignal.timeout(DEFAULT_BRANCH_TIMEOUT_MS);
  try {
    const branch = headBranchIn(await ask(place, ['ls-remote', '--symref', '--', remote, 'HEAD'], { signal }));
    if (!branch) return;
    const tracking = `refs/remotes/${remote}/${branch}`;
    if (!resolveName(place, tracking)) await fetchBranch(place, remote, branch, { signal });
    git(place, ['symbolic-ref', `refs/remotes/${remote}/HEAD`, tracking]);
  } catch (error) {
    // The base is then found from the branches that the clone has.
    logIgnored(error);
  }
}

/** What a ref points to on the remote now, if it is there. */
export async function remoteTip(place: GitPlace, remote: string, ref: string): Promise<string | undefined> {
  const rows = splitLines(await ask(place, ['ls-remote', '--', remote, ref])).map((row) => row.split('\t'));
  return rows.find(([, name]) => name === ref)?.[0];
}

/** `behind` says that the remote has commits which this one lacks. Any other refusal throws, with git's reason. */
export async function pushCommit(place: GitPlace, push: PushTarget, controls?: Controls): Promise<'pushed' | 'behind'> {
  const { remote, ref, commit, force } = push;
  const lease = force ? [`--force-with-lease=${ref}:${force.from ?? ''}`] : [];
  const submodules = pushesSubmodules(place) ? ['--recurse-submodules=check'] : [];
  const args = [
    'push',
    '--progress',
    '--porcelain',
    '--no-follow-tags',
    ...submodules,
    ...lease,
    '--',
    remote,
    `${commit}:${ref}`,
  ];
  const { status, stdout, stderr } = await networkGit(place, args, controls);
  if (status === 0) return 'pushed';
  // ! TAB 1a2b…:refs/heads/main TAB [remote rejected] (pre-receive hook declined)
  const reason = /^!\t.*\t(.*)$/m.exec(stdout)?.[1] ?? '';
  if (/^\[rejected\] \((non-fast-forward|fetch first)\)/.test(reason)) return 'behind';
  // A pre-push hook may give its reason on stdout.
  throw gitFailure(args, `${reason}\n${stdout.replace(/^(To .*|Done|.\t.*)$/gm, '')}\n${stderr}`);
}

/** Returns the cause of a failure. Git LFS's own hook would push, but a clone with no such file yet lacks the hook. */
export async function pushLargeFiles(
  place: GitPlace,
  remote: string,
  commit: string,
  controls: Controls,
): Promise<string | undefined> {
  const { status, stdout, stderr } = await networkGit(
    place,
    ['-c', 'lfs.allowIncompletePush=false', '-c', 'lfs.forceProgress=true', 'lfs', 'push', remote, commit],
    controls,
  );
  return status === 0 ? undefined : gitReason(`${stdout}\n${stderr}`.replace(/^Uploading LFS objects:.*$/gm, ''));
}
