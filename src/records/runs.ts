// The stored runs of agents, and the `work` that supervises some of them.
import { count, flag, listOf, number, oneOf, optional, type RecordOf, record, text, texts, time } from './shape.js';

const ENDINGS = [
  'handed-off',
  'asked',
  'no-handoff',
  'crashed',
  'stuck',
  'timed-out',
  'failed-to-start',
  'interrupted',
  'context-full',
  'unknown-session',
  'usage-limit',
  'overloaded',
  'signed-out',
  'no-credit',
] as const;
export type Ending = (typeof ENDINGS)[number];

/** One start of an agent's program, by `run` or by `work`. One that has a task moves to that task when it ends. */
export interface AgentRun extends RecordOf<typeof AGENT_RUN> {}
export const AGENT_RUN = {
  id: text,
  agentId: text,
  /** Our process that looks after it, on the machine that has its folder. */
  pid: count,
  startedAt: time,
  /** The name of its worktree's git dir. */
  worktree: optional(text),
  /** The sequence numbers of the claims made under it. */
  claims: optional(listOf(count)),

  taskId: optional(text),
  /** Which attempt it is, from 1. An ending that uses no attempt leaves its number to the next run. */
  number: optional(count),
  /** The program's name, and its id for the conversation. */
  program: optional(text),
  session: optional(text),
  /** An absolute path, on the same machine. */
  log: optional(text),
  /** A few words on what the agent is doing, until it ends. */
  doing: optional(text),

  endedAt: optional(time),
  exitCode: optional(count),
  ending: optional(oneOf(ENDINGS)),
  /** Follows "the agent" in a sentence. */
  cause: optional(text),
  tokens: optional(number),
  dollars: optional(number),
  /** After a limit, or a start that failed: when runs may start again. */
  retryAt: optional(time),
  /** The threads in which it asked the person. */
  asked: optional(texts),
  /** The branches that hold what it left uncommitted, or left off its task's branch. */
  savedOn: optional(texts),
  /** What it left could not be committed, and is still in its worktree. */
  isUnsaved: optional(flag),
};

/** Why `work` starts no more agents, though tasks are left. */
export interface WorkStop extends RecordOf<typeof WORK_STOP> {}
const WORK_STOP = {
  kind: oneOf(['red-base', 'work-stopped']),
  problem: text,
  help: optional(text),
  log: optional(text),
  at: time,
};

/** A clone's latest `work`. The process keeps renewing `until`, so a killed one expires. */
export interface Supervisor extends RecordOf<typeof SUPERVISOR> {}
export const SUPERVISOR = {
  /** The same for every `work` in one clone. */
  id: text,
  /** The command that starts it again, without our program's name. */
  command: text,
  /** How many attempts it gives a task. */
  attempts: count,
  /** A `work` that follows a killed one goes on with that one's time and budget. */
  startedAt: time,
  until: time,
  endedAt: optional(time),
  stop: optional(record(WORK_STOP)),
};

export function isSupervising({ until, endedAt }: Supervisor, now: number): boolean {
  return !endedAt && Date.parse(until) > now;
}

export function latestSupervisor(supervisors: Supervisor[]): Supervisor | undefined {
  return supervisors.toSorted((a, b) => Date.parse(a.startedAt) - Date.parse(b.startedAt)).at(-1);
}

/** Absent if no run reported it. */
export function totalOf(runs: AgentRun[], field: 'tokens' | 'dollars'): number | undefined {
  const known = runs.flatMap((run) => run[field] ?? []);
  return known.length > 0 ? known.reduce((sum, one) => sum + one) : undefined;
}
