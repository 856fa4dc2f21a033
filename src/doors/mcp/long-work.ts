// Work that may take longer than a call. A wait is cut to fit, and other work goes on for the next call to join.

import type { Operation, ResultOf } from '../../team/operation.js';
import type { Workspace } from '../../team/workspace.js';
import { type CallOptions, perform } from '../perform.js';
import type { McpCall } from './tool.js';

/** Clients give up on a call after a minute. */
const LONGEST_DEFAULT_WAIT_SECONDS = 50;
/** The share of the call's time that is kept for sending the answer. */
const SPARE_SHARE = 0.25;

interface LongCall<Result> {
  result: Promise<Result>;
  isDone: boolean;
  step: string;
  waiters: Set<McpCall>;
  stopIfAbandoned(): void;
}

export function secondsToWait({ deadline }: McpCall, asked = LONGEST_DEFAULT_WAIT_SECONDS): number {
  const left = Math.max(0, deadline - Date.now()) / 1000;
  return Math.min(asked, left - Math.min(2, left * 0.3));
}

/** A wait also ends when the client has sent its last request. */
export function whileConnected({ options, ending }: McpCall): CallOptions {
  return ending ? { ...options, signal: AbortSignal.any([options.signal, ending]) } : options;
}

export function running(tool: string, step: string): object {
  return { state: 'running', step, next: `not finished: call ${tool} again with the same arguments` };
}

export class LongWork<Op extends Operation<Workspace>> {
  private readonly jobs = new Map<string, LongCall<ResultOf<Op>>>();

  constructor(private readonly operation: Op) {}

  /** `isLate` says that the result was ready before this call came, and so may be out of date. */
  async join(call: McpCall, args: object): Promise<{ result: ResultOf<Op>; isLate: boolean } | { step: string }> {
    const { actor, workspace } = call;
    const key = JSON.stringify([
      workspace.repository.gitDir,
      actor.kind === 'agent' ? actor.agent.id : actor.kind,
      args,
    ]);
    const job = this.jobs.get(key) ?? this.start(call, args);
    this.jobs.set(key, job);
    const isLate = job.isDone;

    job.waiters.add(call);
    await new Promise<void>((resolve) => {
      const timer = setTimeout(resolve, (call.deadline - Date.now()) * (1 - SPARE_SHARE));
      const stop = (): void => {
        clearTimeout(timer);
        resolve();
      };
      job.result.then(stop, stop);
      call.options.signal.addEventListener('abort', stop);
    });
    job.waiters.delete(call);
    job.stopIfAbandoned();

    if (!job.isDone || call.options.signal.aborted) return { step: job.step };
    this.jobs.delete(key);
    return { result: await job.result, isLate };
  }

  private start({ workspace, ending }: McpCall, args: object): LongCall<ResultOf<Op>> {
    const stopper = new AbortController();
    const onProgress = (step: string): void => {
      job.step = step;
      for (const waiter of job.waiters) waiter.options.onProgress(step);
    };
    const job: LongCall<ResultOf<Op>> = {
      isDone: false,
      step: 'starting',
      waiters: new Set(),
      // Once the client has left, nobody can come back for the result.
      stopIfAbandoned: () => ending?.aborted && job.waiters.size === 0 && stopper.abort(),
      result: perform(this.operation, workspace, args, { signal: stopper.signal, onProgress }).finally(() => {
        job.isDone = true;
        ending?.removeEventListener('abort', job.stopIfAbandoned);
      }),
    };
    ending?.addEventListener('abort', job.stopIfAbandoned);
    return job;
  }
}
