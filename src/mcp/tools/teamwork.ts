import { z } from 'zod';
import { getBriefing } from '../../app/status/briefing.js';
import { getContext, setContext } from '../../app/teamwork/context.js';
import { createTask, listTasks } from '../../app/teamwork/tasks.js';
import { updateTask } from '../../app/work/task-work.js';
import { clipped } from '../../core/answers/arguments.js';
import { CONTEXT_SECTIONS } from '../../core/teamwork/context.js';
import { TASK_STATUSES } from '../../core/teamwork/tasks.js';
import { offset, paged } from '../paging.js';
import { defineTool } from '../tool.js';

/** A list is for choosing from. The whole text comes when one item is asked for. */
const LISTED_CHARACTERS = 500;
const ITEMS_AT_ONCE = 100;

const TASK = '{id, title, description, status, assignee?, dependencies, branch?, createdBy, createdAt, updatedAt}';

const text = z.string().optional();
const dependencies = z.array(z.string()).optional();
const section = z.enum(CONTEXT_SECTIONS);

function shortened<Key extends string, Item extends Record<Key, string>>(items: Item[], key: Key): Item[] {
  return items.map((item) =>
    item[key].length > LISTED_CHARACTERS ? { ...item, [key]: clipped(item[key], LISTED_CHARACTERS), cut: true } : item,
  );
}

export const BRIEFING_TOOL = defineTool({
  name: 'get_briefing',
  description:
    'Call this first. Who you are, your domains and claims, your teammates and what they hold, unread mail and your tasks.',
  gives:
    '`{agent, claims, teammates, unread, tasks, worktrees, decisions, halts, counts}`. Each list is short, and `counts` has its full length',
  access: 'agent',
  effect: 'reads',
  input: {},
  run: (_args, { workspace }) => getBriefing(workspace),
});

export const TEAMWORK_TOOLS = [
  defineTool({
    name: 'create_task',
    description: 'Add a task for the team. Without an assignee, anyone may take it.',
    gives: `\`{task: ${TASK}}\``,
    access: 'agent',
    effect: 'writes',
    input: {
      title: z.string(),
      description: text,
      assignee: text,
      dependencies: dependencies.describe('Ids of tasks to finish first'),
    },
    run: (fields, { workspace }) => createTask(workspace, fields),
  }),
  defineTool({
    name: 'update_task',
    description:
      'Take, finish, reassign or edit a task. Only one agent can take a free task. Those concerned are told.',
    gives: '`{task}`',
    access: 'agent',
    effect: 'writes',
    names: { id: 'taskId' },
    input: {
      taskId: z.string(),
      take: z.boolean().optional().describe('Assign it to yourself and start it'),
      status: z.enum(TASK_STATUSES).optional(),
      assignee: text.describe('Empty frees it'),
      title: text,
      description: text,
      dependencies,
      note: text.describe('Sent with the news'),
    },
    run: ({ taskId, ...update }, { workspace }) => updateTask(workspace, taskId, update),
  }),
  defineTool({
    name: 'list_tasks',
    description: 'List tasks, by default the unfinished. With taskId, gives that one in full.',
    gives: '`{tasks, total, nextOffset?}`. Each task also has `waitsOn`, and `cut` if its description is cut short',
    access: 'agent',
    effect: 'reads',
    names: { id: 'taskId' },
    input: {
      taskId: text,
      status: z.enum([...TASK_STATUSES, 'all']).optional(),
      assignee: text.describe('Empty for free tasks'),
      offset,
    },
    async run({ taskId, status, assignee, offset }, { workspace }) {
      const outcome = await listTasks(workspace, { id: taskId, status, assignee });
      if (!outcome.ok) return outcome;
      const tasks = taskId
        ? outcome.tasks
        : shortened(
            outcome.tasks.map(({ history: _, ...task }) => task),
            'description',
          );
      return { ok: true, ...paged('tasks', tasks, offset, ITEMS_AT_ONCE) };
    },
  }),
  defineTool({
    name: 'get_context',
    description: "Read the team's shared notes. With key, gives that entry in full.",
    gives:
      '`{entries: [{section, key, value, author, version, updatedAt}], total, nextOffset?}`. An entry has `cut` if its value is cut short',
    access: 'agent',
    effect: 'reads',
    input: { section: section.optional(), key: text, offset },
    async run({ section, key, offset }, { workspace }) {
      const outcome = await getContext(workspace, { section, key });
      if (!outcome.ok) return outcome;
      const entries = key ? outcome.entries : shortened(outcome.entries, 'value');
      return { ok: true, ...paged('entries', entries, offset, ITEMS_AT_ONCE) };
    },
  }),
  defineTool({
    name: 'set_context',
    description: 'Write a shared note. A write based on an old version is refused and shows the current one.',
    gives: '`{entry}`. A `stale-version` refusal has `current`',
    access: 'agent',
    effect: 'removes',
    idempotent: true,
    input: {
      section,
      key: z.string(),
      value: z.string().describe('Empty removes the entry'),
      baseVersion: z.int().min(0).optional().describe('The version you read. Leave out for a new key'),
    },
    run: (write, { workspace }) => setContext(workspace, write),
  }),
];
