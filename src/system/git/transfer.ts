// Git's talk with a remote.
import { type Controls, slowGit } from './client.js';
import { type GitPlace, gitFailure, splitLines } from './run.js';

async function ask(place: GitPlace, args: string[], controls?: Controls): Promise<string> {
  const { status, stdout, stderr } = await slowGit(place, args, controls);
  if (status !== 0) throw gitFailure(args, stderr);
  return stdout;
}

export async function fetchRemote(place: GitPlace, remote: string, controls?: Controls): Promise<void> {
  await ask(place, ['fetch', '--progress', '--no-recurse-submodules', '--', remote], controls);
}

/** What a ref points to on the remote now, if it is there. */
export async function remoteTip(place: GitPlace, remote: string, ref: string): Promise<string | undefined> {
  const rows = splitLines(await ask(place, ['ls-remote', '--', remote, ref])).map((row) => row.split('\t'));
  return rows.find(([, name]) => name === ref)?.[0];
}

export interface Push {
  remote: string;
  ref: string;
  commit: string;
  /** Replaces what the remote has, provided that is still `from`. */
  force?: { from?: string };
}

/** `behind` says that the remote has commits which this one lacks. Any other refusal throws, with git's reason. */
export async function pushCommit(place: GitPlace, push: Push, controls?: Controls): Promise<'pushed' | 'behind'> {
  const { remote, ref, commit, force } = push;
  const lease = force ? [`--force-with-lease=${ref}:${force.from ?? ''}`] : [];
  const args = ['push', '--progress', '--porcelain', '--no-follow-tags', ...lease, '--', remote, `${commit}:${ref}`];
  const { status, stdout, stderr } = await slowGit(place, args, controls);
  if (status === 0) return 'pushed';
  // ! TAB 1a2b…:refs/heads/main TAB [remote rejected] (pre-receive hook declined)
  const reason = /^!\t.*\t(.*)$/m.exec(stdout)?.[1] ?? '';
  if (/^\[rejected\] \((non-fast-forward|fetch first)\)/.test(reason)) return 'behind';
  throw gitFailure(args, `${reason}\n${stderr}`);
}
