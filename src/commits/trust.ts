// Which commits are trusted: those with a receipt, from before the guard, or from a known remote.

import { type Commit, commitsBeyond, pathsOfCommit } from '../git/history.js';
import { formerRemoteTips, rememberTips } from '../git/remotes.js';
import { resolveName } from '../git/run.js';
import type { Workspace } from '../team/workspace.js';
import { MARKS, receiptFinder } from './receipts.js';

const VOUCHED = ['(person)', ...Object.values(MARKS)];

export interface CommitRange {
  tips: string[];
  /** Commits that these reach are left out. An id that is unknown here is ignored. */
  not?: string[];
  /** Remotes to leave out besides the known ones. */
  remotes?: string[];
  /** Look at the tips alone. */
  tipsOnly?: boolean;
}

/** The commits that neither the baseline nor a known remote holds, newest first. */
function commitsNeedingReceipt({ repository, policy, clone }: Workspace, range: CommitRange): Commit[] {
  const { tips, not = [], remotes = [] } = range;
  if (tips.length === 0) return [];
  return commitsBeyond(repository, tips, [...not, ...clone.baseline()], [...policy.remotes, ...remotes]).filter(
    ({ id }) => !range.tipsOnly || tips.includes(id),
  );
}

function withoutSoundReceipt(workspace: Workspace, range: CommitRange, trusted: string[]): Commit[] {
  const { repository, clone } = workspace;
  const receiptsOf = receiptFinder(repository);
  // The guard saw only what an amend added, so an agent's amend is as trusted as the commit that it replaced.
  const hasReceipt = ({ id, parents }: Commit, seen = new Set<string>()): boolean =>
    receiptsOf(id).some(({ actor, head }) => {
      if (VOUCHED.includes(actor) || head === 'none' || parents.includes(head)) return true;
      return !seen.has(head) && wasTrusted({ id: head, parents }, seen.add(head));
    });
  const wasTrusted = (amended: Commit, seen: Set<string>): boolean => {
    if (hasReceipt(amended, seen) || [...clone.baseline(), ...trusted].includes(amended.id)) return true;
    // `git gc` has removed the amended commit, so it cannot be checked and is not trusted.
    if (!resolveName(repository, `${amended.id}^{commit}`)) return false;
    const [needing] = commitsNeedingReceipt(workspace, { tips: [amended.id], not: trusted, tipsOnly: true });
    return !needing || pathsOfCommit(repository, needing).length === 0;
  };
  const not = [...(range.not ?? []), ...trusted];
  return commitsNeedingReceipt(workspace, { ...range, not }).filter((commit) => !hasReceipt(commit));
}

/** The commits of a range that did not pass through the guard, newest first. */
export function untrustedCommits(workspace: Workspace, range: CommitRange): Commit[] {
  const suspects = withoutSoundReceipt(workspace, range, []);
  if (suspects.length === 0) return [];
  // Looking further back costs several git calls, so it is done only on the way to a refusal.
  const former = formerRemoteTips(workspace.repository, workspace.policy.remotes);
  return former.length > 0 ? withoutSoundReceipt(workspace, range, former) : suspects;
}

/** Remembers commits that are trusted only because a remote branch holds them, since that branch may be deleted. */
export function keepTrusting({ repository }: Workspace, commits: string[]): void {
  const receiptsOf = receiptFinder(repository);
  rememberTips(
    repository,
    commits.filter((id) => receiptsOf(id).length === 0),
  );
}
