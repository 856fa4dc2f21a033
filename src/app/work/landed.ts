// Records that work has landed, and that the base has lost it again.
import { shellWord } from '../../core/answers/remedy.js';
import type { Handoff } from '../../core/handoff/handoff.js';
import type { Task } from '../../core/teamwork/tasks.js';
import { landingsOf, type PastLanding } from '../../core/work/history.js';
import type { Base } from '../../system/git/base.js';
import {
  changeBetween,
  commitThatBrought,
  commitThatMerged,
  hasChange,
  namedReverts,
  reversed,
  undoneAmong,
} from '../../system/git/changes-in-base.js';
import { commitsLostBy, describeCommit, mergeBase } from '../../system/git/history.js';
import type { GitPlace } from '../../system/git/run.js';
import { emptyTree, isAncestor, resolveName } from '../../system/git/run.js';
import { hasLanded, type Standing, standingOf } from '../../system/git/standing.js';
import { landedCommits } from '../../system/land/commits.js';
import { workNotes } from '../../system/work/notes.js';
import { followEvents, recordEvent } from '../handoff/records.js';
import { readTasks } from '../teamwork/archived-tasks.js';
import type { Workspace } from '../workspace.js';
import { offline } from './pieces.js';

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

/** The commit with which the base gained a handoff, if it has all of it. */
export function landingCommit(
  { repository }: Workspace,
  { commit, stage }: Pick<Handoff, 'commit' | 'stage'>,
  standing: Standing,
): string | undefined {
  const [place, { fork, base }] = [offline(repository), standing];
  if (!hasLanded(standing)) return undefined;
  if (fork === commit) return commitThatMerged(place, commit, base);
  const squashes = landedCommits(place, fork, base);
  const squash =
    squashes.find(({ landed }) => landed.commit === commit) ??
    squashes.find(({ landed }) => isAncestor(place, commit, landed.commit));
  if (squash) return squash.id;
  // Somebody may have tried the same change and then replaced it. Only of shipped work is that taken for its merge.
  if (stage !== 'shipped' && standing.isOvertaken) return undefined;
  return commitThatBrought(place, changeBetween(place, fork, commit), fork, base) ?? base;
}

type Landed = PastLanding & { taskId: string };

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

const changeOf = (place: GitPlace, commit: string) =>
  changeBetween(place, resolveName(place, `${commit}^`) ?? emptyTree(place), commit);

/** The commit after `landing` that took its change out, or that says that it reverts one of `commits` and still holds. */
function revertOf(place: GitPlace, landing: string, commits: string[], base: string): string | undefined {
  const named = namedReverts(place, landing, base);
  const stillHolds = (revert: string | undefined): boolean => revert !== undefined && !stillHolds(named.get(revert));
  const change = changeOf(place, landing);
  const byName = [landing, ...commits].map((id) => named.get(id)).find(stillHolds);
  if (byName && hasChange(place, base, change) !== true) return byName;
  if (byName && named.get(landing) !== byName) return byName;
  return change.edits.length > 0 ? commitThatBrought(place, reversed(change), landing, base) : undefined;
}

/** For a handoff that got into the base while nobody was looking. Gives whether it has been reverted since. */
export async function settleFromBase(
  workspace: Workspace,
  handoff: Handoff,
  base: Base,
  commit: string,
): Promise<boolean> {
  const place = offline(workspace.repository);
  // `git merge -s ours` takes a branch's commits and none of its change.
  const isEmptyMerge = commit !== handoff.commit && changeOf(place, commit).edits.length === 0;
  const fork = isEmptyMerge ? mergeBase(place, handoff.commit, `${commit}^`) : undefined;
  const isLeftOut =
    fork &&
    !landedCommits(place, `${commit}^`, commit)[0] &&
    hasChange(place, commit, changeBetween(place, fork, handoff.commit)) !== true;
  const revert = isLeftOut ? commit : revertOf(place, commit, handoff.own ?? [handoff.commit], base.commit);
  await recordLanded(workspace, handoff, base, commit);
  if (revert) await recordReverted(workspace, base, { ...handoff, handoffId: handoff.id, tip: handoff.commit }, revert);
  await followEvents(workspace);
  return revert !== undefined;
}

/** Version 1 of the store did not record which commit landed a task. */
function foundLanding(workspace: Workspace, { tip }: PastLanding, base: Base): string | undefined {
  const place = offline(workspace.repository);
  if (!resolveName(place, `${tip}^{commit}`) || !mergeBase(place, tip, base.commit)) return undefined;
  return landingCommit(workspace, { commit: tip, stage: 'shipped' }, standingOf(place, tip, base.commit));
}

/** Follows one landing through a move of the base. `lost` are the commits that were forced out of it. */
async function followLanding(
  workspace: Workspace,
  base: Base,
  landing: Landed,
  own: string[],
  lost: Set<string>,
): Promise<void> {
  const place = offline(workspace.repository);
  const { commit = foundLanding(workspace, landing, base), reverted, taskId, handoffId } = landing;
  // A clone that has not fetched the landing or its revert cannot tell.
  const isKnown = (one: string): boolean => lost.has(one) || isAncestor(place, one, base.commit);
  if (!commit || !isKnown(commit) || (reverted?.commit && !isKnown(reverted.commit))) return;
  const change = changeOf(place, commit);
  if (!reverted) {
    const has = lost.has(commit) ? hasChange(place, base.commit, change) : true;
    const fork = has === 'conflict' && mergeBase(place, commit, base.commit);
    if (has !== true && !(fork && commitThatBrought(place, change, fork, base.commit)))
      return recordReverted(workspace, base, landing);
    const revert = lost.has(commit) ? undefined : revertOf(place, commit, own, base.commit);
    return revert ? recordReverted(workspace, base, landing, revert) : undefined;
  }
  // With a database, a clone that still has a landing which was forced out has only not fetched since.
  if (!reverted.commit && !lost.has(commit) && workspace.policy.store.postgres) return;
  if (change.edits.length === 0 || hasChange(place, base.commit, change) !== true) return;
  if (!lost.has(commit) && revertOf(place, commit, own, base.commit)) return;
  const since = mergeBase(place, reverted.commit ?? commit, base.commit) ?? commit;
  await recordEvent(workspace, taskId, {
    event: 'landed',
    handoffId,
    commit: commitThatBrought(place, change, since, base.commit) ?? (lost.has(commit) ? base.commit : commit),
  });
}

/** Notices reverts, and reverts of them, since this clone last looked. */
export async function watchReverts(workspace: Workspace, base: Base): Promise<void> {
  const { repository, store } = workspace;
  const [place, notes] = [offline(repository), workNotes(repository)];
  const looked = notes.get<Record<string, string>>('reverts') ?? {};
  const last = base.ref && looked[base.ref];
  if (!base.ref || last === base.commit) return;
  const landingsIn = (tasks: Task[]): Landed[] =>
    tasks.flatMap(({ id, history }) => landingsOf(history).map((one) => ({ ...one, taskId: id })));
  let landings = landingsIn((await store.tasks.read()).tasks);
  if (landings.length > 0) {
    const before = last && resolveName(place, `${last}^{commit}`);
    const lost =
      before && isAncestor(place, before, base.commit)
        ? new Set<string>()
        : commitsLostBy(place, base.ref, before ? [before] : []);
    const named = before ? namedReverts(place, before, base.commit) : new Map<string, string>();
    if (named.size + lost.size > 0) landings = landingsIn((await readTasks(store, 'all')).tasks);
    const { handoffs } = await store.handoffs.read();
    const mayBeUndone = undoneAmong(
      place,
      landings.flatMap(({ commit }) => commit ?? []),
      before,
      base.commit,
    );
    for (const landing of landings) {
      const { commit, reverted, handoffId, tip } = landing;
      const own = handoffs.find(({ id }) => id === handoffId)?.own ?? [tip];
      const isNamed = [commit, reverted?.commit, ...own].some((id) => id && (named.has(id) || lost.has(id)));
      const isSuspect = commit ? mayBeUndone(commit, reverted !== undefined) : named.size > 0;
      if (isNamed || isSuspect) await followLanding(workspace, base, landing, own, lost);
    }
    await followEvents(workspace);
  }
  notes.set('reverts', { ...looked, [base.ref]: base.commit });
}
