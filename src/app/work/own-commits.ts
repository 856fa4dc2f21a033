// Gathers what is recorded of a branch's commits, and asks whose each one is.
import { reachedFrom } from '../../core/land/queue.js';
import { GUARDING_FILES } from '../../core/setup/own-files.js';
import type { Actor } from '../../core/team/identity.js';
import { agentIdOf } from '../../core/team/identity.js';
import { branchesOf, isUnderWay, type Task, taskOfBranch } from '../../core/teamwork/tasks.js';
import { landingsOf } from '../../core/work/history.js';
import {
  type CommitFacts,
  cancelledTip,
  type Origin,
  type Ownership,
  sortCommits,
  type WorkSubject,
} from '../../core/work/ownership.js';
import type { Base } from '../../system/git/base.js';
import { type Commit, commitsBeyond, commitsChanging, commitsLostBy, wasRenamed } from '../../system/git/history.js';
import { isAncestor, resolveName } from '../../system/git/run.js';
import { MARKS, type Receipt, receiptFinder } from '../../system/receipts.js';
import { untrustedCommits } from '../gates/trust.js';
import type { Workspace } from '../workspace.js';
import { isSetupCommit } from './unlanded-setup.js';

/** The commits that the base lacks, as far as they have been asked for. */
export class UnlandedGraph {
  readonly parents = new Map<string, string[]>();
  private readonly asked = new Set<string>();
  private readonly reached = new Map<string, Set<string>>();

  constructor(
    private readonly workspace: Workspace,
    private readonly base: string,
  ) {}

  /** Reads the history of all of them with one git call. Gives the commits that it read, newest first. */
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

/** `isRewritten` says that it was amended or rebased on another branch than it was made on. `makers` are its first authors. */
export type SortedCommit = Commit &
  Ownership & { isPurged: boolean; isRewritten: boolean; makers: (string | undefined)[] };

type MakerOf = (commit: string) => Receipt | undefined;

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

/** Where a receipt of version 1 names no branch, an earlier handoff by the same agent that this branch builds on does. */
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
    const handoff = handoffs.find((one) => one.agentId === agentId && agentId && graph.reaches(one.commit, commit));
    const isUnguarded = unguarded.has(commit);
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

/**
 * The work that the caller does on a branch. An agent that takes its task's commits along to a branch that is no
 * task's takes the task along too.
 */
export async function subjectOn(workspace: Workspace, branch: string, tip: string, actor: Actor): Promise<WorkSubject> {
  const { repository, store } = workspace;
  const [state, agentId] = [await store.tasks.read(), agentIdOf(actor)];
  const isTakenAlong = ({ assignee, stage, branch: from, startedFrom }: Task): boolean => {
    if (!agentId || assignee !== agentId || (stage !== 'working' && stage !== 'returned')) return false;
    const old = resolveName(repository, `refs/heads/${from}`);
    return old ? old !== startedFrom && isAncestor(repository, old, tip) : wasRenamed(repository, from ?? '', branch);
  };
  const own = taskOfBranch(state, branch, agentId);
  const task = own?.branch ? own : (state.tasks.filter(isUnderWay).findLast(isTakenAlong) ?? own);
  return { branch, task, agentId, isPersons: actor.kind === 'person' && !task?.assignee };
}
