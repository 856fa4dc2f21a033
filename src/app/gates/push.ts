import { judgePush, type RefUpdate } from '../../core/rules/push-rule.js';
import { actorName } from '../../core/team/identity.js';
import { baseCandidates, defaultBranches, findBase } from '../../system/git/base.js';
import { type Commit, pathsOfCommit } from '../../system/git/history.js';
import { askDefaultBranch } from '../../system/git/remotes.js';
import { isAncestor } from '../../system/git/run.js';
import { askApproval } from '../person/ask-approval.js';
import { standingNotices } from '../status/notices.js';
import { whoIsActing } from '../team/caller.js';
import type { Workspace } from '../workspace.js';
import { reviewAtPush } from './review-gates.js';
import { type CommitRange, keepTrusting, untrustedCommits } from './trust.js';
import { conclude, type PushedRef, type Verdict } from './verdict.js';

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
    ...(asked ? [asked] : defaultBranches(repository, remote).branches),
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
