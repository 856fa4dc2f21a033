// The supervisor's own processes: one for each attempt, and one for the queue. doors/job.ts is their entry point.
import { once } from 'node:events';
import { logIgnored } from '../base/debug.js';
import { packageFile } from '../git/program.js';
import type { Repository } from '../git/repository.js';
import { spawn } from '../process/spawn.js';
import type { AttemptSettings } from './attempt.js';
import type { QueueNews, QueueSettings } from './queue.js';

export type Job =
  | { kind: 'attempt'; runId: string; settings: AttemptSettings }
  | { kind: 'tidy'; runId: string; isCrash: boolean }
  | { kind: 'queue'; settings: QueueSettings };

/** Any job may report the failure that ends it. */
export type JobNews = QueueNews;

export interface JobProcess {
  exited: Promise<unknown>;
  /** The job stops in good order. It does the same by itself if the supervisor is killed. */
  stop(): void;
}

/** A process that waits for its job. */
export interface IdleProcess extends JobProcess {
  isAlive(): boolean;
  give(job: Job, onNews: (news: JobNews) => void): JobProcess;
}

export function startJob(repository: Repository, job: Job, onNews: (news: JobNews) => void): JobProcess {
  return prepareJob(repository, job.kind).give(job, onNews);
}

/** The process loads its code at once, so one that is started ahead saves its job that time. */
export function prepareJob({ root, env }: Repository, kind: Job['kind']): IdleProcess {
  // In a session of its own, since a terminal's Ctrl-C would end a git call halfway.
  const child = spawn(process.execPath, [packageFile('dist', 'job.js'), kind], {
    cwd: root,
    env,
    detached: true,
    windowsHide: true,
    stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
  });
  child.on('error', logIgnored);
  const started: JobProcess = {
    exited: once(child, 'exit').catch(logIgnored),
    stop: () => child.connected && child.send('stop'),
  };
  return {
    ...started,
    isAlive: () => child.connected,
    give(job, onNews) {
      child.on('message', (news) => onNews(news as JobNews)).send(job);
      return started;
    },
  };
}
