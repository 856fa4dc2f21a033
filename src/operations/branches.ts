import { operation } from './operation.js';

export const start = operation('start a task', 'agent', {
  input: (z) => ({ task: z.string(), on: z.text }),
  run: async (workspace, { task, on }, controls) =>
    (await import('../app/work/start.js')).startTask(workspace, task, { on, ...controls }),
});

export const sync = operation('sync', 'by-rule', {
  input: (z) => ({ on: z.text, squash: z.flag }),
  run: async (workspace, options, controls) =>
    (await import('../app/work/sync.js')).syncBranch(workspace, { ...options, ...controls }),
});

export const conflicts = operation('conflicts', 'anyone', {
  input: (z) => ({ diff: z.flag }),
  run: async (workspace, options) => (await import('../app/work/forecast.js')).findConflicts(workspace, options),
});
