// A claim does not take away edits that were made before it. Those lie in this clone's worktrees, and are marked here.
import { logIgnored } from '../base/debug.js';
import { isWithin, matcher } from '../base/paths.js';
import { isMarked, markOnce } from '../commits/marks.js';
import { entryAt, stagedTree } from '../git/trees.js';
import { workingTree, worktreeStatus } from '../git/uncommitted.js';
import { agentIn, listedWorktrees } from '../git/worktrees.js';
import type { Agent } from '../policy/policy-rules.js';
import type { Claim } from '../records/claims.js';
import type { Workspace } from '../team/workspace.js';

const MOST_EDITS = 200;

function priorEdit({ sequence, claimedAt }: Claim, path: string, blob = 'deleted'): unknown[] {
  return ['prior edit', sequence, claimedAt, path, blob];
}

/** Notes the uncommitted edits under new claims in others' domains, and gives the claimant a warning for each owner. */
export function notePriorEdits({ repository, isRemote }: Workspace, claims: Claim[], agents: Agent[]): string[] {
  const claimant = claims[0]?.agentId;
  const owners = agents
    .filter(({ id }) => id !== claimant)
    .map(({ id, domains }) => ({ id, owns: matcher(domains, repository.ignoreCase), domains }))
    .filter(({ owns, domains }) => claims.some(({ path }) => owns(path) || domains.some((one) => isWithin(one, path))));
  if (!repository.isGit || isRemote || owners.length === 0) return [];
  const claimed = claims.map(({ path }) => path);
  return listedWorktrees(repository).flatMap((worktree) => {
    const worker = agentIn(worktree.gitDir);
    const possible = owners.filter(({ id }) => (worker ?? id) === id);
    if (possible.length === 0) return [];
    try {
      const status = worktreeStatus(worktree, claimed);
      const edited = status.dirty.filter((path) => possible.some(({ owns }) => owns(path))).slice(0, MOST_EDITS);
      if (edited.length === 0 || status.operation) return [];
      for (const tree of [stagedTree(worktree), workingTree(worktree, edited, () => true)]) {
        for (const path of edited) {
          const claim = claims.find((one) => isWithin(path, one.path));
          if (claim) markOnce(repository, priorEdit(claim, path, entryAt(repository, tree, path)?.blob));
        }
      }
      return possible.flatMap(({ id, owns }) => {
        const [first, ...more] = edited.filter(owns);
        const files = `\`${first}\`${more.length > 0 ? ` and ${more.length} more have` : ' has'}`;
        const whose = worker ? `by \`${id}\`, who` : `in ${worktree.root}. If they are \`${id}\`'s, it`;
        return first ? `${files} uncommitted edits ${whose} can still commit them as they are now` : [];
      });
    } catch (error) {
      // The claim stands, and its owner is told of it. `conflicts` names a worktree that cannot be read.
      logIgnored(error);
      return [];
    }
  });
}

/** Tells whether a commit of `tree` has a path just as it was when a claim was laid over it. */
export function priorEditIn({ repository }: Workspace, tree: string): (path: string, claim: Claim) => boolean {
  let asked = 0;
  return (path, claim) =>
    ++asked <= MOST_EDITS && isMarked(repository, priorEdit(claim, path, entryAt(repository, tree, path)?.blob));
}
