// The door for the processes that `work` starts. Each gets its job as the first message from the supervisor.
import { once } from 'node:events';
import { logIgnored } from '../base/debug.js';
import { asFailure } from '../base/failure.js';
import { callContext, type Workspace, within } from '../team/workspace.js';
import type { Job, JobNews } from '../work/jobs.js';

const controller = new AbortController();
const stop = (): void => controller.abort();
// The channel closes when the supervisor ends, even by `kill -9`.
for (const event of ['disconnect', 'SIGINT', 'SIGTERM', 'SIGHUP']) process.on(event, stop);
process.on('message', (message) => message === 'stop' && stop());

let sent: Promise<unknown> = Promise.resolve();
function send(news: JobNews): void {
  sent = new Promise((resolve) => (process.connected ? process.send?.(news, resolve) : resolve(undefined)));
}

async function perform(workspace: Workspace, job: Job): Promise<void> {
  const { signal } = controller;
  if (job.kind === 'queue') return (await import('../work/queue.js')).runQueue(workspace, job.settings, send, signal);
  const { makeAttempt, tidyAttempt } = await import('../work/attempt.js');
  return job.kind === 'attempt'
    ? makeAttempt(workspace, job.runId, job.settings, signal)
    : tidyAttempt(workspace, job.runId, job.isCrash);
}

if (process.argv[2] === 'attempt') import('../work/attempt.js').catch(logIgnored);

try {
  const [job] = (await once(process, 'message', { signal: controller.signal })) as [Job];
  const context = callContext({ cwd: process.cwd(), env: process.env, door: 'cli' });
  await within(context, (workspace) => perform(workspace, job));
} catch (error) {
  logIgnored(error);
  send({ failure: asFailure(error).message });
}
await sent;
process.exit();
