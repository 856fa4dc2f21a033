// Each worktree at a glance, for `status`, the briefing and the board.

import { asFailure } from '../../core/answers/failure.js';
import type { Task } from '../../core/teamwork/tasks.js';
import type { Stage } from '../../core/work/history.js';
import { hasOpenHandoff } from '../../core/work/history.js';
import { readBinding } from '../../system/binding.js';
import { hasLanded } from '../../system/git/standing.js';
import { type WorktreeStatus, worktreeStatus } from '../../system/git/uncommitted.js';
import type { Worktree } from '../../system/git/worktrees.js';
import type { Workspace } from '../workspace.js';
import { type Conflict, forecast } from './forecast.js';
import { localBase, requireBase } from './known-base.js';
import { listedWorktrees, type UnlandedBranch } from './pieces.js';
import { survey } from './survey.js';

/** What could not be found out is `null`, and `unknown` says why. */
export interface WorktreeOverview {
  path: string;
  agentId: string | null;
  branch: string | null;
  taskId: string | null;
  stage: Stage | null;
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

const NOTHING_KNOWN = { taskId: null, stage: null, ahead: null, behind: null, conflicts: [] };

/** Its task's stage, unless the worktree has gone on since that task's handoff. */
function stageIn({ comparison, dirty }: UnlandedBranch, task: Task | undefined): Stage {
  const handedOff = task?.history.findLast(({ event }) => event === 'handed-off')?.commit;
  const isAtRest = hasLanded(comparison) && dirty.length === 0;
  if (!task?.stage) return isAtRest && comparison.ahead > 0 ? 'landed' : 'working';
  return (hasOpenHandoff(task.stage) ? handedOff === comparison.head : isAtRest) ? task.stage : 'working';
}

/** All that needs no base. */
function bareRow(worktree: Worktree, unknown: string): WorktreeOverview {
  const row = { path: worktree.root, agentId: readBinding(worktree.gitDir) ?? null, ...NOTHING_KNOWN, unknown };
  try {
    const { branch = null, dirty, operation = null } = worktreeStatus(worktree);
    return { ...row, branch, dirty: dirty.length, operation };
  } catch {
    return { ...row, branch: null, dirty: null, operation: null };
  }
}

/** It never throws over git: a worktree or a base that cannot be read must not hide the rest of the team. */
export async function readWork(workspace: Workspace): Promise<WorkOverview> {
  const { repository, store } = workspace;
  const worktrees = repository.isGit ? listedWorktrees(repository) : [];
  const { tasks } = await store.tasks.read();
  try {
    const base = requireBase(worktrees.length > 0 ? localBase(workspace) : undefined);
    const surveyed = await survey(workspace, base);
    const { conflicts, unknown } = forecast(workspace, base, surveyed);
    const rows = worktrees.map((worktree): WorktreeOverview => {
      const piece = surveyed.pieces.find((one) => one.worktree?.root === worktree.root);
      const reason = unknown.find(({ path }) => path === worktree.root)?.reason;
      if (!piece) return bareRow(worktree, reason ?? 'it was added just now');
      const { branch, agentId = null, comparison, status } = piece;
      const task = tasks.findLast((one) => one.branch === branch);
      return {
        path: worktree.root,
        agentId,
        branch,
        taskId: task?.id ?? null,
        stage: stageIn(piece, task),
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
