// On PostgreSQL several clones may work on one backlog.
import { isFile } from '../base/disk.js';
import type { Task } from '../records/tasks.js';
import { needsAgent } from '../tasks/attempt-rules.js';
import type { Workspace } from '../team/workspace.js';
import { logFile } from './log.js';

/**
 * Whether the task's next attempt is for another clone, which has its branch, its unfinished work and its conversation.
 * A clone keeps the logs of its attempts while a task is unfinished. A task that a person has reopened is any clone's.
 */
export function isElsewhere({ repository, policy }: Workspace, task: Task): boolean {
  const last = task.attempts?.findLast(({ worktree }) => worktree);
  if (!last || !policy.store.postgres || task.status === 'open' || !needsAgent(task)) return false;
  return !isFile(logFile(repository, task.id, last.id));
}
