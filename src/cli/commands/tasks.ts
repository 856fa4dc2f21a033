import type { Command } from 'commander';
import type { TaskResult } from '../../app/teamwork/task-news.js';
import { createTask, listTasks, type TaskFilter, type TaskUpdate } from '../../app/teamwork/tasks.js';
import { updateTask } from '../../app/work/task-work.js';
import type { Outcome } from '../../core/answers/violation.js';
import { TASK_STATUSES, type TaskStatus } from '../../core/teamwork/tasks.js';
import { taskTable, taskText } from '../../text/teamwork.js';
import { safe } from '../../text/terminal.js';
import { answer, type CommandSpec, defineCommand, type Reply } from '../command.js';
import { defineGroup } from '../group.js';
import { textArgument } from '../text-argument.js';

interface Fields extends Omit<TaskUpdate, 'dependencies'> {
  dependsOn?: string[];
}

type Options = NonNullable<CommandSpec<object>['options']>;

function ids(value: string, previous: string[] = []): string[] {
  return [...previous, ...value.split(/[\s,]+/).filter(Boolean)];
}

const FIELDS: Options = [
  ['--description <text>', 'what is to be done; - reads stdin'],
  ['--assignee <id>', "an agent; '' frees the task"],
  ['--depends-on <tasks>', 'tasks to finish first, such as T1,T2', ids],
];
const NOTE: Options = [['--note <text>', 'sent to those concerned, with the news']];

async function fieldsIn({ title, description, assignee, dependsOn, status, note }: Fields): Promise<TaskUpdate> {
  const text = description && (await textArgument(description));
  return { title, description: text, assignee, dependencies: dependsOn, status, note };
}

function changed(outcome: Outcome<TaskResult>, action: string): Reply {
  return answer(outcome, action, ({ task: { id, title, status, assignee }, warnings }) => ({
    text: safe(`${id} (${title}) is ${status}, and ${assignee ? `assigned to ${assignee}` : 'free'}.`),
    notices: warnings,
  }));
}

export function addTaskCommands(program: Command): void {
  const about = { name: 'task', summary: "list, create, take and finish the team's tasks", example: 'task take T1' };
  const task = defineGroup<{ status?: TaskFilter['status']; assignee?: string; all?: boolean }>(program, about, {
    usage: 'list',
    summary: 'list tasks, by default the unfinished',
    example: 'task list --assignee backend',
    options: [
      ['--status <status>', TASK_STATUSES.join(', ')],
      ['--all', 'finished ones too'],
      ['--assignee <id>', "only this agent's; '' for the free ones"],
    ],
    async run({ options: { status, assignee, all }, workspace }) {
      const outcome = await listTasks(await workspace(), { status: status ?? (all ? 'all' : undefined), assignee });
      return answer(outcome, 'list tasks', ({ tasks }) => ({
        text: tasks.length > 0 ? taskTable(tasks) : 'No tasks.',
      }));
    },
  });

  defineCommand(task, {
    usage: 'show <task>',
    summary: 'show one task in full',
    example: 'task show T1',
    async run({ args: [id], workspace }) {
      return answer(await listTasks(await workspace(), { id }), 'show a task', ({ tasks }) => ({
        json: { task: tasks[0] },
        text: tasks.map(taskText).join(''),
      }));
    },
  });

  defineCommand<Fields>(task, {
    usage: 'create <title>',
    summary: 'add a task; without an assignee, anyone may take it',
    example: 'task create "Paginate the user list" --assignee frontend --depends-on T1',
    options: FIELDS,
    async run({ args: [title = ''], options, workspace }) {
      return changed(await createTask(await workspace(), { ...(await fieldsIn(options)), title }), 'create a task');
    },
  });

  const shortcuts: [name: string, summary: string, change: { take?: boolean; status?: TaskStatus }][] = [
    ['take', 'become the assignee of a free task, and start it', { take: true }],
    ['done', 'mark a task as done', { status: 'done' }],
  ];
  for (const [name, summary, change] of shortcuts) {
    defineCommand<Fields>(task, {
      usage: `${name} <task>`,
      summary,
      example: `task ${name} T1`,
      options: NOTE,
      async run({ args: [id = ''], options: { note }, workspace }) {
        return changed(await updateTask(await workspace(), id, { ...change, note }), `update ${id}`);
      },
    });
  }

  defineCommand<Fields>(task, {
    usage: 'update <task>',
    summary: 'change a task; those concerned get a message',
    example: 'task update T1 --status blocked --note "waiting for the schema"',
    options: [['--status <status>', TASK_STATUSES.join(', ')], ['--title <text>', 'a new title'], ...FIELDS, ...NOTE],
    async run({ args: [id = ''], options, workspace }) {
      return changed(await updateTask(await workspace(), id, await fieldsIn(options)), `update ${id}`);
    },
  });
}
