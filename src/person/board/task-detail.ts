// One task in full, for its dialog.
import type { Handoff } from '../../records/handoffs.js';
import type { TaskEvent } from '../../records/history.js';
import type { AgentRun } from '../../records/runs.js';
import { handoffOfTask } from '../../tasks/handoffs.js';
import { findTasks, type ListedTask } from '../../tasks/tasks.js';
import { eventText } from '../../tasks/wording.js';
import type { Workspace } from '../../team/workspace.js';
import { type PullRequestState, pullRequestOf } from './card-rules.js';

/** A `log` here is an id for `endOfLog`, and no path. */
export interface TaskDetail {
  task: ListedTask;
  /** Why its work came back, while it is returned. */
  returned?: { at: string; reason?: string; summary?: string; times: number; output: string[]; log?: string };
  /** What its work waits for a person for, while it is held. */
  held?: string;
  pullRequest?: PullRequestState;
  /** Both are oldest first. The last run may not have ended. */
  events: (Pick<TaskEvent, 'at' | 'event' | 'by'> & { text: string })[];
  runs: AgentRun[];
}

function returnOf({ id, returned, returns, evidence }: Handoff): TaskDetail['returned'] {
  if (!returned) return undefined;
  const { at, reason, summary } = returned;
  const { output = [], log } = evidence && evidence.reason === reason ? evidence : {};
  return { at, reason, summary, times: returns, output, log: log && id };
}

export async function taskWithRuns(workspace: Workspace, id: string): Promise<{ task: ListedTask; runs: AgentRun[] }> {
  // A run moves to its task as it ends, so the runs are read first.
  const { agentRuns } = await workspace.store.runs.read();
  const [task] = (await findTasks(workspace, { id })) as [ListedTask];
  const ended = task.attempts ?? [];
  const going = agentRuns.filter((run) => run.taskId === task.id && !ended.some((one) => one.id === run.id));
  return { task, runs: [...ended, ...going] };
}

export async function taskDetail(workspace: Workspace, id: string): Promise<TaskDetail> {
  const { task, runs } = await taskWithRuns(workspace, id);
  const handoff = await handoffOfTask(workspace, task.id);
  return {
    task,
    returned: handoff && returnOf(handoff),
    held: handoff?.held,
    pullRequest: handoff && pullRequestOf(handoff),
    events: task.history.map((one) => ({ at: one.at, event: one.event, by: one.by, text: eventText(one) })),
    runs: runs.map((run) => ({ ...run, log: run.log && run.id })),
  };
}
