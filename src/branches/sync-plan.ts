// What `sync` makes of a branch: which commits it replays and on what, and which it leaves out.
import { usage } from '../base/failure.js';
import { shellWord } from '../base/refusal.js';
import { recordReceipts } from '../commits/receipts.js';
import type { Base } from '../git/base.js';
import { putBranch } from '../git/branches.js';
import { type BaseComparison, compareWithBase } from '../git/comparison.js';
import { type Commit, commitsBeyond, describeCommit, localBranches, pathsOfCommit, readRef } from '../git/history.js';
import { mergeInto } from '../git/merges.js';
import { listRemotes } from '../git/remotes.js';
import { isAncestor } from '../git/run.js';
import { isUnderWay } from '../records/tasks.js';
import { handoffsOnTheirWay } from '../tasks/handoffs.js';
import type { Workspace } from '../team/workspace.js';
import { contentsOf, recordOf } from './carried.js';
import { type CarriedFacts, fateOf, type Parent, parentName, type StaleCause } from './carried-rules.js';
import { type SortedCommit, sortBranch, UnlandedGraph } from './own-commits.js';
import { foreignText, type WorkSubject } from './ownership-rules.js';
import { findTarget, type Target } from './target.js';

const COMMITS_NAMED = 10;

const STALE_REASONS: Record<StaleCause, (name: string) => string> = {
  rewritten: (name) => `is an earlier form of the work on ${name}`,
  withdrawn: (name) => `belongs to ${name}`,
  cancelled: (name) => `belongs to ${name}, which was cancelled`,
  reverted: (name) => `belongs to ${name}, which the base has reverted`,
};

export interface SyncPlan {
  onto: string;
  /** Oldest first. Without any list, `onto` is merged in. */
  picks?: Commit[];
  /** The unlanded commits that are left out, newest first, each with the reason. */
  leftOut: { commit: SortedCommit; why: string }[];
  notices: string[];
}

/** Undefined for a commit that stays. The other work's branch is what its author means now, even if its handoff is older. */
function fateInSync(
  commit: SortedCommit & Parent,
  facts: CarriedFacts,
  onBaseAlone: boolean,
): StaleCause | 'landed' | undefined {
  const found = fateOf({ ...commit, commit: commit.id }, undefined, facts);
  if (typeof found === 'string') return found;
  if (onBaseAlone) return 'withdrawn';
  const tip = facts.tipOf(found.handoff?.branch ?? commit.branch);
  return (tip ? !facts.reaches(tip, commit.id) : found.asCopy) ? 'rewritten' : undefined;
}

/** Where the work that a rewritten commit belonged to is now, if it is still to land. */
async function presentTip(
  workspace: Workspace,
  { branch, taskId }: Parent,
  { tasks, open }: CarriedFacts,
): Promise<Target | undefined> {
  const task = tasks.find(({ id }) => id === taskId);
  const isLive = task ? isUnderWay(task) && task.stage !== 'landed' : taskId === undefined;
  const name = task?.branch ?? branch;
  const isKnown = readRef(workspace.repository, `refs/heads/${name}`) || open.some((one) => one.branch === name);
  return isLive && isKnown ? findTarget(workspace, name) : undefined;
}

/**
 * Returns a commit that contains all the targets. If the base conflicts with another's work, its author must resolve
 * that first.
 */
function joined(workspace: Workspace, subject: WorkSubject, targets: Target[], notices: string[]): string {
  const { repository } = workspace;
  let [point] = targets as [Target];
  for (const next of targets.slice(1)) {
    if (isAncestor(repository, next.commit, point.commit)) continue;
    const tried = isAncestor(repository, point.commit, next.commit)
      ? { tip: next.commit, made: [] }
      : mergeInto(repository, next.commit, point.commit, `Merge ${point.name} into ${next.name}`);
    const merged = Array.isArray(tried) ? undefined : tried;
    if (!merged && point !== targets[0])
      throw usage(
        `\`${point.name}\` and \`${next.name}\` conflict, and this branch builds on both`,
        'wait until one has landed',
      );
    if (!merged)
      notices.push(
        `\`${next.name}\` conflicts with \`${point.name}\`, so this branch is only on top of the first: sync again once its author has`,
      );
    const actor = subject.agentId ?? '(person)';
    recordReceipts(
      repository,
      (merged?.made ?? []).map(({ commit }) => ({ commit, actor, head: 'none', branch: subject.branch })),
    );
    point = { name: next.name, commit: merged?.tip ?? next.commit };
  }
  return point.commit;
}

/** `onBaseAlone` is for `--on <base>`, which leaves others' work out. Returns undefined if there is nothing to do. */
export async function planSync(
  workspace: Workspace,
  subject: WorkSubject,
  {
    base,
    target,
    comparison,
    onBaseAlone,
  }: { base: Base; target: Target; comparison: BaseComparison; onBaseAlone: boolean },
): Promise<SyncPlan | undefined> {
  const { repository } = workspace;
  const { head } = comparison;
  const graph = new UnlandedGraph(workspace, base.commit);
  const all = await sortBranch(workspace, head, base, subject);
  const work = { branch: subject.branch, taskId: subject.task?.id, ...recordOf(all), foreign: [] };
  const toBase = target.commit === base.commit ? comparison : compareWithBase(repository, head, base.commit);
  const { facts, unlanded, stale } = await contentsOf(workspace, work, toBase, graph);
  const isUnlanded = new Set(unlanded);
  const commits = all.filter(({ id }) => !graph.reaches(target.commit, id));

  const notices = stale
    .filter(({ cause }) => cause === 'reverted')
    .map((one) => `the base has reverted the work of ${parentName(one)}, so this branch no longer has it`);
  const [leftOut, kept, rewritten]: [SyncPlan['leftOut'], SortedCommit[], Map<string, Parent>] = [[], [], new Map()];
  for (const commit of commits) {
    if (commit.kind === 'foreign') leftOut.push({ commit, why: foreignText(commit) });
    else if (commit.kind === 'borrowed') {
      const fate = fateInSync(commit, facts, onBaseAlone);
      if (fate === 'rewritten' && !onBaseAlone) rewritten.set(commit.branch, commit);
      if (!fate) kept.push(commit);
      else if (fate !== 'landed') leftOut.push({ commit, why: STALE_REASONS[fate](parentName(commit)) });
    } else if (isUnlanded.has(commit.id) && !comparison.squashed.some((tip) => graph.reaches(tip, commit.id)))
      kept.push(commit);
  }

  const fork = { name: base.name, commit: toBase.fork };
  if (leftOut.length === 0) {
    if (comparison.behind === 0) return undefined;
    // A replay would lose what was resolved in a merge, and would copy commits that are another task's or the base's.
    const shared = (await handoffsOnTheirWay(workspace))
      .filter(({ taskId }) => taskId !== subject.task?.id)
      .map(({ commit }) => commit);
    const merges =
      kept.some(({ id, kind, parents }) => kind === 'borrowed' || parents.length !== 1 || shared.includes(id)) ||
      (kept.length > 0 && !isAncestor(repository, fork.commit, target.commit));
    return { onto: target.commit, picks: merges ? undefined : kept.toReversed(), leftOut, notices };
  }

  const borrowed = kept.flatMap((one) => (one.kind === 'borrowed' ? { name: one.branch, commit: one.id } : []));
  const present: Target[] = [];
  for (const parent of rewritten.values()) {
    const tip = await presentTip(workspace, parent, facts);
    if (tip) present.push(tip);
  }
  const tainted = [...borrowed, ...present].find((one) =>
    leftOut.some(({ commit }) => graph.reaches(one.commit, commit.id)),
  );
  if (tainted) {
    throw usage(
      `\`${tainted.name}\`, which this branch builds on, holds a commit that may not land, so nothing was changed`,
      `ask its author to run \`comunicate sync\` first, or leave that work out: \`comunicate sync --on ${shellWord(base.name)}\``,
    );
  }
  const picks = kept.filter(({ kind, parents }) => kind !== 'borrowed' && parents.length === 1);
  for (const merge of kept.filter(
    (one) => one.kind !== 'borrowed' && one.parents.length > 1 && pathsOfCommit(repository, one).length > 0,
  ))
    notices.push(
      `the merge ${merge.id.slice(0, 12)} cannot be replayed, so what was changed in it by hand may have to be done again`,
    );
  const onto = joined(workspace, subject, [target, fork, ...borrowed, ...present], notices);
  return { onto, picks: picks.toReversed(), leftOut, notices };
}

/** Returns notices of what was left out. If that would lose a commit, keeps the old tip on a `dropped/` branch. */
export function keepLeftOut({ repository }: Workspace, branch: string, head: string, { leftOut }: SyncPlan): string[] {
  const named = leftOut
    .slice(0, COMMITS_NAMED)
    .map(({ commit, why }) => `dropped the commit ${describeCommit(repository, commit.id)}: it ${why}`);
  const more = leftOut.length > named.length ? [`dropped ${leftOut.length - named.length} more such commits`] : [];
  const mayBeLost = leftOut.filter(
    ({ commit }) => !commit.isPurged && (commit.kind === 'foreign' || commit.isRewritten),
  );
  const others = [...localBranches(repository)].flatMap(([name, tip]) => (name === branch ? [] : tip));
  const lost = commitsBeyond(
    repository,
    mayBeLost.map(({ commit }) => commit.id),
    others,
    listRemotes(repository),
  );
  if (!lost.some(({ id }) => mayBeLost.some(({ commit }) => commit.id === id))) return [...named, ...more];
  const kept = `dropped/${branch.replaceAll('/', '-')}-${head.slice(0, 7)}`;
  putBranch(repository, kept, head);
  return [...named, ...more, `no other branch has that, so the branch as it was is kept as \`${kept}\``];
}
