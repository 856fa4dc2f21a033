import { taskNews } from '../../core/teamwork/task-news.js';
import type { Task, TaskState } from '../../core/teamwork/tasks.js';
import { tell } from '../mail/messages.js';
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
  return { task: change.task, ...(await tell(workspace, notes)) };
}
