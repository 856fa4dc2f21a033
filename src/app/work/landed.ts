import type { Handoff } from '../../core/handoff/handoff.js';
import type { Task } from '../../core/teamwork/tasks.js';
import type { Base } from '../../system/git/base.js';
import { changeBetween, changeOf, hasChange } from '../../system/git/changes-in-base.js';
import { mergeBase } from '../../system/git/history.js';
import type { GitPlace } from '../../system/git/run.js';
import { type BaseComparison, landingCommit } from '../../system/git/standing.js';
import { landedCommits } from '../../system/land/commits.js';
import { followEvents, recordEvent } from '../handoff/records.js';
import type { Workspace } from '../workspace.js';
import { recordReverted, revertOf } from './reverts.js';

/** `commit` is the commit of the base that landed it. */
export async function recordLanded(workspace: Workspace, handoff: Handoff, base: Base, commit: string): Promise<void> {
  const { id: handoffId, taskId, branch, stage } = handoff;
  // Whoever hands off the base's own branch has heard that it is shipped.
  const isNews = !(stage === 'shipped' && branch === base.branch);
  const message = (task: Task) => {
    const text = `Branch ${branch} has landed in ${base.name}, and ${taskId} is done. For your next piece of work: \`comunicate start <task or title>\``;
    return isNews && task.stage === 'landed' ? { text, priority: 'normal' as const } : undefined;
  };
  await recordEvent(workspace, taskId, { event: 'landed', handoffId, commit }, { message });
}

/**
 * For a handoff that got into the base while nobody was looking: records that, unless `dryRun`. Gives its stage there,
 * or nothing if the base lacks it.
 */
export async function settleFromBase(
  workspace: Workspace,
  handoff: Handoff,
  base: Base,
  comparison: BaseComparison,
  { place = workspace.repository, dryRun }: { place?: GitPlace; dryRun?: boolean } = {},
): Promise<'landed' | 'reverted' | undefined> {
  // Somebody may have tried the same change and then replaced it. Only of shipped work is that taken for its merge.
  const commit = comparison.isOvertaken && handoff.stage !== 'shipped' ? undefined : landingCommit(place, comparison);
  if (!commit) return undefined;
  const revert = isEmptyMerge(place, commit, handoff.commit)
    ? commit
    : revertOf(place, commit, handoff.own ?? [handoff.commit], base.commit);
  if (!dryRun) {
    await recordLanded(workspace, handoff, base, commit);
    if (revert)
      await recordReverted(workspace, base, { ...handoff, handoffId: handoff.id, tip: handoff.commit }, revert);
    await followEvents(workspace);
  }
  return revert ? 'reverted' : 'landed';
}

/** `git merge -s ours` takes a branch's commits and none of its change. */
function isEmptyMerge(place: GitPlace, merge: string, tip: string): boolean {
  if (merge === tip || changeOf(place, merge).edits.length > 0 || landedCommits(place, `${merge}^`, merge).length > 0)
    return false;
  const fork = mergeBase(place, tip, `${merge}^`);
  return fork !== undefined && hasChange(place, merge, changeBetween(place, fork, tip)) !== true;
}
