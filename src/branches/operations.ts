import { TASK_STATUSES } from '../records/tasks.js';
import { asEditor } from '../tasks/tasks.js';
import { operation } from '../team/operation.js';
import * as taskWork from './task-work.js';

export const start = operation('start a task', 'agent', {
  input: (z) => ({ task: z.string(), on: z.text }),
  run: async (workspace, { task, on }, controls, actor) =>
    (await import('./start.js')).startTask(workspace, actor, task, { on, ...controls }),
});

export const sync = operation('sync', 'by-rule', {
  input: (z) => ({ on: z.text, squash: z.flag }),
  run: async (workspace, options, controls) =>
    (await import('./sync.js')).syncBranch(workspace, { ...options, ...controls }),
});

export const conflicts = operation('conflicts', 'anyone', {
  input: (z) => ({ diff: z.flag }),
  run: async (workspace, options) => (await import('./forecast.js')).findConflicts(workspace, options),
});

/** Not among the tasks' operations, since finishing a task depends on its branch. */
export const updateTask = operation('update a task', 'by-rule', {
  input: (z) => ({
    id: z.string(),
    take: z.flag,
    status: z.enum(TASK_STATUSES).optional(),
    assignee: z.text,
    title: z.text,
    description: z.text,
    dependencies: z.texts,
    paths: z.paths().optional(),
    note: z.text,
  }),
  run: (workspace, { id, ...change }) =>
    asEditor(workspace, 'update a task', change, (actor) => taskWork.updateTask(workspace, actor, id, change)),
});

export const diffTask = operation('task diff', 'anyone', {
  input: (z) => ({ id: z.string(), stat: z.flag }),
  run: async (workspace, { id, stat }) => (await import('./task-diff.js')).diffOfTask(workspace, id, { stat }),
});
