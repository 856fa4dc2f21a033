// What a branch or a handoff holds besides its own commits, against the base as it is now.

import { shellWord, type Violation } from '../base/refusal.js';
import { receiptFinder } from '../commits/receipts.js';
import { type Base, findBase } from '../git/base.js';
import { commitThatMerged } from '../git/changes-in-base.js';
import type { BaseComparison } from '../git/comparison.js';
import { commitsBeyond, commitsToPick, describeCommit, readRef } from '../git/history.js';
import { copiedInto } from '../git/landed-commits.js';
import { isAncestor, resolveName } from '../git/run.js';
import type { Borrowed, Handoff } from '../records/handoffs.js';
import { landingsOf } from '../records/history.js';
import { isMadeByHandoff, type Landed, landingsIn, type Task } from '../records/tasks.js';
import { handoffsOnTheirWay } from '../tasks/handoffs.js';
import type { Workspace } from '../team/workspace.js';
import { type Carried, type CarriedFacts, carriedViolations, judgeBorrowed, revertedFor } from './carried-rules.js';
import { revertOf } from './landed.js';
import { type SortedCommit, sortBranch, UnlandedGraph } from './own-commits.js';

/** Work with no task has no known start, so only this many earlier commits are searched. */
const EARLY_COMMITS_READ = 20;

/** What a handoff records of its commits. */
type CommitRecord = { own: string[]; borrowed: Borrowed[] };

export interface Contents extends Carried {
  /** The commits that have not landed, newest first. */
  unlanded: string[];
  /** The commits whose change, with that of all before them, the base has under other ids. */
  squashed: string[];
  facts: CarriedFacts;
}

interface Work {
  branch: string;
  taskId?: string;
  /** When the work was handed off. */
  since?: string;
  borrowed: Borrowed[];
  own: string[];
  foreign: Carried['foreign'];
}

export function recordOf(sorted: SortedCommit[]): CommitRecord {
  return {
    own: sorted.filter(({ kind }) => kind !== 'borrowed' && kind !== 'foreign').map(({ id }) => id),
    borrowed: sorted.flatMap((one) =>
      one.kind === 'borrowed' ? { commit: one.id, branch: one.branch, taskId: one.taskId } : [],
    ),
  };
}

/** The branch that work goes to in the end: another of the project's if it names one, and else the base. */
export async function destinationOf(workspace: Workspace, baseBranch: string | undefined, base: Base): Promise<Base> {
  const { repository, store } = workspace;
  if (baseBranch === undefined || baseBranch === base.branch) return base;
  const isStacked = (await store.tasks.read()).tasks.some(({ branch }) => branch === baseBranch);
  const ref = base.remote ? `refs/remotes/${base.remote}/${baseBranch}` : `refs/heads/${baseBranch}`;
  return (!isStacked && resolveName(repository, ref) && findBase(repository, { given: ref })) || base;
}

export function foreignAmong(sorted: SortedCommit[]): Carried['foreign'] {
  return sorted.flatMap((one) =>
    one.kind === 'foreign' ? { commit: one.id, cause: one.cause, taskId: one.taskId } : [],
  );
}

/**
 * Brings reverted work back on a fresh branch, with the commits that were added to its old one. Not for a branch that
 * serves one piece of work after another, where those are likely to be other work.
 */
function redoCommand(
  { repository, shell }: Workspace,
  work: Work,
  landing: Landed,
  tasks: Task[],
  earlier?: string[],
): string | undefined {
  const [reverted, current] = [landing.taskId, work.taskId].map((id) => tasks.find((one) => one.id === id));
  const isOther = current && current !== reverted;
  const isItsFix =
    landing.branch === work.branch
      ? reverted && !isMadeByHandoff(reverted) && (!isOther || isMadeByHandoff(current))
      : current === reverted;
  if (!isItsFix || !earlier || !landing.reverted?.commit) return undefined;
  const picks = commitsToPick(repository, [...work.own, ...earlier]).map((id) => id.slice(0, 12));
  return [
    // The handoff of the fix has made a task, which the redone work takes the place of.
    ...(isOther ? [`${shell.program} task update ${current.id} --status cancelled`] : []),
    `${shell.program} start ${shellWord(landing.taskId)}`,
    `git cherry-pick --keep-redundant-commits ${picks.join(' ')}`,
  ].join(' && ');
}

/**
 * Part of a piece of work may reach the base with no landing, as when a colleague merges an earlier handoff by hand. If the
 * base has reverted that part since, merging the branch would bring in only the rest.
 */
function revertedPart(
  workspace: Workspace,
  work: Work,
  { fork, head, base }: BaseComparison,
  tasks: Task[],
): Carried['stale'] {
  const { repository, shell } = workspace;
  const { branch, taskId } = work;
  const start = tasks.find(({ id }) => id === taskId)?.startedFrom;
  if (fork === start || fork === base) return [];
  const receiptsOf = receiptFinder(repository);
  const isOwn = (id: string): boolean =>
    work.own.includes(id) || receiptsOf(id).some((one) => one.branch === branch && !one.actor.startsWith('('));
  if (!start && !isOwn(fork)) return [];
  const landedTips = landingsIn({ tasks }).flatMap((one) => (one.branch === branch ? one.tip : []));
  const early = commitsBeyond(repository, [fork], [start ?? `${fork}~${EARLY_COMMITS_READ}`, ...landedTips], [])
    .slice(0, start ? undefined : EARLY_COMMITS_READ)
    .filter(({ id, parents }) => parents.length === 1 && isOwn(id))
    .map(({ id }) => id);
  const undone = early.filter((id) => {
    const revert = revertOf(repository, commitThatMerged(repository, id, base), [id], base);
    return revert !== undefined && !isAncestor(repository, revert, head);
  });
  if (undone.length === 0) return [];
  const picks = undone.toReversed().map((id) => id.slice(0, 12));
  const redo = `${shell.program} sync && git cherry-pick --keep-redundant-commits ${picks.join(' ')}`;
  return [{ branch, taskId, cause: 'reverted', redo }];
}

export async function contentsOf(
  workspace: Workspace,
  work: Work,
  comparison: BaseComparison,
  graph = new UnlandedGraph(workspace, comparison.base),
): Promise<Contents> {
  const { repository, store, policy } = workspace;
  const [{ tasks }, commits] = [await store.tasks.read(), graph.reachedBy(comparison.head)];
  const borrowed = work.borrowed.filter(({ commit }) => commits.has(commit));
  const lenders = tasks.filter(({ id }) => borrowed.some(({ taskId }) => taskId === id));
  const landedTips = lenders.flatMap(({ history }) =>
    landingsOf(history).flatMap(({ tip, reverted }) => (reverted ? [] : tip)),
  );
  graph.load(landedTips);
  // Somebody may have tried the same change and then replaced it. Only of shipped work is that taken for its merge.
  const wasShipped = tasks.find(({ id }) => id === work.taskId)?.history.some(({ event }) => event === 'shipped');
  const isInDoubt = (id: string): boolean =>
    id === comparison.from && comparison.isOvertaken === true && work.own.includes(id) && !wasShipped;
  const landed = new Set(
    [...comparison.squashed.filter((id) => !isInDoubt(id)), ...landedTips].flatMap((tip) => [...graph.reachedBy(tip)]),
  );
  const offered = lenders.flatMap(({ history }) =>
    history.flatMap(({ event, commit }) => (event === 'handed-off' && commit) || []),
  );
  const copies = new Map<string, string[]>();
  const hasCopy = (tip: string, commit: string): boolean => {
    if (!offered.some((one) => graph.reaches(one, commit))) return false;
    copies.set(tip, copies.get(tip) ?? copiedInto(repository, tip, comparison.head));
    return copies.get(tip)?.includes(commit) === true;
  };
  for (const { commit } of borrowed)
    if (!landed.has(commit) && landedTips.some((tip) => hasCopy(tip, commit))) landed.add(commit);
  const unlanded = [...commits].filter((id) => !landed.has(id));

  const reverted = revertedFor(work, work.borrowed, tasks).filter(({ tip, commit = tip, reverted: revert }) => {
    if (commits.has(tip)) return true;
    const has = (one: string): boolean => isAncestor(repository, one, comparison.head);
    return revert?.commit !== undefined && (has(tip) || has(commit)) && !has(revert.commit);
  });
  const { handoffs } = reverted.length > 0 ? await store.handoffs.read() : { handoffs: [] };
  const redo = (landing: Landed): string | undefined =>
    redoCommand(workspace, work, landing, tasks, handoffs.find(({ id }) => id === landing.handoffId)?.own);
  const isReverted = (commit: string): boolean => reverted.some(({ tip }) => graph.reaches(tip, commit));

  const facts: CarriedFacts = {
    tasks,
    open: borrowed.length > 0 ? await handoffsOnTheirWay(workspace) : [],
    hasLanded: (commit) => landed.has(commit),
    isReverted,
    hasCopy,
    reaches: graph.reaches,
    tipOf: (branch) => readRef(repository, `refs/heads/${branch}`),
    isShared: policy.store.postgres === true,
  };
  const { stale, parents } = judgeBorrowed(borrowed, work.since, facts);
  const undone = reverted.map((one) => ({
    branch: one.branch,
    taskId: one.taskId,
    cause: 'reverted' as const,
    redo: redo(one),
  }));
  const edge = new Set([comparison.head, ...unlanded.flatMap((id) => graph.parents.get(id) ?? [])]);
  return {
    foreign: work.foreign,
    stale: [
      ...(undone.length > 0 ? undone : revertedPart(workspace, work, comparison, tasks)),
      ...stale.filter(({ cause }) => cause !== 'reverted'),
    ],
    parents,
    unlanded: [...graph.parents.keys()].filter((id) => commits.has(id) && !landed.has(id)),
    squashed: [...commits].filter((id) => landed.has(id) && edge.has(id)),
    facts,
  };
}

/**
 * Judges a handoff by the commits that it recorded. A commit that the record lacks was in the base then, or was
 * foreign.
 */
export async function contentsOfHandoff(
  workspace: Workspace,
  handoff: Handoff,
  base: Base,
  comparison: BaseComparison,
  graph = new UnlandedGraph(workspace, base.commit),
): Promise<Contents> {
  const { branch, taskId, agentId, commit, createdAt } = handoff;
  const recorded = new Set([...(handoff.own ?? []), ...handoff.borrowed.map((one) => one.commit)]);
  const unrecorded = new Set([...graph.reachedBy(commit)].filter((id) => !recorded.has(id)));
  const task =
    unrecorded.size > 0 ? (await workspace.store.tasks.read()).tasks.find(({ id }) => id === taskId) : undefined;
  const subject = { branch, task, agentId, isPersons: !agentId };
  const sorted = task
    ? (await sortBranch(workspace, commit, base, subject)).filter(({ id }) => unrecorded.has(id))
    : [];
  // A handoff of version 1 has no record, and is sorted now.
  const { own = [], borrowed } = handoff.own ? handoff : recordOf(sorted);
  const foreign = handoff.own
    ? sorted.flatMap((one) =>
        one.kind === 'approved' ? [] : (foreignAmong([one])[0] ?? { commit: one.id, cause: 'purged' as const }),
      )
    : foreignAmong(sorted);
  return contentsOf(workspace, { branch, taskId, since: createdAt, own, borrowed, foreign }, comparison, graph);
}

export function violationsOf({ repository, shell }: Workspace, contents: Carried, base: Base): Violation[] {
  return carriedViolations(contents, {
    base: base.name,
    shell,
    describe: (commit) => describeCommit(repository, commit),
  });
}
