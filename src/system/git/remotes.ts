// The clone's remotes.
import { type GitPlace, git, SILENCE_SECONDS, splitLines, sshWithoutPrompts, tryGit } from './run.js';

export function listRemotes(place: GitPlace): string[] {
  return splitLines(git(place, ['remote']));
}

export function hasTrackingBranches(place: GitPlace, remote: string): boolean {
  return tryGit(place, ['config', `remote.${remote}.fetch`]).status === 0;
}

/** Reads `git ls-remote --symref <remote> HEAD`: `ref: refs/heads/trunk TAB HEAD`, then the commit if there is one. */
export function headBranchIn(listing: string): string | undefined {
  return /^ref: refs\/heads\/(.+)\tHEAD\n[0-9a-f]/m.exec(listing)?.[1];
}

/** The default branch that a remote, named or given by URL, has now. For a hook, which is about to push there. */
export function askDefaultBranch(place: GitPlace, remote: string): string | undefined {
  const options = { seconds: SILENCE_SECONDS, env: place.mayPrompt ? {} : sshWithoutPrompts(place) };
  return headBranchIn(tryGit(place, ['ls-remote', '--symref', '--', remote, 'HEAD'], options).stdout);
}

/** Where branches are pushed, unless the caller says. In a fork that is not the base's remote. */
export function pushRemote(place: GitPlace): string {
  const remotes = listRemotes(place);
  return remotes.includes('origin')
    ? 'origin'
    : (remotes.find((name) => name !== 'upstream') ?? remotes[0] ?? 'origin');
}

/** A remote's URL as git uses it, and then as the config has it, before any `insteadOf`. */
export function addressesOf(place: GitPlace, remote: string, { forPush }: { forPush: boolean }): string[] {
  const used = tryGit(place, ['remote', 'get-url', ...(forPush ? ['--push'] : []), '--', remote]);
  return splitLines(used.stdout + tryGit(place, ['config', `remote.${remote}.url`]).stdout);
}
