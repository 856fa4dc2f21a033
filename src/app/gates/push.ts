import { VIOLATIONS_SHOWN, type Violation } from '../../core/answers/violation.js';
import { judgePush, type RefUpdate, unguardedViolation } from '../../core/rules/push-rule.js';
import { pathsOfCommit } from '../../system/git/history.js';
import { isAncestor } from '../../system/git/run.js';
import { standingNotices } from '../status/notices.js';
import { whoIsActing } from '../team/caller.js';
import type { Workspace } from '../workspace.js';
import { reviewAtPush } from './review-gates.js';
import { type CommitRange, keepTrusting, untrustedCommits } from './trust.js';
import { conclude, type Verdict } from './verdict.js';

export interface PushedRef {
  /** The full name on the remote. */
  ref: string;
  /** What it will point to. Absent for a deletion. */
  to?: string;
  /** What it points to now. Absent for a new ref. */
  from?: string;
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

/** The last net: what an agent pushes must all have passed through the guard. */
function unguardedCommits(workspace: Workspace, range: CommitRange): Violation[] {
  return untrustedCommits(workspace, range).map((commit, at) =>
    unguardedViolation(
      { id: commit.id, paths: at < VIOLATIONS_SHOWN ? pathsOfCommit(workspace.repository, commit) : [] },
      workspace.shell,
    ),
  );
}

export async function guardPush(workspace: Workspace, remote: string, refs: PushedRef[]): Promise<Verdict> {
  const actor = await whoIsActing(workspace);
  const notices = await standingNotices(workspace);
  const updates = refs.map((ref) => updateOf(workspace, ref));
  let violations = judgePush(actor, { remote, updates }, workspace.policy, workspace.shell);
  if (actor.kind === 'agent' && violations.every(({ rule }) => rule === 'protected-branch')) {
    violations = [...violations, ...unguardedCommits(workspace, outgoing(remote, refs))];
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
