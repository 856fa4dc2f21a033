// Reads what the supervisor's decision depends on.
import { basename } from 'node:path';
import { logIgnored } from '../base/debug.js';
import { runsOfClone } from '../claims/runs.js';
import { localBase } from '../commits/base.js';
import { mergeBase } from '../git/history.js';
import { uncommittedPaths } from '../git/index-files.js';
import { changedPaths, resolveName } from '../git/run.js';
import { listedWorktrees, readBinding } from '../git/worktrees.js';
import { listNeeds } from '../person/needs.js';
import { strandedFacts } from '../person/stranded.js';
import { absenceOf, hasBegun, isForSupervisor, needOfTask } from '../person/stranded-rules.js';
import { type Handoff, queueState } from '../records/handoffs.js';
import type { AgentRun } from '../records/runs.js';
import type { Task } from '../records/tasks.js';
import { lastAttempt } from '../tasks/attempt-rules.js';
import { handoffsOnTheirWay } from '../tasks/handoffs.js';
import { listAgents } from '../team/agents.js';
import { isLiveRun } from '../team/liveness-rules.js';
import type { Workspace } from '../team/workspace.js';
import { isElsewhere } from './other-clones.js';
import { type PlanFacts, waitsForGitHub } from './plan-rules.js';

function changedFiles(workspace: Workspace, { branch }: Task, run: AgentRun | undefined): string[] {
  const { repository } = workspace;
  try {
    const [tip, base] = [branch && resolveName(repository, `refs/heads/${branch}`), localBase(workspace)];
    const fork = tip && base && mergeBase(repository, tip, base.commit);
    const worktree = listedWorktrees(repository).find(({ gitDir }) => basename(gitDir) === run?.worktree);
    return [
      ...(tip && fork ? changedPaths(repository, fork, tip) : []),
      ...(worktree ? uncommittedPaths(worktree) : []),
    ];
  } catch (error) {
    // The worktree may be in the making.
    return logIgnored(error) ?? [];
  }
}

/** `queue.seen` is the state for which the queue last came to rest, and `queue.agentId` the agent that it lands as. */
export async function readFacts(
  workspace: Workspace,
  queue: { seen?: string; agentId: string },
): Promise<Omit<PlanFacts, 'ended' | 'limits'>> {
  const { repository } = workspace;
  // Read before the tasks and after them, so that a landing between the two cannot pass for a queue at rest.
  const before = queueState(await handoffsOnTheirWay(workspace));
  // Asked first: a run that ends meanwhile loses its folder, and would pass for another clone's.
  const ofClone = new Set((await runsOfClone(workspace)).map(({ id }) => id));
  const facts = await strandedFacts(workspace);
  const { tasks, agentRuns, records, now } = facts;
  const [needs, agents, handoffs] = [
    (await listNeeds(workspace, true)).filter(({ kind }) => kind !== 'stranded'),
    await listAgents(workspace),
    await handoffsOnTheirWay(workspace),
  ];
  const isWorker = (id: string): boolean => records.some((record) => record.id === id && record.isWorker);
  const own = agentRuns.filter((run) => run.taskId && ofClone.has(run.id));
  const others = agentRuns.filter((run) => !own.includes(run) && isLiveRun(run, records, now));

  /** A person may have a client open in an agent's worktree, with no run. */
  const isAtItsDesk = (id: string): boolean =>
    !isWorker(id) &&
    id !== queue.agentId &&
    agents.some((agent) => agent.id === id && agent.active) &&
    listedWorktrees(repository).some(({ gitDir }) => readBinding(gitDir) === id);
  const withoutRequests = needs.filter(({ kind }) => kind !== 'request');
  const isOthers = (task: Task): boolean => {
    const { assignee, status } = task;
    if (needOfTask(task, lastAttempt(task) ? needs : withoutRequests)) return true;
    if (!isForSupervisor(task, facts) || (assignee && !agents.some(({ id }) => id === assignee))) return true;
    if (!assignee) return false;
    const isTakenByHand = hasBegun(task) && status !== 'open' && !lastAttempt(task);
    return isAtItsDesk(assignee) || (isTakenByHand && !absenceOf(task, facts));
  };
  const isOnItsWayThere = (one: Handoff): boolean =>
    waitsForGitHub(one) && !needs.some(({ taskId }) => taskId === one.taskId);
  const changes = new Map<string, string[]>();
  const changedBy = (task: Task): string[] => {
    const run = own.find(({ taskId }) => taskId === task.id);
    const files = changes.get(task.id) ?? changedFiles(workspace, task, run);
    changes.set(task.id, files);
    return files;
  };
  return {
    tasks,
    own,
    others,
    isOthers: (task) => isOthers(task) || isElsewhere(workspace, task),
    changedBy,
    canBeWorker: (id) => isWorker(id) || !agents.some((agent) => agent.id === id),
    isQueueAtRest: queue.seen === before && before === queueState(handoffs) && !handoffs.some(isOnItsWayThere),
    ignoreCase: repository.ignoreCase,
    now,
  };
}
