// Moves a base that has no remote.
import { undecided } from '../../core/answers/failure.js';
import { moveBranch } from '../git/history.js';
import { rebasedBranch } from '../git/refs.js';
import type { Repository } from '../git/repository.js';
import { currentBranch, gitReason, tryGit } from '../git/run.js';
import { followSubmodules } from '../git/submodules.js';
import { worktreesOf } from '../git/worktrees.js';

/**
 * A checkout of the branch moves with it. If an edit there is in the way, nothing moves: a checkout that stayed behind its
 * branch would undo the landing with its next commit. Returns a line for each submodule that could not follow.
 */
export async function advanceLocalBase(
  repository: Repository,
  branch: string,
  move: { from: string; to: string },
): Promise<string[]> {
  const worktrees = worktreesOf(repository);
  const rebasing = worktrees.find((one) => rebasedBranch(one.gitDir) === branch);
  if (rebasing) throw undecided(`\`${branch}\` is being rebased in ${rebasing.root}`, 'finish or abort that');
  const checkout = worktrees.find((one) => currentBranch(one) === branch);
  if (checkout) {
    const flags = ['--ff-only', '--quiet', '--no-autostash', '--no-overwrite-ignore', '--no-verify-signatures'];
    // `branch.<name>.mergeOptions` may hold `--squash`.
    const { status, stderr } = tryGit(checkout, ['-c', `branch.${branch}.mergeOptions=`, 'merge', ...flags, move.to]);
    if (status === 0) return followSubmodules(checkout, move.from);
    const reason = gitReason(stderr.replace(/^(Please |Aborting).*/gm, ''));
    throw undecided(
      `\`${branch}\` is checked out in ${checkout.root}, which cannot follow it: ${reason}`,
      'commit those edits, or switch that checkout to another branch',
    );
  }
  moveBranch(repository, branch, { ...move, why: 'comunicate land' });
  return [];
}
