// One task in full, for its dialog.
import type { Handoff } from '../../records/handoffs.js';
import { readHandoffs } from '../../tasks/handoffs.js';
import { findTasks } from '../../tasks/tasks.js';
import type { Workspace } from '../../team/workspace.js';

export interface TaskDetail {
  task?: Awaited<ReturnType<typeof findTasks>>[number];
  /** Why its work came back, while it is returned. `log` is on the machine that ran the check. */
  returned?: { at: string; reason?: string; summary?: string; times: number; output: string[]; log?: string };
  /** What its work waits for a person for, while it is held. */
  held?: string;
}

function returnOf({ returned, returns, evidence }: Handoff): TaskDetail['returned'] {
  if (!returned) return undefined;
  const { at, reason, summary } = returned;
  const { output = [], log } = evidence && evidence.reason === reason ? evidence : {};
  return { at, reason, summary, times: returns, output, log };
}

export async function taskDetail(workspace: Workspace, id: string): Promise<TaskDetail> {
  const [task] = await findTasks(workspace, { id });
  const handoff = (await readHandoffs(workspace)).find(({ taskId }) => taskId === task?.id);
  return { task, returned: handoff && returnOf(handoff), held: handoff?.held };
}
