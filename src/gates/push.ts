// Decides a push, and asks the person about commits that went around the guard.

import { logIgnored } from '../base/debug.js';
import { timestamp } from '../base/text.js';
import { type CommitRange, keepTrusting, untrustedCommits } from '../commits/trust.js';
import { conclude, type PushedRef, type Verdict } from '../commits/verdict.js';
import { baseCandidates, defaultBranches, findBase } from '../git/base.js';
import { type Commit, pathsOfCommit } from '../git/history.js';
import { askDefaultBranch } from '../git/remotes.js';
import { isAncestor } from '../git/run.js';
import type { Approval } from '../records/needs.js';
import { reviewAtPush } from '../review/gates.js';
import { whoIsActing } from '../team/caller.js';
import { actorName } from '../team/identity-rules.js';
import type { Workspace } from '../team/workspace.js';
import { standingNotices } from './notices.js';
import { judgePush, type RefUpdate } from './push-rules.js';

const COMMITS_KEPT = 200;

/** Puts the commits, newest first, on the person's list. Never throws: the caller's refusal or warning must still be given. */
export async function askApproval(workspace: Workspace, asked: Omit<Approval, 'id' | 'at'>): Promise<void> {
  const commits = asked.commits.slice(-COMMITS_KEPT);
  if (commits.length === 0) return;
  await workspace.store.needs
    .update((state, now) => {
      // A longer run of the same commits, as after one more of them, takes the place of the shorter.
      const same = state.approvals.filter((one) => one.commits.every((id) => commits.includes(id)));
      if (state.approvals.some((one) => commits.every((id) => one.commits.includes(id)))) return { result: undefined };
      const { id = `approve-${commits[0]?.slice(0, 12)}`, at = timestamp(now) } = same[0] ?? {};
      const approvals = [...state.approvals.filter((one) => !same.includes(one)), { ...asked, id, commits, at }];
      return { state: { ...state, approvals }, result: undefined };
    })
    .catch(logIgnored);
}

function updateOf({ repository }: Workspace, { ref, to, from }: PushedRef): RefUpdate {
  if (!to) return { ref, kind: 'delete' };
  if (!from) return { ref, kind: 'create' };
  // Git does not say whether a push is forced. An old commit that is unknown here would be lost too.
  return { ref, kind: isAncestor(repository, from, to) ? 'fast-forward' : 'force' };
}

/** The commits that a push would send. `remote` is a name or a URL. */
function outgoing(remote: string, refs: PushedRef[]): CommitRange {
  return {
    // `git notes` runs no hook, and its commits hold no file of the project.
    tips: refs.flatMap(({ ref, to }) => (to && !ref.startsWith('refs/notes/') ? to : [])),
    not: refs.flatMap(({ from }) => from ?? []),
    remotes: /[*?[]/.test(remote) ? [] : [remote],
  };
}

/** With the base in doubt, each branch that it may be. The remote is asked, since its default may have changed. */
export function mainBranchesOf({ repository, policy }: Workspace, remote: string): string[] {
  const bases = policy.base ? [findBase(repository, { configured: policy.base })] : baseCandidates(repository);
  const asked = askDefaultBranch(repository, remote);
  return [
    ...bases.flatMap((base) => base?.branch ?? []),
    ...(asked ? [asked] : defaultBranches(repository, remote).bases.map(({ branch }) => branch)),
  ];
}

/** Decides a push, for the hook and for commands that push. */
export async function guardPush(workspace: Workspace, remote: string, refs: PushedRef[]): Promise<Verdict> {
  const actor = await whoIsActing(workspace);
  const notices = await standingNotices(workspace);
  const updates = refs.map((ref) => updateOf(workspace, ref));
  let unguarded: Commit[] = [];
  const untrusted = () => {
    unguarded = untrustedCommits(workspace, outgoing(remote, refs));
    return unguarded.map((commit) => ({ id: commit.id, paths: () => pathsOfCommit(workspace.repository, commit) }));
  };
  let names: string[] | undefined;
  const mainBranches = (): string[] => (names ??= mainBranchesOf(workspace, remote));
  let violations = judgePush(actor, { remote, updates, untrusted, mainBranches }, workspace.policy, workspace.shell);
  if (unguarded.length > 0) {
    const branch = refs.map(({ ref }) => ref.replace(/^refs\/heads\//, '')).join(', ');
    await askApproval(workspace, { agentId: actorName(actor), branch, commits: unguarded.map(({ id }) => id) });
  }
  if (violations.length === 0 || actor.kind === 'person') {
    const review = await reviewAtPush(workspace, actor, refs);
    violations = violations.concat(review.violations);
    notices.push(...review.notices);
  }
  if (workspace.policy.remotes.includes(remote))
    keepTrusting(
      workspace,
      refs.flatMap(({ to, from }) => (!to && from) || []),
    );
  // The remote stays out of the log: a URL may hold a password.
  return conclude(workspace, { action: 'push', subjects: refs.map(({ ref }) => ref) }, { actor, violations, notices });
}
