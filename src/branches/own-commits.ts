// Gathers what is recorded of a branch's commits, so that `ownership-rules.ts` can say whose each one is.
// Also finds the unpushed commit of `setup`, which belongs on every branch.

import { reachedFrom } from '../base/collections.js';
import { MARKS, type Receipt, receiptFinder, recordReceipts } from '../commits/receipts.js';
import { untrustedCommits } from '../commits/trust.js';
import type { Base } from '../git/base.js';
import type { Commit } from '../git/history.js';
import { commitsBeyond, commitsChanging, commitsLostBy, pathsOfCommit } from '../git/history.js';
import { replayOnto } from '../git/merges.js';
import type { Repository } from '../git/repository.js';
import { resolveName } from '../git/run.js';
import { GUARDING_FILES, SETUP_FILES } from '../policy/protected-rules.js';
import { landingsOf } from '../records/history.js';
import { branchesOf, type Task } from '../records/tasks.js';
import { taskOn } from '../tasks/current.js';
import { type Actor, agentIdOf } from '../team/identity-rules.js';
import type { Workspace } from '../team/workspace.js';
import type { CommitFacts, Origin, Ownership, WorkSubject } from './ownership-rules.js';
import { cancelledTip, sortCommits } from './ownership-rules.js';

/** `isRewritten` says that the commit was amended or rebased on another branch. `makers` are its first authors. */
export type SortedCommit = Commit &
  Ownership & { isPurged: boolean; isRewritten: boolean; makers: (string | undefined)[] };

type MakerOf = (commit: string) => Receipt | undefined;

/** Whether a commit holds only comunicate's own files. `setup` marks its own, which may follow a link to another file. */
export function isSetupCommit(repository: Repository, commit: Commit, forms = [commit.id]): boolean {
  const receiptsOf = receiptFinder(repository);
  if (forms.flatMap(receiptsOf).some(({ actor }) => actor === MARKS.setup)) return true;
  return commit.parents.length < 2 && pathsOfCommit(repository, commit).every((path) => SETUP_FILES.includes(path));
}

/**
 * Whether the base still lacks a setup commit. If the base has since changed each of the commit's guarding files, the
 * commit has landed as a copy or was superseded.
 */
function isWanted(repository: Repository, commit: Commit, base: Base): boolean {
  const isUntouched = (path: string): boolean =>
    commitsChanging(repository, [base.commit], commit.id, [path]).length === 0;
  const guarding = pathsOfCommit(repository, commit).filter((path) => GUARDING_FILES.includes(path));
  return isSetupCommit(repository, commit) && guarding.some(isUntouched);
}

/**
 * The base, plus the person's commits that change only comunicate's own files. The commit of `setup` may not be pushed
 * yet, and a branch without it would take the client's hooks out of the worktree. These commits land with the first
 * work that does. The person's other commits stay theirs to publish.
 */
export function withUnlandedSetup(workspace: Workspace, base: Base): string {
  const { repository, origin } = workspace;
  const tips = [origin?.branch, base.branch].flatMap(
    (branch) => (branch && resolveName(repository, `refs/heads/${branch}`)) || [],
  );
  if (tips.length === 0) return base.commit;
  const touching = commitsChanging(repository, tips, base.commit, GUARDING_FILES);
  if (touching.length === 0) return base.commit;
  const untrusted = untrustedCommits(workspace, { tips: touching, tipsOnly: true }).map(({ id }) => id);
  const lost = base.ref ? commitsLostBy(repository, base.ref) : new Set<string>();
  const commits = commitsBeyond(repository, tips, [base.commit], [])
    .filter(({ id }) => !lost.has(id))
    .filter(({ id, parents }) => parents.length < 2 && touching.includes(id) && !untrusted.includes(id))
    .filter((commit) => isWanted(repository, commit, base));

  let tip = base.commit;
  for (const commit of commits.reverse()) {
    // The commit itself where it fits, so that the person's next pull only moves their branch forward.
    if (commit.parents[0] === tip) {
      tip = commit.id;
      continue;
    }
    // The copy is dropped if the base has the change. At a conflict, the base has a later form of these files.
    const replayed = replayOnto(repository, [commit], tip);
    const [copy] = Array.isArray(replayed) ? [] : replayed.made;
    if (copy) recordReceipts(repository, [{ commit: copy.commit, actor: '(person)', head: tip, original: commit.id }]);
    tip = copy?.commit ?? tip;
  }
  return tip;
}

/** The commits that the base lacks, as far as they have been asked for. */
export class UnlandedGraph {
  readonly parents = new Map<string, string[]>();
  private readonly asked = new Set<string>();
  private readonly reached = new Map<string, Set<string>>();

  constructor(
    private readonly workspace: Workspace,
    private readonly base: string,
  ) {}

  /** Reads the history of all the tips with one git call. Returns the commits that it read, newest first. */
  load(tips: string[]): Commit[] {
    const wanted = tips.filter((tip) => !this.asked.has(tip) && !this.parents.has(tip));
    const commits = wanted.length > 0 ? commitsBeyond(this.workspace.repository, wanted, [this.base], []) : [];
    for (const tip of wanted) this.asked.add(tip);
    for (const { id, parents } of commits) this.parents.set(id, parents);
    return commits;
  }

  reachedBy(tip: string): Set<string> {
    this.load([tip]);
    const reached = this.reached.get(tip) ?? reachedFrom(this.parents, tip);
    this.reached.set(tip, reached);
    return reached;
  }

  readonly reaches = (tip: string, commit: string): boolean => this.reachedBy(tip).has(commit);
}

/** For each commit, the earlier forms that it was made from: by a rebase, by an amend, or by both in a fixup. */
function earlierForms(commits: Commit[], makerOf: MakerOf, graph: UnlandedGraph): Map<string, string[]> {
  const earlier = new Map<string, string[]>();
  for (let round = new Set(commits.map(({ id }) => id)); round.size > 0; ) {
    for (const id of round) round.add(makerOf(id)?.original ?? id);
    graph.load([...round].flatMap((id) => [id, makerOf(id)?.head ?? 'none'].filter((one) => one !== 'none')));
    for (const id of round) {
      const { head = 'none', original } = makerOf(id) ?? {};
      const amended = graph.parents.has(head) && graph.parents.get(id)?.includes(head) === false ? [head] : [];
      // An original that has no receipt and is in the base, or is gone, says nothing.
      const copied = original && (makerOf(original) || graph.parents.has(original)) ? [original] : [];
      earlier.set(
        id,
        [...amended, ...copied].filter((one) => one !== id),
      );
    }
    round = new Set([...round].flatMap((id) => earlier.get(id) ?? []).filter((id) => !earlier.has(id)));
  }
  return earlier;
}

/**
 * A commit that went around the guard has no receipt, and a receipt of version 1 names no branch. An earlier handoff
 * that this branch builds on then tells whose the commit is.
 */
async function earlierHandoffs({ store }: Workspace, tip: string, graph: UnlandedGraph) {
  const all = [...(await store.handoffs.read()).handoffs, ...(await store.landing.read()).dropped];
  return all
    .filter(({ commit }) => commit !== tip && graph.reaches(tip, commit))
    .sort((a, b) => graph.reachedBy(a.commit).size - graph.reachedBy(b.commit).size);
}

/** The tips by which tasks on these branches tell their commits. */
function tipsOf(tasks: Task[], branches: Set<string | undefined>): string[] {
  return tasks
    .filter((task) => branchesOf(task).some((branch) => branches.has(branch)))
    .flatMap((task) => [task.startedFrom, cancelledTip(task), ...landingsOf(task.history).map(({ tip }) => tip)])
    .filter((tip) => tip !== undefined);
}

/** Every commit that `tip` has and the base lacks, newest first, with whose it is. */
export async function sortBranch(
  workspace: Workspace,
  tip: string,
  base: Base,
  subject: WorkSubject,
): Promise<SortedCommit[]> {
  const { repository, store } = workspace;
  const graph = new UnlandedGraph(workspace, base.commit);
  const commits = graph.load([tip]);
  if (commits.length === 0) return [];
  const receiptsOf = receiptFinder(repository);
  const isMarked = (id: string, mark: string): boolean => receiptsOf(id).some(({ actor }) => actor === mark);
  const makerOf: MakerOf = (id) => {
    const made = receiptsOf(id).filter(({ actor }) => !Object.values(MARKS).includes(actor));
    return made.find(({ branch }) => branch === subject.branch) ?? made.find(({ branch }) => branch) ?? made[0];
  };
  const earlier = earlierForms(commits, makerOf, graph);
  const firstForms = [...earlier].flatMap(([id, from]) => (from.length === 0 ? id : []));
  const unknown = firstForms.filter((id) => !makerOf(id));
  const unguarded = new Set(untrustedCommits(workspace, { tips: unknown, not: [base.commit] }).map(({ id }) => id));
  const shipped = workspace.policy.remotes.map((remote) => `refs/remotes/${remote}/${subject.branch}`);
  const published = new Set(
    commitsBeyond(
      repository,
      firstForms.some((id) => (makerOf(id)?.actor ?? '(person)') === '(person)') ? shipped : [],
      [base.commit],
      [],
    ).map(({ id }) => id),
  );
  const handoffs = firstForms.some((id) => !makerOf(id)?.branch) ? await earlierHandoffs(workspace, tip, graph) : [];
  const originOf = (commit: string): Origin => {
    const { actor = '(person)', branch } = makerOf(commit) ?? {};
    const agentId = actor === '(person)' ? undefined : actor;
    const isUnguarded = unguarded.has(commit);
    const hasBypassed = isUnguarded || (!makerOf(commit) && isMarked(commit, MARKS.approved));
    const handoff = handoffs.find((one) =>
      agentId
        ? one.agentId === agentId && graph.reaches(one.commit, commit)
        : hasBypassed && 'own' in one && one.own?.includes(commit),
    );
    return {
      commit,
      agentId,
      branch: branch ?? handoff?.branch,
      isPublished: published.has(commit),
      isUnguarded,
    };
  };

  const { tasks } = await store.tasks.read();
  const lost = base.ref ? commitsLostBy(repository, base.ref) : new Set<string>();
  // A reflog expires, and may be switched off. A commit that landed a task and that the base lacks was forced out too.
  for (const { event, commit = '' } of tasks.flatMap(({ history }) => history))
    if (event === 'landed' && graph.parents.has(commit)) for (const id of graph.reachedBy(commit)) lost.add(id);
  const guarding = new Set(commitsChanging(repository, [tip], base.commit, GUARDING_FILES));
  const facts = commits.toReversed().map((commit): CommitFacts => {
    const forms = new Set([commit.id]);
    for (const form of forms) for (const from of earlier.get(form) ?? []) forms.add(from);
    const origins = [...forms].filter((id) => earlier.get(id)?.length === 0).map(originOf);
    const isPurged = [...forms].some((id) => lost.has(id));
    const isApproved = [...forms].some((id) => isMarked(id, isPurged ? MARKS.restored : MARKS.approved));
    const isSetup =
      guarding.has(commit.id) &&
      origins.every(({ agentId }) => !agentId) &&
      isSetupCommit(repository, commit, [...forms]);
    return { ...commit, forms: [...forms], origins, isPurged, isApproved, isSetup };
  });
  graph.load(tipsOf(tasks, new Set(facts.flatMap(({ origins }) => origins.map(({ branch }) => branch)))));
  const sorted = sortCommits(facts, subject, { tasks, reaches: graph.reaches });
  return facts.toReversed().map(({ id, parents, isPurged, origins }) => ({
    id,
    parents,
    isPurged,
    isRewritten: origins.some(({ branch }) => branch !== makerOf(id)?.branch),
    makers: origins.map(({ agentId }) => agentId),
    ...(sorted.get(id) as Ownership),
  }));
}

/** The work that the caller does on a branch. */
export async function subjectOn(workspace: Workspace, branch: string, tip: string, actor: Actor): Promise<WorkSubject> {
  const agentId = agentIdOf(actor);
  const task = taskOn(workspace.repository, await workspace.store.tasks.read(), { branch, tip }, agentId);
  return { branch, task, agentId, isPersons: actor.kind === 'person' && !task?.assignee };
}
