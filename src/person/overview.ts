// The team at a glance, for `status` and the board. Anyone may see it, so it holds no message text,
// but for the start of each request when the person in charge reads it.

import type { Failure } from '../base/failure.js';
import { asFailure } from '../base/failure.js';
import { timestamp } from '../base/text.js';
import type { WorkOverview } from '../branches/forecast.js';
import { readWork } from '../branches/forecast.js';
import { listAllowances, listClaims } from '../claims/claims.js';
import type { LandingOverview } from '../delivery/overview.js';
import { readLanding } from '../delivery/overview.js';
import { finishedCount } from '../records/archive.js';
import type { Allowance, Claim } from '../records/claims.js';
import type { Handoff } from '../records/handoffs.js';
import { isWaiting } from '../records/handoffs.js';
import type { Stage } from '../records/history.js';
import type { Task, TaskState } from '../records/tasks.js';
import { isFinished, waitsOn } from '../records/tasks.js';
import type { AuditEntry } from '../records/team.js';
import type { Halt } from '../review/gates.js';
import { listHalts } from '../review/gates.js';
import type { StopWatching, Topic } from '../store/store.js';
import { readHandoffs } from '../tasks/handoffs.js';
import type { AgentStatus } from '../team/agents.js';
import { listAgents } from '../team/agents.js';
import type { Workspace } from '../team/workspace.js';
import { forCall } from '../team/workspace.js';
import { listNeeds } from './needs.js';
import type { Need } from './needs-rules.js';
import { tick } from './tick.js';

export interface AgentOverview extends AgentStatus {
  /** The id of the task that it has in progress, or else is blocked on. */
  taskId: string | null;
  unread: number;
}

export interface TaskOverview extends Pick<Task, 'id' | 'title' | 'status' | 'assignee' | 'updatedAt' | 'branch'> {
  stage?: Stage;
  /** Those of its dependencies that are not finished. */
  waitingFor: string[];
}

export interface Overview extends WorkOverview {
  now: string;
  /** All that waits for a person, oldest first. */
  needsYou: Need[];
  /** The protected paths that agents may change for now. */
  allowances: Allowance[];
  agents: AgentOverview[];
  /** The first to end comes first. */
  claims: Claim[];
  /** The unfinished ones, those under way first. */
  tasks: TaskOverview[];
  finishedTasks: number;
  halts: Halt[];
  handoffs: Pick<Handoff, 'agentId' | 'branch' | 'title' | 'createdAt'>[];
  landing: LandingOverview;
  /** Newest first. */
  refusals: AuditEntry[];
}

const TASK_ORDER: Task['status'][] = ['in_progress', 'blocked', 'open'];
const REFUSALS_KEPT = 50;
/** A team that is seldom refused would otherwise have its whole log read at each change. */
const ENTRIES_SEARCHED = 5000;

function unfinished(state: TaskState): TaskOverview[] {
  const waits = waitsOn(state);
  const left = state.tasks.filter((task) => !isFinished(task));
  left.sort((a, b) => TASK_ORDER.indexOf(a.status) - TASK_ORDER.indexOf(b.status));
  return left.map((task) => {
    const { id, title, status, assignee, updatedAt, branch } = task;
    return {
      id,
      title,
      status,
      assignee,
      updatedAt,
      branch,
      stage: task.stage,
      waitingFor: waits(task),
    };
  });
}

async function latestRefusals({ store }: Workspace): Promise<AuditEntry[]> {
  const refusals = (await store.audit.recent(ENTRIES_SEARCHED)).filter(({ outcome }) => outcome === 'refused');
  return refusals.slice(-REFUSALS_KEPT).reverse();
}

/** `known` holds the costly parts, for a caller that has read them lately, and whether a person will read it. */
export async function readOverview(
  workspace: Workspace,
  known: { refusals?: AuditEntry[]; work?: WorkOverview; forPerson?: boolean } = {},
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
    claims: claims.sort((a, b) => Date.parse(a.expiresAt) - Date.parse(b.expiresAt)),
    tasks,
    finishedTasks: finishedCount(taskState),
    ...(known.work ?? (await readWork(workspace))),
    halts,
    handoffs: handoffs
      .filter(isWaiting)
      .map(({ agentId, branch, title, createdAt }) => ({ agentId, branch, title, createdAt })),
    landing: await readLanding(workspace),
    refusals,
  };
}

const TOPICS: Topic[] = ['agents', 'claims', 'tasks', 'mail', 'reviews', 'landing', 'needs', 'allowances', 'audit'];
/** Heartbeats, expiry and a new policy announce themselves to nobody. */
const LOOK_EVERY_MS = 2000;
const LEAST_REST_MS = 100;
/** A slow look earns a longer rest, so that a busy team's board does not starve its tool calls. */
const REST_FACTOR = 4;
/** Reading the worktrees runs git in each, and gets at most this share of the time: one part in so many. */
const SURVEY_REST_FACTOR = 20;

export interface Follower {
  /** Only an admin will see the overview, whoever started this process. */
  forPerson?: boolean;
  /** `changed` holds the topics that may have changed since the last look that succeeded. */
  look(overview: Overview, workspace: Workspace, changed: ReadonlySet<Topic>): Promise<void> | void;
  /** The looks go on, so the next one that succeeds says that it is over. */
  failed(failure: Failure): void;
}

/** Reads the overview at once, soon after each change, and every few seconds; never twice at a time. Ends with `signal`. */
export async function follow(workspace: Workspace, follower: Follower, signal: AbortSignal): Promise<void> {
  const watches = new Map<Topic, StopWatching>();
  let changed = new Set(TOPICS);
  let overview: Overview | undefined;
  let work: WorkOverview | undefined;
  let nextSurvey = 0;
  let wake = (): void => {};
  const rest = (milliseconds: number, lightly: boolean): Promise<void> =>
    new Promise((resolve) => {
      const end = (): void => {
        clearTimeout(timer);
        signal.removeEventListener('abort', end);
        resolve();
      };
      const timer = setTimeout(end, signal.aborted ? 0 : milliseconds);
      signal.addEventListener('abort', end);
      if (lightly) wake = end;
    });
  const watch = (topic: Topic): Promise<StopWatching> =>
    workspace.store.watch(topic, () => {
      changed.add(topic);
      wake();
    });

  while (!signal.aborted) {
    const started = performance.now();
    try {
      for (const topic of TOPICS) if (!watches.has(topic)) watches.set(topic, await watch(topic));
      const seen = changed;
      changed = new Set();
      const current = forCall(workspace);
      await tick(current, { thorough: true });
      if (started >= nextSurvey) {
        work = await readWork(current);
        nextSurvey = started + (performance.now() - started) * SURVEY_REST_FACTOR;
      }
      const refusals = seen.has('audit') ? undefined : overview?.refusals;
      overview = await readOverview(current, { work, refusals, forPerson: follower.forPerson });
      await follower.look(overview, current, seen);
      const earned = Math.min(LOOK_EVERY_MS, (performance.now() - started) * REST_FACTOR);
      await rest(Math.max(LEAST_REST_MS, earned), false);
      if (changed.size === 0) await rest(LOOK_EVERY_MS, true);
    } catch (error) {
      if (!signal.aborted) follower.failed(asFailure(error));
      changed = new Set(TOPICS);
      await rest(LOOK_EVERY_MS, false);
    }
  }
  for (const stop of watches.values()) stop();
}
