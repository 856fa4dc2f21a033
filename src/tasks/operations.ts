import { CONTEXT_SECTIONS, TASK_STATUSES } from '../records/tasks.js';
import { operation } from '../team/operation.js';
import * as context from './context.js';
import * as tasks from './tasks.js';

export const createTask = operation('create a task', 'by-rule', {
  input: (z) => ({
    title: z.string(),
    description: z.text,
    assignee: z.text,
    dependencies: z.texts,
    paths: z.paths().optional(),
  }),
  run: (workspace, fields) =>
    tasks.asEditor(workspace, 'create a task', fields, (actor) => tasks.createTask(workspace, actor, fields)),
});

export const importTasks = operation('task import', 'admin', {
  input: (z) => ({ file: z.string() }),
  run: async (workspace, { file }) => (await import('./import.js')).importBacklog(workspace, file),
});

export const listTasks = operation('list tasks', 'member', {
  input: (z) => ({ id: z.text, status: z.enum([...TASK_STATUSES, 'all']).optional(), assignee: z.text }),
  onlyReads: true,
  run: (workspace, filter) => tasks.listTasks(workspace, filter),
});

export const getContext = operation('read the context', 'member', {
  input: (z) => ({ section: z.enum(CONTEXT_SECTIONS).optional(), key: z.text }),
  onlyReads: true,
  run: (workspace, filter) => context.getContext(workspace, filter),
});

export const setContext = operation('set the context', 'member', {
  input: (z) => ({
    section: z.enum(CONTEXT_SECTIONS),
    key: z.string(),
    value: z.string(),
    baseVersion: z.int().min(0).optional(),
  }),
  run: (workspace, write, _, actor) => context.setContext(workspace, actor, write),
});
