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

export function startJob({ root, env }: Repository, job: Job, onNews: (news: JobNews) => void): JobProcess {
  // In a session of its own, since a terminal's Ctrl-C would end a git call halfway.
  const child = spawn(process.execPath, [packageFile('dist', 'job.js'), job.kind], {
    cwd: root,
    env,
    detached: true,
    windowsHide: true,
    stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
  });
  child.on('error', logIgnored).on('message', (news) => onNews(news as JobNews));
  child.send(job);
  return {
    exited: once(child, 'exit').catch(logIgnored),
    stop: () => child.connected && child.send('stop'),
  };
}
