// Whose commit is it? The guard records who made each commit and on which branch, and a copy counts as its original.

import { landingsOf } from '../records/history.js';
import { branchesOf, isUnderWay, type Task } from '../records/tasks.js';

/** The first form of a commit, before any rebase or amend. */
export interface Origin {
  commit: string;
  /** An agent's id. Absent for a person, and for a commit that came from a remote or from before the guard. */
  agentId?: string;
  /** Absent where that is not known. */
  branch?: string;
  /** The commit bypassed the guard, which `unguarded-commit` deals with. */
  isUnguarded?: boolean;
  /** A remote has it on a branch with the name of the work's. */
  isPublished?: boolean;
}

export interface CommitFacts {
  id: string;
  parents: string[];
  /** The commit's own id, and those of its earlier forms. */
  forms: string[];
  /** More than one where commits were folded together. */
  origins: Origin[];
  /** The base has had one of its forms, and was then rewritten without it. */
  isPurged: boolean;
  isApproved: boolean;
  /** The commit holds only what `setup` wrote. */
  isSetup: boolean;
}

/** The work whose commits are asked for. With no task, it is the branch that is about to get one. */
export interface WorkSubject {
  branch: string;
  task?: Task;
  agentId?: string;
  /** A person hands off their own branch, and so means to publish what they and their colleagues put on it. */
  isPersons?: boolean;
}

export type ForeignCause = 'purged' | 'cancelled' | 'unpublished';

export type Ownership =
  | { kind: 'own' | 'setup' | 'approved' }
  | { kind: 'borrowed'; branch: string; taskId?: string }
  | { kind: 'foreign'; cause: ForeignCause; taskId?: string };

interface OwnershipFacts {
  tasks: Task[];
  /** Whether `tip` has `commit` in its history, for commits that the base lacks. */
  reaches(tip: string, commit: string): boolean;
}

const agentsOf = ({ assignee, history }: Task): (string | undefined)[] => [assignee, ...history.map(({ by }) => by)];

/** Where the task's branch stood when it was cancelled. */
export function cancelledTip({ status, history }: Task): string | undefined {
  return status === 'cancelled' ? history.findLast(({ event }) => event === 'cancelled')?.commit : undefined;
}

/** Work that has ended keeps its commits, though its branch may go on. */
function endedOwner(
  commit: CommitFacts,
  origin: Origin,
  onBranch: Task[],
  { reaches }: OwnershipFacts,
): Ownership | undefined {
  for (const task of onBranch) {
    // A copy of a landed commit may have been amended, and is then new work.
    const landing = landingsOf(task.history).find(({ tip }) => reaches(tip, commit.id));
    if (landing) return { kind: 'borrowed', branch: landing.branch, taskId: task.id };
    const tip = cancelledTip(task);
    const isItsWork = !origin.agentId || agentsOf(task).includes(origin.agentId);
    if (tip && isItsWork && commit.forms.some((form) => reaches(tip, form)) && !isBefore(task, origin, reaches))
      return { kind: 'foreign', cause: 'cancelled', taskId: task.id };
  }
  return undefined;
}

function isBefore({ startedFrom }: Task, { commit }: Origin, reaches: OwnershipFacts['reaches']): boolean {
  return startedFrom !== undefined && reaches(startedFrom, commit);
}

/** `followsOwn` says that the commit lies on top of one of the work's own. */
function ownerOf(
  commit: CommitFacts,
  origin: Origin,
  followsOwn: boolean,
  subject: WorkSubject,
  facts: OwnershipFacts,
): Ownership {
  const { agentId, branch, isUnguarded } = origin;
  const { task, isPersons } = subject;
  const onBranch = facts.tasks.filter((one) => branch !== undefined && branchesOf(one).includes(branch));
  const ended = endedOwner(commit, origin, onBranch, facts);
  if (ended) return ended;
  if (origin.isPublished && !agentId) return { kind: 'own' };
  const isMadeFor = (one: Task): boolean => agentId !== undefined || !isBefore(one, origin, facts.reaches);

  if (branch === undefined || branch === subject.branch || (task && onBranch.some(({ id }) => id === task.id))) {
    const hasBegun = task?.branch && branch !== undefined && task.startedFrom ? isMadeFor(task) : followsOwn;
    return agentId || isUnguarded || isPersons || hasBegun
      ? { kind: 'own' }
      : { kind: 'foreign', cause: 'unpublished' };
  }
  const underWay = onBranch.filter((one) => isUnderWay(one) && isMadeFor(one));
  const other = underWay.findLast((one) => agentsOf(one).includes(agentId)) ?? underWay.at(-1);
  if (other) return { kind: 'borrowed', branch, taskId: other.id };
  // The task started from a handoff that then landed without this commit. It stays that work's, though one agent had both.
  const hasOffered = ({ stage, history }: Task): boolean =>
    stage === 'landed' &&
    history.some(({ event, commit: tip }) => event === 'handed-off' && tip && facts.reaches(tip, origin.commit));
  const lender = task && isBefore(task, origin, facts.reaches) ? onBranch.findLast(hasOffered) : undefined;
  if (lender) return { kind: 'borrowed', branch, taskId: lender.id };
  if (isPersons) return { kind: 'own' };
  if (!agentId) return { kind: 'foreign', cause: 'unpublished' };
  // An agent may carry its commits from a branch that is no task's to another.
  const isSameAgent = agentId === subject.agentId || (task !== undefined && agentsOf(task).includes(agentId));
  return isSameAgent ? { kind: 'own' } : { kind: 'borrowed', branch };
}

/** `commits` are all that the branch has and the base lacks, parents first. */
export function sortCommits(
  commits: CommitFacts[],
  subject: WorkSubject,
  facts: OwnershipFacts,
): Map<string, Ownership> {
  const sorted = new Map<string, Ownership>();
  const onOwn = new Set<string>();
  for (const commit of commits) {
    const followsOwn = commit.parents.some((parent) => onOwn.has(parent));
    const owners: Ownership[] = commit.isPurged
      ? [{ kind: 'foreign', cause: 'purged' }]
      : commit.isSetup
        ? [{ kind: 'setup' }]
        : commit.origins.map((origin) => ownerOf(commit, origin, followsOwn, subject, facts));
    const first = (kind: Ownership['kind']) => owners.find((one) => one.kind === kind);
    const foreign = first('foreign');
    const owner: Ownership =
      foreign && commit.isApproved
        ? { kind: 'approved' }
        : (foreign ?? first('borrowed') ?? owners[0] ?? { kind: 'own' });
    sorted.set(commit.id, owner);
    if (followsOwn || owner.kind === 'own') onOwn.add(commit.id);
  }
  return sorted;
}

const CAUSES: Record<ForeignCause, (taskId?: string) => string> = {
  purged: () => 'was forced out of the base',
  cancelled: (taskId) => `belongs to ${taskId}, which was cancelled`,
  unpublished: () => "is no task's work, and may be a person's that is not meant to be published",
};

/** Follows a commit's name in a sentence. */
export function foreignText({ cause, taskId }: { cause: ForeignCause; taskId?: string }): string {
  return CAUSES[cause](taskId);
}

/** Whether a branch holds nothing but the work of a cancelled task, which will not land. */
export function isCancelledWork(tasks: Task[], branch: string, head: string): boolean {
  const onBranch = tasks.filter((task) => branchesOf(task).includes(branch));
  return !onBranch.some(isUnderWay) && onBranch.some((task) => cancelledTip(task) === head);
}
