// A task's own change, as trees to compare: what `task diff` shows, and what `task revert` takes back.
import { usage } from '../base/failure.js';
import { isWithin } from '../base/paths.js';
import { localBase, requireBase } from '../commits/base.js';
import { MARKS, receiptFinder } from '../commits/receipts.js';
import type { Base } from '../git/base.js';
import { independentCommits } from '../git/branches.js';
import { compareWithBase, landingCommit } from '../git/comparison.js';
import { type Commit, commitsBeyond, mergeBase, parentsOf, pathsOfCommit } from '../git/history.js';
import { landedCommits } from '../git/landed-commits.js';
import { type AutomaticResult, automaticMerge, mergeCommits, scaffold } from '../git/merges.js';
import { emptyTree, type GitPlace, git, isAncestor, resolveName, splitLines } from '../git/run.js';
import { editsBetween, treeWithEdits } from '../git/trees.js';
import { GUARDING_FILES } from '../policy/protected-rules.js';
import { isQueued, type PastLanding } from '../records/history.js';
import { branchesOf, isPersonsWork, type Task } from '../records/tasks.js';
import { openHandoffOf } from '../tasks/handoffs.js';
import type { Workspace } from '../team/workspace.js';
import { destinationOf } from './carried.js';
import { isSetupCommit, sortBranch } from './own-commits.js';
import { cancelledTip } from './ownership-rules.js';
import { receive } from './receive.js';
import { branchOfWork } from './task-work.js';

/** Each is a commit or a tree. */
export interface TreeChange {
  from: string;
  to: string;
}

const commitNamed = (place: GitPlace, name?: string): string | undefined =>
  name && resolveName(place, `${name}^{commit}`);
const changeOf = (place: GitPlace, { id, parents }: Commit): TreeChange => ({
  from: parents[0] ?? emptyTree(place),
  to: id,
});

export const reversed = ({ from, to }: TreeChange): TreeChange => ({ from: to, to: from });

/** The tree `onto`, with the change made in it. The attributes of the commit `base` decide how files merge. */
export function applyChange(place: GitPlace, onto: string, { from, to }: TreeChange, base?: string): AutomaticResult {
  const root = scaffold(place, `${from}^{tree}`, []);
  const [ours = '', theirs = ''] = [onto, to].map((one) => scaffold(place, `${one}^{tree}`, [root]));
  return mergeCommits(place, ours, theirs, base);
}

function tryChange(place: GitPlace, onto: string, change: TreeChange): string | undefined {
  const { tree, conflicted } = applyChange(place, onto, change);
  return conflicted.length === 0 ? tree : undefined;
}

/** Joins consecutive changes, given oldest first. A change that needs others' work in between stays separate. */
export function joinChanges(place: GitPlace, changes: TreeChange[]): TreeChange[] {
  const joined: TreeChange[] = [];
  for (const change of changes) {
    const last = joined.at(-1);
    const to = last && tryChange(place, last.to, change);
    if (last && to) last.to = to;
    else joined.push({ ...change });
  }
  return joined;
}

/** Keeps the order, and passes over commits that the clone lacks. */
function withParents(place: GitPlace, ids: string[]): Commit[] {
  const args = ['rev-list', '--no-walk=unsorted', '--parents', '--ignore-missing', '--stdin'];
  return splitLines(git(place, args, { input: `${ids.join('\n')}\n` }))
    .map((line) => line.split(' '))
    .map(([id = '', ...parents]) => ({ id, parents }));
}

/** What the commits `own`, newest first, add to all else that they were built on or merged with. */
function changeOfCommits(place: GitPlace, own: Commit[]): TreeChange | undefined {
  const [newest, oldest] = [own[0], own.at(-1)];
  if (!newest || !oldest) return undefined;
  const ids = new Set(own.map(({ id }) => id));
  const outside = [...new Set(own.flatMap(({ parents }) => parents).filter((id) => !ids.has(id)))];
  if (outside.length < 2) return { from: outside[0] ?? emptyTree(place), to: newest.id };
  const [first = '', ...others] = independentCommits(place, outside);
  const merged = automaticMerge(place, first, others);
  let from = merged.conflicted.length === 0 ? merged.tree : undefined;
  // Somebody else's commit may lie on top of own ones, and must not hide them.
  const onTop = new Set(commitsBeyond(place, [newest.id], [first, ...others], []).map(({ id }) => id));
  for (const commit of own.filter(({ id, parents }) => !onTop.has(id) && parents.length < 2))
    from &&= tryChange(place, from, reversed(changeOf(place, commit)));
  // Where git cannot tell them apart, too much is better than too little.
  return { from: from ?? changeOf(place, oldest).from, to: newest.id };
}

const startsOf = ({ history }: Task): string[] =>
  history.flatMap(({ event, commit }) => (event === 'started' && commit) || []);

/** An agent changes one of the guard's files only if a person has allowed it to. */
function isSetupsFile({ history }: Task, path: string): boolean {
  return (
    GUARDING_FILES.includes(path) && !history.some(({ allowed = [] }) => allowed.some((one) => isWithin(path, one)))
  );
}

/** Returns a test for the person's commits that only go along with an agent's work: `setup`'s, and approved foreign ones. */
function passengerTest({ repository }: Workspace, task: Task): (commit: Commit) => boolean {
  const [receiptsOf, branches] = [receiptFinder(repository), branchesOf(task)];
  return (commit) => {
    if (isPersonsWork(task) || commit.parents.length > 1) return false;
    const receipts = receiptsOf(commit.id);
    // A handoff from another clone names its author for all that it brings, so only receipts from here say who made it.
    const made = receipts.find(({ head, branch }) => head !== 'none' && branch);
    if (made && made.actor !== '(person)') return false;
    if (made?.branch && !branches.includes(made.branch)) return true;
    // A commit that went around the guard may be the agent's, whatever it changes.
    const isKnown =
      receipts.some(({ actor }) => actor !== MARKS.approved) ||
      startsOf(task).some((start) => isAncestor(repository, commit.id, start));
    return (
      isKnown &&
      isSetupCommit(repository, commit) &&
      pathsOfCommit(repository, commit).some((path) => isSetupsFile(task, path))
    );
  };
}

/** For commits that the base has under the same ids, where no handoff's record says which are the task's. */
function madeOnBranch({ repository }: Workspace, task: Task, tip: string): Commit[] {
  const starts = startsOf(task);
  const earlier = task.history.flatMap(({ event, commit }) => (event === 'landed' && commit) || []);
  const not = [...starts, ...earlier].filter((id) => !isAncestor(repository, tip, id));
  if (not.length === 0 || starts.includes(tip)) return [];
  const [receiptsOf, branches] = [receiptFinder(repository), branchesOf(task)];
  return commitsBeyond(repository, [tip], not, []).filter(({ id }) =>
    receiptsOf(id).some(({ branch }) => branch && branches.includes(branch)),
  );
}

/** The commit of the base that landed it, which version 1 of the store did not record. */
export function commitOfLanding(place: GitPlace, { commit, tip, branch }: PastLanding, base?: Base): string {
  const isSearched = !commit && base && commitNamed(place, tip) && mergeBase(place, tip, base.commit);
  const found = isSearched
    ? landingCommit(place, compareWithBase(place, tip, base.commit))
    : commitNamed(place, commit);
  if (!found) throw usage(`the commit that landed \`${branch}\` is not in this clone`, 'get it with `git fetch`');
  return found;
}

/** For a squash whose commits this clone lacks, only the files can tell what `setup` brought. */
function withoutSetup(place: GitPlace, task: Task, { from, to }: TreeChange): TreeChange {
  const edits = isPersonsWork(task) ? [] : editsBetween(place, from, to).filter(({ path }) => isSetupsFile(task, path));
  return { from: treeWithEdits(place, from, edits), to };
}

/** What a landing did to the base, without what only came along. `commit` is the one that landed it. */
export async function landedChange(
  workspace: Workspace,
  task: Task,
  landing: PastLanding,
  commit: string,
): Promise<TreeChange> {
  const { repository, store } = workspace;
  const isPassenger = passengerTest(workspace, task);
  const parents = parentsOf(repository, commit);
  const whole = changeOf(repository, { id: commit, parents });
  if (parents.length === 0) return whole;
  if (!commitNamed(repository, landing.tip)) return withoutSetup(repository, task, whole);
  const isByLand = landedCommits(repository, whole.from, commit).some(({ landed }) => landed.commit === landing.tip);
  if (isByLand) {
    const along = commitsBeyond(repository, [landing.tip], [whole.from], []).filter(isPassenger).reverse();
    const from = along.reduce(
      (tree, one) => tryChange(repository, tree, changeOf(repository, one)) ?? tree,
      whole.from,
    );
    return { from, to: commit };
  }
  // After a fast-forward or a rebase, the commit is only the last of several. A merge by hand may bring other work too.
  const recorded = (await store.handoffs.read()).handoffs.find(({ id }) => id === landing.handoffId)?.own;
  const own = recorded ? withParents(repository, recorded) : madeOnBranch(workspace, task, landing.tip);
  return (
    changeOfCommits(
      repository,
      own.filter((one) => !isPassenger(one)),
    ) ?? whole
  );
}

export interface UnlandedChange extends TreeChange {
  tip: string;
  /** The commits under it that are neither its own nor in the base. */
  others: string[];
}

/** Of queued work, what was handed off. Otherwise what is committed on its branch. */
export async function unlandedChange(workspace: Workspace, task: Task): Promise<UnlandedChange | undefined> {
  const { repository } = workspace;
  const handoff = await openHandoffOf(workspace, task.id);
  const branch = await branchOfWork(workspace, task);
  if (!branch) return undefined;
  const local = isQueued(task.stage)
    ? undefined
    : commitNamed(repository, cancelledTip(task) ?? `refs/heads/${branch}`);
  const problem = !local && handoff && (await receive(workspace, handoff));
  if (problem) throw usage(`the handoff of ${task.id} cannot be read: ${problem}`);
  const tip = local ?? handoff?.commit;
  if (!tip) return undefined;

  const base = await destinationOf(workspace, handoff?.baseBranch, requireBase(localBase(workspace)));
  const subject = { branch, task, agentId: task.assignee, isPersons: !task.assignee };
  const sorted = await sortBranch(workspace, tip, base, subject);
  const isPassenger = passengerTest(workspace, task);
  const recorded = tip === handoff?.commit && handoff.own;
  const found = recorded
    ? withParents(repository, recorded).filter((one) => !isPassenger(one))
    : sorted.filter(
        (one) =>
          one.kind === 'own' ||
          (one.kind === 'setup' && !isPassenger(one)) ||
          (one.kind === 'foreign' && one.taskId === task.id),
      );
  const own = found.length === 0 && task.status === 'done' ? madeOnBranch(workspace, task, tip) : found;
  const ids = new Set(own.map(({ id }) => id));
  const isOthers = (one: (typeof sorted)[number]): boolean =>
    !ids.has(one.id) && one.kind !== 'setup' && !(one.kind === 'borrowed' && one.taskId === task.id);
  const change = changeOfCommits(repository, own);
  return change && { ...change, tip, others: sorted.filter(isOthers).map(({ id }) => id) };
}
