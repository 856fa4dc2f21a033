// The team at a glance, for `status` and the board. Anyone may see it, so it holds no message text,
// but for the start of each request when the person in charge reads it.

import { timestamp } from '../base/text.js';
import { readWork, type WorkOverview } from '../branches/forecast.js';
import { listAllowances, listClaims } from '../claims/claims.js';
import { type LandingOverview, readLanding } from '../delivery/overview.js';
import { asItsTaskIs } from '../delivery/waiting-rules.js';
import { finishedCount } from '../records/archive.js';
import type { Allowance, Claim } from '../records/claims.js';
import { type Handoff, isWaiting } from '../records/handoffs.js';
import type { Stage } from '../records/history.js';
import type { AgentRun } from '../records/runs.js';
import { isFinished, type Task, type TaskState, waitsOn } from '../records/tasks.js';
import { type Halt, listHalts } from '../review/gates.js';
import { readHandoffs } from '../tasks/handoffs.js';
import { type AgentStatus, listAgents } from '../team/agents.js';
import { isLiveRun } from '../team/liveness-rules.js';
import type { Workspace } from '../team/workspace.js';
import { listNeeds } from './needs.js';
import type { Need } from './needs-rules.js';
import { type SettledRefusal, settledBy } from './settled-rules.js';

const TASK_ORDER: Task['status'][] = ['in_progress', 'blocked', 'open'];
const REFUSALS_KEPT = 50;
/** A team that is seldom refused would otherwise have its whole log read at each change. */
const ENTRIES_SEARCHED = 5000;

interface AgentOverview extends AgentStatus {
  /** The id of the task that it has in progress, or else is blocked on. */
  taskId: string | null;
  unread: number;
}

interface TaskOverview extends Pick<Task, 'id' | 'title' | 'status' | 'assignee' | 'updatedAt' | 'branch'> {
  stage?: Stage;
  /** The dependencies that are not finished. */
  waitingFor: string[];
}

export type RunOverview = Pick<AgentRun, 'id' | 'agentId' | 'taskId' | 'number' | 'startedAt' | 'doing'>;

export interface Overview extends WorkOverview {
  now: string;
  /** All that waits for a person: what is urgent, then the rest by age, then messages that ask nothing. */
  needsYou: Need[];
  /** The protected paths that agents may change for now. */
  allowances: Allowance[];
  agents: AgentOverview[];
  /** The attempts that `work` has under way. */
  runs: RunOverview[];
  /** The first to end comes first. */
  claims: Claim[];
  /** The unfinished ones, those under way first. */
  tasks: TaskOverview[];
  finishedTasks: number;
  halts: Halt[];
  handoffs: Pick<Handoff, 'agentId' | 'branch' | 'title' | 'createdAt'>[];
  landing: LandingOverview;
  /** Newest first. */
  refusals: SettledRefusal[];
}

function unfinished(state: TaskState): TaskOverview[] {
  const waits = waitsOn(state);
  const left = state.tasks.filter((task) => !isFinished(task));
  left.sort((a, b) => TASK_ORDER.indexOf(a.status) - TASK_ORDER.indexOf(b.status));
  return left.map((task) => {
    const { id, title, status, assignee, updatedAt, branch, stage } = task;
    return { id, title, status, assignee, updatedAt, branch, stage, waitingFor: waits(task) };
  });
}

async function liveAttempts({ store }: Workspace): Promise<RunOverview[]> {
  const [{ agentRuns }, { agents }, now] = await Promise.all([store.runs.read(), store.agents.read(), store.now()]);
  return agentRuns
    .filter((run) => run.taskId && isLiveRun(run, agents, now))
    .map(({ id, agentId, taskId, number, startedAt, doing }) => ({ id, agentId, taskId, number, startedAt, doing }));
}

async function latestRefusals({ store }: Workspace): Promise<SettledRefusal[]> {
  const entries = await store.audit.recent(ENTRIES_SEARCHED);
  const latest = entries.filter(({ outcome }) => outcome === 'refused').slice(-REFUSALS_KEPT);
  return latest.map((one) => settledBy<SettledRefusal>(one, entries)).reverse();
}

/** `known` holds the costly parts, for a caller that has read them lately, and whether a person will read it. */
export async function readOverview(
  workspace: Workspace,
  known: { refusals?: SettledRefusal[]; work?: WorkOverview; forPerson?: boolean } = {},
): Promise<Overview> {
  const { store } = workspace;
  const [agents, claims, taskState, halts, handoffs, refusals] = await Promise.all([
    listAgents(workspace),
    listClaims(workspace),
    store.tasks.read(),
    listHalts(workspace),
    readHandoffs(workspace),
    known.refusals ?? latestRefusals(workspace),
  ]);
  const tasks = unfinished(taskState);
  const describe = async (agent: AgentStatus): Promise<AgentOverview> => ({
    ...agent,
    taskId: tasks.find(({ assignee, status }) => assignee === agent.id && status !== 'open')?.id ?? null,
    unread: await store.mail.unreadCount(agent.id),
  });
  return {
    now: timestamp(await store.now()),
    needsYou: await listNeeds(workspace, known.forPerson),
    allowances: await listAllowances(workspace),
    agents: await Promise.all(agents.map(describe)),
    runs: await liveAttempts(workspace),
    claims: claims.sort((a, b) => Date.parse(a.expiresAt) - Date.parse(b.expiresAt)),
    tasks,
    finishedTasks: finishedCount(taskState),
    ...(known.work ?? (await readWork(workspace))),
    halts,
    handoffs: handoffs
      .filter(isWaiting)
      .map((one) => asItsTaskIs(one, taskState.tasks))
      .map(({ agentId, branch, title, createdAt }) => ({ agentId, branch, title, createdAt })),
    landing: await readLanding(workspace),
    refusals,
  };
}
