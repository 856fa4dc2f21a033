// Where a task's work is, for when somebody finishes or withdraws it by hand.

import type { Outcome } from '../base/refusal.js';
import { localBase } from '../commits/base.js';
import { freshBase } from '../commits/fetch-base.js';
import { compareWithBase } from '../git/comparison.js';
import { currentBranch, resolveName } from '../git/run.js';
import { hasOpenHandoff, isQueued } from '../records/history.js';
import { isFinished, type Task, taskOfBranch } from '../records/tasks.js';
import { worktreeOf } from '../tasks/current.js';
import { handoffOfTask } from '../tasks/handoffs.js';
import { isBeingPushed } from '../tasks/stage-rules.js';
import { readTask, type TaskResult } from '../tasks/stored.js';
import type { TaskChange, TaskFacts } from '../tasks/task-rules.js';
import { alterTask } from '../tasks/tasks.js';
import { audit, type Member } from '../team/caller.js';
import { actorName } from '../team/identity-rules.js';
import type { Workspace } from '../team/workspace.js';
import { contentsOf, destinationOf, recordOf } from './carried.js';
import { sortBranch } from './own-commits.js';
import { watchBase } from './watch-base.js';

/** A pusher that was killed may have got the work into the base, and only the remote can tell. */
export async function settleKilledPush(workspace: Workspace, task: Task): Promise<void> {
  if (!task.pushing || isBeingPushed(task, await workspace.store.now()) || !workspace.repository.isGit) return;
  await freshBase(workspace);
  await watchBase(workspace);
}

/** The branch that the task's holder has checked out, and the task that a handoff there would be for. */
async function holdersBranch(workspace: Workspace, { assignee }: Task): Promise<{ branch?: string; owner?: Task }> {
  const { repository, store } = workspace;
  if (!assignee || workspace.isRemote || !repository.isGit) return {};
  const branch = currentBranch(worktreeOf(repository, assignee) ?? repository);
  return { branch, owner: branch ? taskOfBranch(await store.tasks.read(), branch, assignee) : undefined };
}

/** A task that was taken without `start`, or whose holder left its empty branch for one of its own, has its work there. */
export async function branchOfWork(workspace: Workspace, task: Task): Promise<string | undefined> {
  const { repository } = workspace;
  const isEmpty =
    task.stage === 'working' &&
    repository.isGit &&
    resolveName(repository, `refs/heads/${task.branch}`) === task.startedFrom;
  if (task.branch && !isEmpty) return task.branch;
  const { branch, owner } = await holdersBranch(workspace, task);
  return branch && (owner ? owner.id === task.id : isEmpty) ? branch : task.branch;
}

async function workOfTask(workspace: Workspace, typed: string): Promise<TaskFacts['work']> {
  const { repository, store } = workspace;
  const read = (): Promise<Task> => readTask(store, typed);
  await settleKilledPush(workspace, await read());
  const task = await read();
  const handoff = await handoffOfTask(workspace, task.id);
  if (isFinished(task) && !isQueued(task.stage)) return undefined;
  const branch = await branchOfWork(workspace, task);
  if (!branch) return undefined;
  const tip = repository.isGit ? resolveName(repository, `refs/heads/${branch}`) : undefined;
  if (task.stage === 'reverted') return { branch, isUnlanded: true };
  const known = tip && localBase(workspace);
  if (!tip || !known || isQueued(task.stage))
    return { branch, tip: tip ?? handoff?.commit, isUnlanded: hasOpenHandoff(task.stage) };

  const base = await destinationOf(workspace, handoff?.baseBranch, known);
  const sorted = await sortBranch(workspace, tip, base, { branch, task, agentId: task.assignee });
  // On a branch that agents share, the others' commits do not hold this task back.
  const own = sorted.filter(
    ({ kind, makers }) => kind === 'own' && (branch === task.branch || makers.includes(task.assignee)),
  );
  const work = { branch, taskId: task.id, ...recordOf(sorted), foreign: [] };
  const { unlanded, stale } = await contentsOf(workspace, work, compareWithBase(repository, tip, base.commit));
  const undone = stale.find(({ cause, taskId }) => cause === 'reverted' && taskId === task.id);
  return {
    branch,
    tip,
    isUnlanded: undone !== undefined || own.some(({ id }) => unlanded.includes(id)),
    redo: undone?.redo,
  };
}

/** Whether a task may be finished depends on its branch. */
export async function updateTask(
  workspace: Workspace,
  actor: Member,
  id: string,
  update: TaskChange,
): Promise<Outcome<TaskResult>> {
  const finishes = update.status === 'done' || update.status === 'cancelled';
  const work = finishes ? await workOfTask(workspace, id) : undefined;
  const outcome = await alterTask(workspace, id, update, actorName(actor), { work });
  if (outcome.ok) await audit(workspace, actor, { action: 'update a task', subjects: [outcome.task.id] });
  return outcome;
}
