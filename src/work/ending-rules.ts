// What an attempt came to. A handoff finishes it, and an exit code never does.
import { clipped, counted, duration, MINUTE, timestamp } from '../base/text.js';
import type { ClientEnding, ClientFailure } from '../policy/clients/driver.js';
import type { AgentRun, Ending } from '../records/runs.js';
import type { Task } from '../records/tasks.js';
import { usesAttempt } from '../tasks/attempt-rules.js';

const FIRST_BACKOFF_MS = 5000;
const LONGEST_BACKOFF_MS = 15 * MINUTE;
const LONGEST_QUOTE = 300;

const FAILURES: Record<ClientFailure['kind'], string> = {
  'signed-out': 'is signed out',
  'no-credit': 'is out of credit',
  'usage-limit': 'met a usage limit',
  overloaded: 'found its model overloaded',
  'context-full': 'filled its context',
  'unknown-session': 'could not resume its conversation',
};

/** Why we ended the program. `after` is the limit that it passed, in milliseconds. */
export interface Stopping {
  why: 'stuck' | 'looping' | 'timed-out' | 'interrupted' | 'lingering';
  after?: number;
}

export interface Exit extends ClientEnding {
  exitCode?: number;
  signal?: string;
  stopped?: Stopping;
}

interface EndingFacts {
  run: AgentRun;
  task: Task;
  exit: Exit;
  /** The threads in which the agent asked the person during the run. */
  asked: string[];
  wasResumed: boolean;
  /** The agent is no longer in the team. */
  isRemoved: boolean;
  now: number;
}

export type Verdict = Pick<AgentRun, 'cause' | 'retryAt' | 'asked'> & { ending: Ending };

export const INTERRUPTED: Verdict = { ending: 'interrupted', cause: 'was interrupted' };

/** Whether the run made a handoff, and did not take it back. */
export function hasHandedOff({ history, stage }: Task, { startedAt }: AgentRun): boolean {
  return stage !== 'working' && history.some(({ event, at }) => event === 'handed-off' && at >= startedAt);
}

function quote(words: string | undefined): string {
  const line = words?.trim().replace(/\s+/g, ' ');
  return line ? `: ${clipped(line, LONGEST_QUOTE)}` : '';
}

/** Doubles with each limit in a row. A reset time that has passed must not make a loop. */
function retryTime({ attempts = [] }: Task, resetsAt: number | undefined, now: number): string {
  const inARow = attempts.length - 1 - attempts.findLastIndex(({ retryAt }) => !retryAt);
  const backoff = Math.min(LONGEST_BACKOFF_MS, FIRST_BACKOFF_MS * 2 ** inARow);
  return timestamp(resetsAt && resetsAt > now ? resetsAt : now + backoff);
}

/** A limit that the person gave is not rounded to minutes. */
function limitText(milliseconds: number): string {
  return milliseconds % MINUTE === 0 ? duration(milliseconds) : counted(Math.round(milliseconds / 1000), 'second');
}

export function failedStart(why: string, now: number): Verdict {
  return {
    ending: 'failed-to-start',
    cause: `could not be started: ${why}`,
    retryAt: timestamp(now + FIRST_BACKOFF_MS),
  };
}

export function verdictOn({ run, task, exit, asked, wasResumed, isRemoved, now }: EndingFacts): Verdict {
  const { exitCode, signal, stopped, failure, lastWords } = exit;
  if (hasHandedOff(task, run)) return { ending: 'handed-off' };
  // An agent can free its own task. If that cost nothing, it could do so for ever.
  if (!task.assignee && !isRemoved) return { ending: 'no-handoff', cause: 'no longer had the task, which was freed' };
  if (stopped?.why === 'lingering') return { ending: 'no-handoff', cause: 'was stopped, since its task was finished' };
  if (stopped?.why === 'interrupted') return INTERRUPTED;
  if (failure && (wasResumed || failure.kind !== 'unknown-session')) {
    const { kind, text, resetsAt } = failure;
    const waits = kind === 'usage-limit' || kind === 'overloaded';
    return {
      ending: kind,
      cause: FAILURES[kind] + quote(text),
      ...(waits && { retryAt: retryTime(task, resetsAt, now) }),
    };
  }
  if (asked.length > 0) return { ending: 'asked', cause: 'asked the person', asked };
  const limit = limitText(stopped?.after ?? 0);
  if (stopped?.why === 'stuck') return { ending: 'stuck', cause: `was stuck, with no progress for ${limit}` };
  if (stopped?.why === 'looping')
    return { ending: 'stuck', cause: `was stuck, repeating a refused call with no progress for ${limit}` };
  if (stopped?.why === 'timed-out') return { ending: 'timed-out', cause: `ran out of time after ${limit}` };
  if (exitCode === 0) return { ending: 'no-handoff', cause: `ended with no handoff${quote(lastWords)}` };
  const how = signal ? `was ended by ${signal}` : `exited with code ${exitCode}`;
  return { ending: 'crashed', cause: `${how}, with no handoff${quote(lastWords)}` };
}

/** An open task counts its attempts afresh. So a run that failed leaves none open, whatever its agent has set. */
export function withAttempt(task: Task, run: AgentRun & { endedAt: string }): Task {
  const { attempts = [], status } = task;
  if (attempts.some(({ id }) => id === run.id)) return task;
  const hasFailed = run.ending === 'failed-to-start' || (usesAttempt(run) && run.ending !== 'handed-off');
  return {
    ...task,
    status: status === 'open' && hasFailed ? 'in_progress' : status,
    attempts: [...attempts, run],
    updatedAt: run.endedAt,
  };
}
