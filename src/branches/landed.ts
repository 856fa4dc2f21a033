// Records that work has landed in the base, that a revert or a forced push took it out, or that it is back.

import { shellWord } from '../base/refusal.js';
import { workState } from '../commits/marks.js';
import type { Base } from '../git/base.js';
import {
  changeBetween,
  changeOf,
  commitThatBrought,
  hasChange,
  namedReverts,
  reversed,
  siftCommits,
} from '../git/changes-in-base.js';
import { type BaseComparison, compareWithBase, landingCommit } from '../git/comparison.js';
import { commitsLostBy, describeCommit, mergeBase } from '../git/history.js';
import { landedCommits } from '../git/landed-commits.js';
import { type GitPlace, isAncestor, resolveName } from '../git/run.js';
import type { Handoff } from '../records/handoffs.js';
import { type Landed, landingsIn, type Task } from '../records/tasks.js';
import { followEvents, recordEvent } from '../tasks/events.js';
import { readTasks } from '../tasks/stored.js';
import type { Workspace } from '../team/workspace.js';

interface BaseMove {
  place: GitPlace;
  base: Base;
  /** The commits that were forced out of it. */
  lost: Set<string>;
}

async function recordReverted(
  workspace: Workspace,
  base: Base,
  { taskId, handoffId, branch }: Landed,
  commit?: string,
): Promise<void> {
  const how = commit
    ? `was reverted in ${base.name} by ${describeCommit(workspace.repository, commit)}`
    : `was forced out of ${base.name}`;
  const text = `Branch ${branch} ${how}, so ${taskId} is not done. Ask why before you redo it, on a fresh branch: \`comunicate start ${shellWord(taskId)}\``;
  const event = { event: 'reverted' as const, handoffId, commit, summary: `its work ${how}` };
  await recordEvent(workspace, taskId, event, { message: () => ({ text, priority: 'high' }) });
}

/**
 * The commit after `landing` that reverts the work: one whose message names a commit of the work and that is not
 * reverted itself, or else the one that took the change out.
 */
export function revertOf(place: GitPlace, landing: string, own: string[], base: string): string | undefined {
  const named = namedReverts(place, landing, base);
  const stillHolds = (revert: string | undefined): boolean => revert !== undefined && !stillHolds(named.get(revert));
  const change = changeOf(place, landing);
  const byName = [landing, ...own].map((id) => named.get(id)).find(stillHolds);
  if (byName && hasChange(place, base, change) !== true) return byName;
  return change.edits.length > 0 ? commitThatBrought(place, reversed(change), landing, base) : undefined;
}

/** The commit of the base that has a landing's change, in a history that was rewritten after `since`. */
function landedAgain(
  place: GitPlace,
  { tip }: Landed,
  commit: string,
  since: string,
  base: string,
): string | undefined {
  const change = changeOf(place, commit);
  const has = hasChange(place, base, change);
  const fork = has === false ? undefined : mergeBase(place, since, base);
  if (!fork) return has === true ? base : undefined;
  const copy = landedCommits(place, fork, base).find(({ landed }) => landed.commit === tip)?.id;
  return commitThatBrought(place, change, fork, base) ?? (has === true ? (copy ?? base) : undefined);
}

async function followLanding(
  workspace: Workspace,
  { place, base, lost }: BaseMove,
  landing: Landed,
  commit: string,
  own: string[],
): Promise<void> {
  const { reverted, taskId, handoffId } = landing;
  // A clone that has not fetched the landing or its revert cannot tell.
  const isKnown = (one: string): boolean => lost.has(one) || isAncestor(place, one, base.commit);
  if (!isKnown(commit) || (reverted?.commit && !isKnown(reverted.commit))) return;
  if (!reverted && lost.has(commit)) {
    const moved = landedAgain(place, landing, commit, commit, base.commit);
    if (moved) await recordEvent(workspace, taskId, { event: 'rewritten', handoffId, commit: moved });
    else await recordReverted(workspace, base, landing);
    return;
  }
  const revert = lost.has(commit) ? undefined : revertOf(place, commit, own, base.commit);
  if (revert) return reverted ? undefined : recordReverted(workspace, base, landing, revert);
  // With a database, a clone that still has a landing which was forced out has only not fetched since.
  if (!reverted || (!reverted.commit && !lost.has(commit) && workspace.policy.store.postgres)) return;
  const again =
    changeOf(place, commit).edits.length > 0 &&
    landedAgain(place, landing, commit, reverted.commit ?? commit, base.commit);
  if (again) await recordEvent(workspace, taskId, { event: 'landed', handoffId, commit: again });
}

/** Version 1 of the store did not record which commit landed a task. */
function searchedLanding(place: GitPlace, { tip }: Landed, base: string): string | undefined {
  const isHere = resolveName(place, `${tip}^{commit}`) && mergeBase(place, tip, base);
  return isHere ? landingCommit(place, compareWithBase(place, tip, base)) : undefined;
}

/**
 * Records the landings that were reverted or restored since this clone last checked the base. With `place`, a partial
 * clone can be kept from fetching.
 */
export async function watchReverts(
  workspace: Workspace,
  base: Base,
  place: GitPlace = workspace.repository,
): Promise<void> {
  const { repository, store } = workspace;
  const notes = workState(repository);
  const lastSeen = notes.get<Record<string, string>>('reverts') ?? {};
  const last = base.ref && lastSeen[base.ref];
  if (!base.ref || last === base.commit) return;
  let landings = landingsIn(await store.tasks.read());
  if (landings.length > 0) {
    const before = last && resolveName(place, `${last}^{commit}`);
    const isForward = before && isAncestor(place, before, base.commit);
    const lost = isForward ? new Set<string>() : commitsLostBy(place, base.ref, before ? [before] : []);
    const named = before ? namedReverts(place, before, base.commit) : new Map<string, string>();
    if (named.size + lost.size > 0) landings = landingsIn(await readTasks(store, 'all'));
    const { handoffs } = await store.handoffs.read();
    const mayHaveChanged = siftCommits(
      place,
      landings.flatMap(({ commit }) => commit ?? []),
      isForward ? before : undefined,
      base.commit,
    );
    for (const landing of landings) {
      const { commit, reverted, handoffId, tip } = landing;
      const own = handoffs.find(({ id }) => id === handoffId)?.own ?? [tip];
      const isNamed = [commit, reverted?.commit, ...own].some((id) => id && (named.has(id) || lost.has(id)));
      if (!isNamed && !(commit ? mayHaveChanged(commit, reverted !== undefined) : named.size > 0)) continue;
      const landedIn = commit ?? searchedLanding(place, landing, base.commit);
      if (landedIn) await followLanding(workspace, { place, base, lost }, landing, landedIn, own);
    }
    await followEvents(workspace);
  }
  notes.set('reverts', { ...lastSeen, [base.ref]: base.commit });
}

/** `commit` is the commit of the base that landed it. */
export async function recordLanded(workspace: Workspace, handoff: Handoff, base: Base, commit: string): Promise<void> {
  const { id: handoffId, taskId, branch, stage } = handoff;
  // Whoever hands off the base's own branch has heard that it is shipped.
  const mayTell = !(stage === 'shipped' && branch === base.branch);
  const message = (task: Task) => {
    const text = `Branch ${branch} has landed in ${base.name}, and ${taskId} is done. For your next piece of work: \`comunicate start <task or title>\``;
    return mayTell && task.stage === 'landed' ? { text, priority: 'normal' as const } : undefined;
  };
  await recordEvent(workspace, taskId, { event: 'landed', handoffId, commit }, { message });
}

/**
 * Records, unless `dryRun`, a handoff that reached the base without `land`. Returns its stage there, or undefined if
 * the base lacks it.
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
