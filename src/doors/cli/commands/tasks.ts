import type { Command } from 'commander';
import { usage } from '../../../base/failure.js';
import type { Outcome } from '../../../base/refusal.js';
import { quoted, safe } from '../../../base/text.js';
import { updateTask } from '../../../branches/operations.js';
import { CONTEXT_SECTIONS, type ContextSection, TASK_STATUSES, type TaskStatus } from '../../../records/tasks.js';
import { createTask, getContext, importTasks, listTasks, setContext } from '../../../tasks/operations.js';
import type { TaskResult } from '../../../tasks/stored.js';
import { splitPaths } from '../../../tasks/task-rules.js';
import { contextTable, entryText, importText, taskTable, taskText } from '../../../tasks/wording.js';
import { answer, defineCommand, defineGroup, type OptionSpec, type Reply, refused, textArgument } from '../command.js';

interface Fields {
  description?: string;
}

function ids(value: string, previous: string[] = []): string[] {
  return [...previous, ...value.split(/[\s,]+/).filter(Boolean)];
}

function paths(value: string, previous: string[] = []): string[] {
  return [...previous, ...splitPaths(value)];
}

const FIELDS: OptionSpec[] = [
  ['--description <text>', 'what is to be done; - reads stdin'],
  ['--assignee <id>', "an agent; '' frees the task"],
  ['--depends-on <tasks>', 'tasks to finish first, such as T1,T2', ids],
  [
    '--paths <paths>',
    "admin: its holder's domain meanwhile, from the root, such as src/api,test/api; '' for none",
    paths,
  ],
];
const NOTE: OptionSpec[] = [['--note <text>', 'sent to those concerned, with the news']];

async function withText({ description }: Fields): Promise<Fields> {
  return { description: description && (await textArgument(description)) };
}

function changed(outcome: Outcome<TaskResult>, action: string): Reply {
  return answer(outcome, action, ({ task: { id, title, status, assignee } }) =>
    safe(`${id} (${title}) is ${status}, and ${assignee ? `assigned to ${assignee}` : 'free'}.`),
  );
}

export function addTaskCommands(program: Command): void {
  const about = { name: 'task', summary: "list, create, take and finish the team's tasks", example: 'task take T1' };
  const task = defineGroup<{ status?: TaskStatus; all?: boolean }>(program, about, {
    usage: 'list',
    summary: 'list tasks, by default the unfinished',
    example: 'task list --assignee backend',
    options: [
      ['--status <status>', TASK_STATUSES.join(', ')],
      ['--all', 'finished ones too'],
      ['--assignee <id>', "only this agent's; '' for the free ones"],
    ],
    async run({ options: { status, all }, perform }) {
      const outcome = await perform(listTasks, { status: status ?? (all ? 'all' : undefined) });
      return answer(outcome, 'list tasks', ({ tasks }) => (tasks.length > 0 ? taskTable(tasks) : 'No tasks.'));
    },
  });

  defineCommand(task, {
    usage: 'show <task>',
    summary: 'show one task in full',
    example: 'task show T1',
    run: async ({ perform }) =>
      answer(await perform(listTasks), 'show a task', ({ tasks }) => ({
        json: { task: tasks[0] },
        text: tasks.map(taskText).join(''),
      })),
  });

  defineCommand<Fields>(task, {
    usage: 'create <title>',
    summary: 'add a task; without an assignee, anyone may take it',
    example: 'task create "Paginate the user list" --assignee frontend --depends-on T1',
    options: FIELDS,
    run: async ({ options, perform }) => changed(await perform(createTask, await withText(options)), 'create a task'),
  });

  defineCommand(task, {
    usage: 'import <file>',
    summary: 'admin: add the items of a Markdown list that are no tasks yet',
    example: 'task import backlog.md',
    run: async ({ perform }) => answer(await perform(importTasks), 'import tasks', importText),
  });

  const shortcuts: [name: string, summary: string, change: { take?: boolean; status?: TaskStatus }][] = [
    ['take', 'become the assignee of a free task, and start it', { take: true }],
    ['done', 'mark a task as done', { status: 'done' }],
  ];
  for (const [name, summary, change] of shortcuts) {
    defineCommand(task, {
      usage: `${name} <task>`,
      summary,
      example: `task ${name} T1`,
      options: NOTE,
      run: async ({ args: [id], perform }) => changed(await perform(updateTask, change), `update ${id}`),
    });
  }

  defineCommand<Fields>(task, {
    usage: 'update <task>',
    summary: 'change a task; those concerned get a message',
    example: 'task update T1 --status blocked --note "waiting for the schema"',
    options: [['--status <status>', TASK_STATUSES.join(', ')], ['--title <text>', 'a new title'], ...FIELDS, ...NOTE],
    run: async ({ args: [id], options, perform }) =>
      changed(await perform(updateTask, await withText(options)), `update ${id}`),
  });
}

export function addContextCommands(program: Command): void {
  const summary = `read and write the team's shared notes, in ${CONTEXT_SECTIONS.join(', ')}`;
  const about = { name: 'context', summary, example: 'context get api-contracts' };
  const context = defineGroup(program, about, {
    usage: 'get [section] [key]',
    summary: 'list the entries, or show one in full',
    example: 'context get api-contracts "GET /users"',
    async run({ args: [section, key], perform }) {
      return answer(await perform(getContext), 'read the context', ({ entries }) => {
        if (key && entries.length === 0) throw usage(`there is no ${quoted(key)} in ${section}`);
        if (key) return entries.map(entryText).join('');
        return entries.length > 0 ? contextTable(entries) : 'No entries.';
      });
    },
  });

  defineCommand(context, {
    usage: 'set <section> <key> <value>',
    summary: "write an entry; a value of - is read from stdin, and '' removes the entry",
    example: 'context set api-contracts "GET /users" "gives {users, nextCursor}" --base-version 2',
    options: [['--base-version <version>', 'the version that you read; leave it out for a new key', Number]],
    async run({ args: [name, , typed = ''], perform }) {
      const section = name as ContextSection;
      const value = await textArgument(typed);
      // A pipe from a command that failed must not remove an entry.
      if (typed === '-' && value === '') throw usage('there is no text on stdin');
      const outcome = await perform(setContext, { value });
      if (outcome.ok) {
        const { entry } = outcome;
        const state = entry.value ? `at version ${entry.version}` : 'removed';
        return { json: { entry }, text: safe(`${section} ${entry.key} is ${state}.`) };
      }
      const { violations, current } = outcome;
      const reply = refused('cannot set the context', violations);
      if (!current) return reply;
      const complaint = `${reply.complaint}\n${entryText({ section, ...current })}`;
      return { ...reply, json: { violations, current }, complaint };
    },
  });
}
