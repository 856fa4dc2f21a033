import { taskNews } from '../../core/teamwork/task-news.js';
import type { Task, TaskState } from '../../core/teamwork/tasks.js';
import { notifyAfterwards } from '../mail/messages.js';
import { callPerson } from '../person/call.js';
import type { Workspace } from '../workspace.js';

export interface TaskResult {
  task: Task;
  /** Who could not be told. */
  warnings?: string[];
}

/** Tells those whom a change to a task concerns. */
export async function tellOfTask(
  workspace: Workspace,
  state: TaskState,
  change: Parameters<typeof taskNews>[1],
  isTold: (agentId: string) => boolean = () => true,
): Promise<TaskResult> {
  const notes = taskNews(state, change)
    .filter(({ to }) => isTold(to))
    .map((news) => ({ ...news, from: change.by, type: 'task_update' as const }));
  const statuses = [change.before?.status, change.task.status];
  if (statuses.includes('blocked') || statuses.includes('cancelled')) await callPerson(workspace);
  return { task: change.task, ...(await notifyAfterwards(workspace, notes)) };
}
