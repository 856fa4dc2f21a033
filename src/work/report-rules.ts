// The report: where each task stands, and what the work has cost.
import { type CallerShell, remedy } from '../base/refusal.js';
import type { Need } from '../person/needs-rules.js';
import { needOfTask, queueStop, workCommand } from '../person/stranded-rules.js';
import type { Handoff } from '../records/handoffs.js';
import { isQueued, type Stage } from '../records/history.js';
import { type AgentRun, isSupervising, latestSupervisor, type Supervisor, totalOf } from '../records/runs.js';
import { isFinished, type Task, waitsOn } from '../records/tasks.js';
import { lastAttempt, lastStarted, setbackOf, usesAttempt } from '../tasks/attempt-rules.js';

export interface TaskReport {
  id: string;
  title: string;
  stage?: Stage;
  /** The commit of the base that landed it. */
  commit?: string;
  /** Why it has not landed, and the next step. */
  cause?: string;
  command?: string;
  attempts: number;
  /** Of its latest run. */
  log?: string;
  /** The branches that hold what its agent left unfinished. */
  savedOn?: string[];
  tokens?: number;
  dollars?: number;
}

/** The totals are of the runs that began at or after `since`. Tokens and dollars are absent where no client reported any. */
export interface Report {
  since?: string;
  tasks: TaskReport[];
  /** Why `work` stopped early. */
  stopped?: Pick<Need, 'text' | 'command'>;
  seconds: number;
  attempts: number;
  tokens?: number;
  dollars?: number;
}

export interface ReportFacts {
  tasks: Task[];
  /** The runs under way. */
  runs: AgentRun[];
  supervisors: Supervisor[];
  needs: Need[];
  handoffs: Handoff[];
  /** Why a task's handoff cannot land now, by the task's id. */
  waits: Map<string, string | undefined>;
  /** Whether only another clone can go on with the task. */
  isElsewhere?(task: Task): boolean;
  since?: string;
  now: number;
  shell: CallerShell;
}

type Standing = Pick<TaskReport, 'cause' | 'command'>;

function workStop({ needs, supervisors }: ReportFacts): Need | undefined {
  return needs.find(({ kind }) => kind === latestSupervisor(supervisors)?.stop?.kind);
}

function queuedStanding(
  { id, stage }: Task,
  { handoffs, waits, shell }: ReportFacts,
  [dependency]: string[],
): Standing {
  const { pullRequest, request, pushedTo } = handoffs.find(({ taskId }) => taskId === id) ?? {};
  const land = remedy(shell, 'land');
  const wait = waits.get(id);
  if (stage !== 'shipped')
    return {
      cause: wait ?? 'it waits to land',
      command: wait && dependency ? remedy(shell, `task show ${dependency}`) : land,
    };
  if (!pullRequest)
    return {
      cause: `it was pushed to ${pushedTo}, and waits for a person to merge it`,
      command: remedy(shell, `task show ${id}`),
    };
  return { cause: `it waits in ${pullRequest}${request?.wait ? `: ${request.wait.text}` : ''}`, command: land };
}

function standingOf(task: Task, facts: ReportFacts, waiting: string[], pausedUntil?: string): Standing {
  const { id, status, stage, assignee, note } = task;
  const { needs, runs, supervisors, now, shell } = facts;
  const show = (taskId: string): string => remedy(shell, `task show ${taskId}`);
  const fromNeed = ({ text, command }: Need): Standing => ({ cause: text, command });
  if (status === 'done' && stage === 'landed') return {};
  if (isFinished(task) && !isQueued(stage)) {
    const how = status === 'done' ? 'it was marked as done, with nothing landed' : 'it was cancelled';
    return { cause: note ? `${how}: ${note}` : how, command: show(id) };
  }
  const run = runs.find(({ taskId }) => taskId === id);
  if (run && !isQueued(stage)) return { cause: `\`${run.agentId}\` is at work on it`, command: show(id) };
  const need = needOfTask(task, needs) ?? (stage === 'handed-off' ? queueStop(needs) : undefined);
  if (facts.isElsewhere?.(task) && (!need || need.kind === 'stranded')) {
    const note = 'only if that clone is gone, or the task needs new attempts. Otherwise run `work` there';
    const cause = [setbackOf(task), 'its work is in another clone'].filter(Boolean).join('; ');
    return { cause, command: remedy(shell, `task update ${id} --status open`, { note }) };
  }
  if (need) return fromNeed(need);
  if (isQueued(stage)) return queuedStanding(task, facts, waiting);
  if (waiting[0]) return { cause: `it waits on ${waiting.join(', ')}`, command: show(waiting[0]) };
  const stop = workStop(facts);
  if (stop) return fromNeed(stop);
  if (status === 'in_progress' && !lastAttempt(task)) return { cause: `\`${assignee}\` has it`, command: show(id) };
  const isSupervised = supervisors.some((one) => isSupervising(one, now));
  const why = setbackOf(task) ?? (assignee ? `it waits for \`${assignee}\`` : 'no agent has started it');
  const other = runs.find(({ agentId }) => agentId === assignee)?.taskId;
  const delay = other ? `\`${assignee}\` is on ${other} first` : pausedUntil && `no agent starts until ${pausedUntil}`;
  const cause = isSupervised && delay ? `${why}; ${delay}` : why;
  return { cause, command: isSupervised ? show(id) : workCommand(supervisors, shell) };
}

/** When the task was finished. */
function finishedAt({ history, updatedAt }: Task): string {
  return history.findLast(({ event }) => ['landed', 'cancelled', 'closed'].includes(event))?.at ?? updatedAt;
}

/** With no `since`, no `work` has run, and every task is listed. */
export function reportOf(facts: ReportFacts): Report {
  const { tasks, runs, supervisors, since = '', now } = facts;
  const waiting = waitsOn({ tasks });
  const made = tasks.flatMap(({ attempts = [] }) => attempts).filter(({ startedAt }) => startedAt >= since);
  const pausedUntil = made
    .flatMap(({ retryAt }) => (retryAt && Date.parse(retryAt) > now ? retryAt : []))
    .sort()
    .at(-1);
  const lines = tasks
    .filter((task) => !task.isShipTask && (!isFinished(task) || finishedAt(task) >= since))
    .map((task): TaskReport => {
      const { id, title, stage, landedCommit: commit, attempts = [] } = task;
      const run = runs.find(({ taskId }) => taskId === id);
      return {
        ...{ id, title, stage, commit },
        ...standingOf(task, facts, waiting(task), pausedUntil),
        attempts: attempts.filter(usesAttempt).length + (run ? 1 : 0),
        log: (run ?? lastAttempt(task))?.log,
        savedOn: lastStarted(task)?.savedOn,
        tokens: totalOf(attempts, 'tokens'),
        dollars: totalOf(attempts, 'dollars'),
      };
    });
  const last = latestSupervisor(supervisors);
  const began = [last?.startedAt ?? [], made.map(({ startedAt }) => startedAt)].flat().map(Date.parse);
  const end = last && !isSupervising(last, now) ? Math.min(now, Date.parse(last.endedAt ?? last.until)) : now;
  const stop = workStop(facts);
  return {
    since: facts.since,
    tasks: lines,
    stopped: stop && { text: stop.text, command: stop.command },
    seconds: Math.round((end - began.reduce((first, one) => Math.min(first, one), end)) / 1000),
    attempts: made.filter(usesAttempt).length + runs.filter(({ taskId }) => taskId).length,
    tokens: totalOf(made, 'tokens'),
    dollars: totalOf(made, 'dollars'),
  };
}

/** Takes a time such as `2030-01-02 18:00`, or a span before now such as `12h`. Gives nothing for anything else. */
export function parseSince(typed: string, now: number): number | undefined {
  const [, amount, unit = ''] =
    /^(\d+(?:\.\d+)?) ?(m|min|minutes?|h|hours?|d|days?)(?: ago)?$/.exec(typed.trim()) ?? [];
  if (amount) return now - Number(amount) * ({ m: 60, h: 3600, d: 86_400 }[unit[0] as 'm'] * 1000);
  const [date, time] = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:.+))?$/.exec(typed.trim())?.slice(1) ?? [];
  // With no zone, a time is local. A date alone would be read as UTC.
  const parsed = date ? Date.parse(`${date}T${time ?? '00:00'}`) : Number.NaN;
  return Number.isNaN(parsed) ? undefined : parsed;
}
