// Work that may outlast the call that started it. The same call, made again, joins it.
import type { Call } from './tool.js';

export interface Controls {
  signal: AbortSignal;
  onProgress(step: string): void;
}

interface Job<Result> {
  result: Promise<Result>;
  isDone: boolean;
  step: string;
  waiters: Set<Call>;
  stopIfAbandoned(): void;
}

/** Left of the call's time, to send the answer in. */
const SPARE_SHARE = 0.25;

export class LongWork<Result> {
  private readonly jobs = new Map<string, Job<Result>>();

  /** `isLate` says that the result was ready before this call came, and so may be out of date. */
  async join(
    call: Call,
    args: unknown,
    work: (controls: Controls) => Promise<Result>,
  ): Promise<{ result: Result; isLate: boolean } | { step: string }> {
    const { actor, workspace } = call;
    const key = JSON.stringify([
      workspace.repository.gitDir,
      actor.kind === 'agent' ? actor.agent.id : actor.kind,
      args,
    ]);
    const job = this.jobs.get(key) ?? this.start(call, work);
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
      call.signal.addEventListener('abort', stop);
    });
    job.waiters.delete(call);
    job.stopIfAbandoned();

    if (!job.isDone || call.signal.aborted) return { step: job.step };
    this.jobs.delete(key);
    return { result: await job.result, isLate };
  }

  private start({ ending }: Call, work: (controls: Controls) => Promise<Result>): Job<Result> {
    const stopper = new AbortController();
    const onProgress = (step: string): void => {
      job.step = step;
      for (const waiter of job.waiters) waiter.progress(step);
    };
    const job: Job<Result> = {
      isDone: false,
      step: 'starting',
      waiters: new Set(),
      // Once the client has left, nobody can come back for the result.
      stopIfAbandoned: () => ending?.aborted && job.waiters.size === 0 && stopper.abort(),
      result: Promise.resolve()
        .then(() => work({ signal: stopper.signal, onProgress }))
        .finally(() => {
          job.isDone = true;
          ending?.removeEventListener('abort', job.stopIfAbandoned);
        }),
    };
    ending?.addEventListener('abort', job.stopIfAbandoned);
    return job;
  }
}
