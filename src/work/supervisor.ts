// The loop of `work`: compares the stored tasks with the running processes, and acts on the difference.
import { basename } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { logIgnored } from '../base/debug.js';
import { asFailure, undecided } from '../base/failure.js';
import { MINUTE, timestamp } from '../base/text.js';
import { newRunId, openRun } from '../claims/runs.js';
import { hooksNotice } from '../gates/notices.js';
import { callPerson } from '../person/tick.js';
import type { AgentRun } from '../records/runs.js';
import type { Task } from '../records/tasks.js';
import { readTasks } from '../tasks/stored.js';
import { addAgent } from '../team/agents.js';
import { listTeam } from '../team/caller.js';
import { LEASE_MS } from '../team/liveness-rules.js';
import { forCall, type Workspace } from '../team/workspace.js';
import type { AttemptSettings } from './attempt.js';
import { readFacts } from './facts.js';
import { type IdleProcess, type Job, type JobNews, type JobProcess, prepareJob, startJob } from './jobs.js';
import { logFile, removeOldLogs } from './log.js';
import { newsOf } from './news-rules.js';
import { type Plan, type PlanFacts, plan, type Start } from './plan-rules.js';
import type { Problem } from './queue.js';

/** The loop also polls, since no watch reports that a limit has ended, an agent has fallen silent or a worktree has changed. */
const LOOK_EVERY_MS = 5000;
const IDLE_LOOK_EVERY_MS = 20_000;
/** Attempts that start together also end together, and then wait for the processor together. */
const START_GAP_MS = 900;
const LEAST_REST_MS = 50;
/** A store or a queue that fails for longer ends the work. The time is the process's own, without the machine's sleep. */
const PATIENCE_MS = 10 * MINUTE;
const PATIENCE_AFTER_INTERRUPT_MS = 10_000;
const MOST_FAILURES = 3;

export interface Settings extends AttemptSettings {
  agents: number;
  attempts: number;
  budget?: number;
  watch: boolean;
  allowRedBase: boolean;
  /** The agent that the queue lands as. */
  lander: string;
  /** When this `work` began. */
  since: string;
  signal?: AbortSignal;
  say(line: string): void;
  /** Puts a stop on the person's list. */
  onStop(problem: Problem): Promise<void>;
}

function haltProblem(halt: NonNullable<Plan['halt']>): Problem {
  if ('budget' in halt) return { kind: 'work-stopped', problem: `its budget of $${halt.budget} is spent` };
  const { program, cause, ending, log } = halt.run;
  if (ending === 'failed-to-start') return { kind: 'work-stopped', problem: `an agent ${cause}`, log };
  const help = ending === 'signed-out' ? `sign in to ${program}` : 'add credit';
  return { kind: 'work-stopped', problem: `\`${program}\` ${cause}`, help, log };
}

interface Queue {
  job?: JobProcess;
  isReady: boolean;
  seen?: string;
  /** Since it last came to rest: how many of its processes have ended, and when and why it began to fail. */
  deaths: number;
  failing?: { since: number; why: string };
  /** It is not started again. */
  isGivenUp?: boolean;
}

export class Supervision {
  /** The process that looks after each run, by the run's id. */
  private readonly jobs = new Map<string, JobProcess>();
  /** How many processes each run has had. */
  private readonly tries = new Map<string, { count: number; isOurs: boolean; failure?: string }>();
  /** The attempts that have ended since the work began. Their tasks may have been archived since. */
  private readonly ended = new Map<string, AgentRun>();
  private readonly queue: Queue = { isReady: false, deaths: 0 };
  private steppedAt = Date.now();
  private problem?: Problem;
  private isStopStored = false;
  private pausedUntil?: number;
  /** The process for the next attempt. */
  private spare?: IdleProcess;
  private nextStartAt = 0;
  /** When to look again, if no watch reports a change before. */
  private lookAt = 0;
  private known: Task[] = [];
  private woken = new AbortController();

  constructor(
    private readonly opened: Workspace,
    private readonly settings: Settings,
  ) {}

  private readonly wake = (): void => this.woken.abort();

  private takeNews(news: JobNews): void {
    const { queue } = this;
    if ('ready' in news) queue.isReady = true;
    if ('seen' in news) Object.assign(queue, { seen: news.seen, deaths: 0, failing: undefined });
    if ('stop' in news) this.giveUpQueue(news.stop);
    if ('failure' in news) {
      const { failure: why } = news;
      if (why !== queue.failing?.why) this.settings.say(`the queue tries again: ${why}`);
      const since = queue.failing?.since ?? performance.now();
      Object.assign(queue, { seen: undefined, failing: { since, why } });
      if (performance.now() - since > PATIENCE_MS) this.giveUpQueue();
    }
    this.wake();
  }

  private giveUpQueue(problem?: Problem): void {
    const why = this.queue.failing?.why ?? 'its process ended';
    this.problem ??= problem ?? { kind: 'work-stopped', problem: `the queue keeps failing: ${why}` };
    this.queue.isGivenUp = true;
  }

  private keepQueueGoing(): void {
    const { queue, settings } = this;
    if (queue.job || queue.isGivenUp) return;
    const { lander: agentId, allowRedBase } = settings;
    const job: Job = { kind: 'queue', settings: { agentId, allowRedBase, rehearse: !queue.isReady } };
    queue.job = startJob(this.opened.repository, job, (news) => this.takeNews(news));
    void queue.job.exited.then(() => {
      Object.assign(queue, { job: undefined, seen: undefined });
      if (++queue.deaths >= MOST_FAILURES) this.giveUpQueue();
      this.wake();
    });
  }

  private lookAfter(job: Extract<Job, { runId: string }>): void {
    const { runId } = job;
    const tries = this.tries.get(runId) ?? { count: 0, isOurs: job.kind === 'attempt' };
    this.tries.set(runId, tries);
    if (++tries.count > MOST_FAILURES)
      throw undecided(`a run could not be ended in good order: ${tries.failure ?? 'its process was killed'}`);
    const { repository } = this.opened;
    const spare = job.kind === 'attempt' && this.spare?.isAlive() ? this.spare : undefined;
    if (job.kind === 'attempt') this.spare = prepareJob(repository, job.kind);
    const started = (spare ?? prepareJob(repository, job.kind)).give(job, (news) => {
      if ('failure' in news) tries.failure = news.failure;
    });
    this.jobs.set(runId, started);
    void started.exited.then(() => {
      this.jobs.delete(runId);
      this.wake();
    });
  }

  private async begin(workspace: Workspace, { task, agentId, number }: Start, facts: PlanFacts): Promise<void> {
    const { repository } = workspace;
    const { command, taskMinutes, quietMinutes } = this.settings;
    if (!(await listTeam(workspace)).some(({ id }) => id === agentId))
      await addAgent(workspace, agentId, { isWorker: true });
    const known = new Set((await workspace.store.runs.read()).agentRuns.map(({ id }) => id));
    const id = newRunId();
    const run = { id, agentId, taskId: task.id, number, program: basename(command[0] ?? '') };
    await openRun(workspace, { ...run, log: logFile(repository, task.id, id) }, (others) => {
      const isNew = (other: AgentRun): boolean => !known.has(other.id) || Date.parse(other.startedAt) >= facts.now;
      if (others.some((other) => isNew(other) && (other.taskId === task.id || other.agentId === agentId)))
        throw undecided(`another run has just taken ${task.id} or \`${agentId}\``);
    });
    this.lookAfter({ kind: 'attempt', runId: id, settings: { command, taskMinutes, quietMinutes } });
    this.settings.say(`${task.id} (${task.title}): ${agentId} starts attempt ${number}`);
  }

  private follow(tasks: Task[]): void {
    for (const run of tasks.flatMap(({ attempts = [] }) => attempts))
      if (run.startedAt >= this.settings.since) this.ended.set(run.id, run);
  }

  /** One turn of the loop. Returns whether the work is over. */
  private async step(): Promise<boolean> {
    const { settings, queue } = this;
    // After the machine has slept, every lease has expired for a moment, and all work would look stranded.
    const hasSlept = Date.now() - this.steppedAt > LEASE_MS / 2;
    this.steppedAt = Date.now();
    // A run that ends while the store is read must not look as if it had lost its process.
    const lookedAfter = new Set(this.jobs.keys());
    const workspace = forCall(this.opened);
    // As after `uninstall`. No agent may go on unguarded.
    const unhooked = hooksNotice(workspace);
    if (unhooked) this.problem ??= { kind: 'work-stopped', problem: unhooked };
    const isInterrupted = settings.signal?.aborted === true || unhooked !== undefined;
    const read = await readFacts(workspace, { seen: queue.seen, agentId: settings.lander });
    this.follow(read.tasks);
    for (const line of newsOf(this.known, read.tasks)) settings.say(line);
    this.known = read.tasks;
    const isQueueAtRest = read.isQueueAtRest || queue.isGivenUp === true;
    const facts = { ...read, isQueueAtRest, ended: [...this.ended.values()], limits: settings };
    const { start, stop, halt, pausedUntil, isOver } = plan(facts);

    if (!isInterrupted) this.keepQueueGoing();
    for (const id of this.tries.keys()) if (!facts.own.some((run) => run.id === id)) this.tries.delete(id);
    for (const { id: runId } of facts.own.filter(({ id }) => !lookedAfter.has(id)))
      this.lookAfter({ kind: 'tidy', runId, isCrash: this.tries.get(runId)?.isOurs === true });
    for (const { id } of isInterrupted ? facts.own : stop) this.jobs.get(id)?.stop();
    if (halt) this.problem ??= haltProblem(halt);
    if (this.problem && !this.isStopStored) {
      await settings.onStop(this.problem);
      this.isStopStored = true;
    }
    const isLimit = ({ ending, retryAt = '' }: AgentRun): boolean =>
      ending !== 'failed-to-start' && Date.parse(retryAt) === pausedUntil;
    if (pausedUntil && pausedUntil !== this.pausedUntil && facts.ended.some(isLimit))
      settings.say(`waiting for the client's limit to end, until ${timestamp(pausedUntil)}`);
    this.pausedUntil = pausedUntil;
    const mayStart = queue.isReady && !this.problem && !isInterrupted;
    const [next] = mayStart ? start : [];
    if (next && Date.now() >= this.nextStartAt) {
      this.nextStartAt = Date.now() + START_GAP_MS;
      removeOldLogs(workspace.repository, facts.tasks);
      await this.begin(workspace, next, facts);
    }
    const usual = Date.now() + (isOver ? IDLE_LOOK_EVERY_MS : LOOK_EVERY_MS);
    this.lookAt = Math.min(usual, next ? this.nextStartAt : (pausedUntil ?? usual));
    if (!hasSlept) await callPerson(workspace);

    if (facts.own.length > 0) return false;
    return isInterrupted || (this.problem ? isQueueAtRest : isOver && !settings.watch);
  }

  async run(): Promise<void> {
    const { store } = this.opened;
    const { signal } = this.settings;
    this.known = (await store.tasks.read()).tasks;
    this.follow((await readTasks(store, 'all')).tasks);
    const watches = await Promise.all((['tasks', 'needs'] as const).map((topic) => store.watch(topic, this.wake)));
    const interrupt = (): void => {
      this.settings.say('stopping the agents, and saving their work');
      this.queue.job?.stop();
      this.wake();
    };
    signal?.addEventListener('abort', interrupt);
    try {
      for (let soundAt = performance.now(); ; ) {
        this.woken = new AbortController();
        try {
          if (await this.step()) return;
          soundAt = performance.now();
        } catch (error) {
          const isHopeless = [...this.tries.values()].some(({ count }) => count > MOST_FAILURES);
          // A terminal's Ctrl-C also ends the git call that is under way.
          const patience = signal?.aborted ? PATIENCE_AFTER_INTERRUPT_MS : PATIENCE_MS;
          if (isHopeless || performance.now() - soundAt > patience) throw error;
          this.lookAt = Date.now() + LOOK_EVERY_MS;
          this.settings.say(`trying again: ${asFailure(error).message}`);
        }
        await sleep(LEAST_REST_MS);
        const rest = Math.max(0, this.lookAt - Date.now());
        await sleep(rest, undefined, { signal: this.woken.signal }).catch(logIgnored);
      }
    } finally {
      signal?.removeEventListener('abort', interrupt);
      for (const stopWatching of watches) stopWatching();
      const left = [...this.jobs.values(), this.queue.job ?? [], this.spare ?? []].flat();
      for (const job of left) job.stop();
      await Promise.all(left.map(({ exited }) => exited));
    }
  }
}
