// `conflicts`, and the overview of the worktrees that `status`, the briefing and the board show.

import { groupBy } from '../base/collections.js';
import { logIgnored } from '../base/debug.js';
import { asFailure } from '../base/failure.js';
import { selfAndFolders } from '../base/paths.js';
import { localBase, requireBase } from '../commits/base.js';
import type { Base } from '../git/base.js';
import { hasLanded } from '../git/comparison.js';
import { patchOf } from '../git/history.js';
import { requireGit } from '../git/repository.js';
import { offline } from '../git/run.js';
import { type WorktreeStatus, worktreeStatus } from '../git/uncommitted.js';
import { listedWorktrees, readBinding, type Worktree } from '../git/worktrees.js';
import { hasOpenHandoff, type Stage } from '../records/history.js';
import { isFinished, type Task } from '../records/tasks.js';
import type { Workspace } from '../team/workspace.js';
import { conflictsOfPair, conflictsWithBase, isSameWork, tipOf } from './compare.js';
import { type Survey, survey, type Unknown, type UnlandedBranch } from './survey.js';

const FILES_DIFFED = 50;
const CONTEXT_LINES = 3;
const NOTHING_KNOWN = { taskId: null, stage: null, ahead: null, behind: null, conflicts: [] };

export interface Conflict {
  /** The base, if it is a side, comes second. */
  branches: [string, string];
  agents: [string | null, string | null];
  paths: string[];
  /** Each side's change to those paths, when asked for. */
  diffs?: [string, string];
}

export interface Forecast {
  base: string;
  conflicts: Conflict[];
  unknown: Unknown[];
}

/** What could not be found out is `null`, and `unknown` says why. */
export interface WorktreeOverview {
  path: string;
  agentId: string | null;
  branch: string | null;
  taskId: string | null;
  stage: Stage | null;
  /** Nothing is under way in it: no task, no commit that the base lacks, and no change. */
  idle?: true;
  ahead: number | null;
  behind: number | null;
  /** How many files are uncommitted. */
  dirty: number | null;
  operation: WorktreeStatus['operation'] | null;
  conflicts: { with: string; paths: string[] }[];
  unknown?: string;
}

export interface WorkOverview {
  base: string | null;
  worktrees: WorktreeOverview[];
  conflicts: Conflict[];
}

/** The pairs whose footprints overlap. They are found through the paths, so branches that share none cost nothing. */
function pairsAmong(unlanded: UnlandedBranch[]): [UnlandedBranch, UnlandedBranch][] {
  const at = groupBy(unlanded, ({ footprint }) => footprint);
  const pairs = new Map<string, [UnlandedBranch, UnlandedBranch]>();
  for (const work of unlanded) {
    for (const other of new Set(work.footprint.flatMap(selfAndFolders).flatMap((path) => at.get(path) ?? []))) {
      const places = [unlanded.indexOf(work), unlanded.indexOf(other)].sort((a, b) => a - b);
      if (!isSameWork(work, other))
        pairs.set(places.join(), places.map((place) => unlanded[place]) as [UnlandedBranch, UnlandedBranch]);
    }
  }
  return [...pairs.values()];
}

function forecast(workspace: Workspace, base: Base, surveyed: Survey, { diff = false } = {}): Forecast {
  const place = offline(workspace.repository);
  const unknown = [...surveyed.unknown];
  const conflicts = new Map<string, Conflict>();
  const diffOf = (from: string, to: string, paths: string[]): string =>
    paths
      .slice(0, FILES_DIFFED)
      .map((path) => patchOf(place, from, to, path, CONTEXT_LINES))
      .join('');
  const sideOf = (work: UnlandedBranch, paths: string[]): string =>
    diffOf(work.comparison.from, tipOf(place, work, paths), paths);

  const compare = (a: UnlandedBranch, b?: UnlandedBranch): void => {
    const branches: Conflict['branches'] = [a.branch, b?.branch ?? base.name];
    try {
      const key = JSON.stringify(b ? branches.toSorted() : [a.branch]);
      const known = conflicts.get(key);
      const found = b ? conflictsOfPair(place, a, b) : conflictsWithBase(place, a);
      const paths = [...new Set([...(known?.paths ?? []), ...found])].sort();
      if (paths.length === (known?.paths.length ?? 0)) return;
      const conflict: Conflict = { branches, agents: [a.agentId ?? null, b?.agentId ?? null], paths };
      if (diff)
        conflict.diffs = [sideOf(a, paths), b ? sideOf(b, paths) : diffOf(a.comparison.from, base.commit, paths)];
      conflicts.set(key, conflict);
    } catch (error) {
      const reason = `it could not be compared with \`${branches[1]}\`: ${asFailure(error).message}`;
      unknown.push({ branch: a.branch, path: a.worktree?.root, agentId: a.agentId, reason });
    }
  };

  // A handoff that its worktree still holds unchanged need not be compared again.
  const isHeld = (work: UnlandedBranch): boolean =>
    surveyed.unlanded.some(
      (one) =>
        one.worktree && isSameWork(one, work) && one.comparison.head === work.comparison.head && one.dirty.length === 0,
    );
  const unlanded = surveyed.unlanded.filter((work) => !work.isCancelled && (work.worktree || !isHeld(work)));
  for (const work of unlanded) compare(work);
  for (const [a, b] of pairsAmong(unlanded)) compare(a, b);
  return { base: base.name, conflicts: [...conflicts.values()], unknown };
}

/** Asks no remote, and changes no worktree. */
export async function findConflicts(workspace: Workspace, options: { diff?: boolean } = {}): Promise<Forecast> {
  requireGit(workspace.repository);
  const base = requireBase(localBase(workspace));
  return forecast(workspace, base, await survey(workspace, base), options);
}

/** The stage of the worktree's task, unless the worktree has changed since that task's handoff. */
function stageIn({ comparison, dirty }: UnlandedBranch, task: Task | undefined): Stage {
  const handedOff = task?.history.findLast(({ event }) => event === 'handed-off')?.commit;
  const isAtRest = hasLanded(comparison) && dirty.length === 0;
  if (!task?.stage) return isAtRest && comparison.ahead > 0 ? 'landed' : 'working';
  return (hasOpenHandoff(task.stage) ? handedOff === comparison.head : isAtRest) ? task.stage : 'working';
}

/** The facts of a worktree that can be read without a base. */
function bareRow(worktree: Worktree, unknown: string): WorktreeOverview {
  const row = { path: worktree.root, agentId: readBinding(worktree.gitDir) ?? null, ...NOTHING_KNOWN, unknown };
  try {
    const { branch = null, dirty, operation = null } = worktreeStatus(worktree);
    return { ...row, branch, dirty: dirty.length, operation };
  } catch (error) {
    logIgnored(error);
    return { ...row, branch: null, dirty: null, operation: null };
  }
}

/** Throws no git error: a worktree or a base that cannot be read must not hide the rest of the team. */
export async function readWork(workspace: Workspace): Promise<WorkOverview> {
  const { repository, store } = workspace;
  const worktrees = repository.isGit ? listedWorktrees(repository) : [];
  const { tasks } = await store.tasks.read();
  try {
    const base = requireBase(worktrees.length > 0 ? localBase(workspace) : undefined);
    const surveyed = await survey(workspace, base);
    const { conflicts, unknown } = forecast(workspace, base, surveyed);
    const rows = worktrees.map((worktree): WorktreeOverview => {
      const work = surveyed.unlanded.find((one) => one.worktree?.root === worktree.root);
      const reason = unknown.find(({ path }) => path === worktree.root)?.reason;
      if (!work) return bareRow(worktree, reason ?? 'it was added just now');
      const { branch, agentId = null, comparison, status } = work;
      const task = tasks.findLast((one) => one.branch === branch);
      const stage = stageIn(work, task);
      const isBusy = comparison.ahead > 0 || status?.dirty.length || status?.operation || (task && !isFinished(task));
      return {
        path: worktree.root,
        agentId,
        branch,
        taskId: task?.id ?? null,
        stage,
        ...(stage === 'working' && !isBusy && { idle: true }),
        ahead: comparison.ahead,
        behind: comparison.behind,
        dirty: status?.dirty.length ?? 0,
        operation: status?.operation ?? null,
        conflicts: conflicts
          .filter(({ branches }) => branches.includes(branch) && (branch !== base.name || branches[0] === branch))
          .map(({ branches: [a, b], paths }) => ({ with: a === branch ? b : a, paths })),
        unknown: reason,
      };
    });
    return { base: base.name, worktrees: rows, conflicts };
  } catch (error) {
    return { base: null, worktrees: worktrees.map((one) => bareRow(one, asFailure(error).message)), conflicts: [] };
  }
}
