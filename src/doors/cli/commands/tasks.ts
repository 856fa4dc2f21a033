import type { Command } from 'commander';
import { undecided, usage } from '../../../base/failure.js';
import { type Outcome, remedy } from '../../../base/refusal.js';
import { quoted, safe } from '../../../base/text.js';
import { diffTask, updateTask } from '../../../branches/operations.js';
import type { TreeChange } from '../../../branches/task-change.js';
import { importIssues, returnTask, revertTask } from '../../../delivery/operations.js';
import { type GitPlace, networkEnvironment } from '../../../git/run.js';
import { spawnSync } from '../../../process/spawn.js';
import { CONTEXT_SECTIONS, type ContextSection, TASK_STATUSES, type TaskStatus } from '../../../records/tasks.js';
import { createTask, getContext, importTasks, listTasks, setContext } from '../../../tasks/operations.js';
import type { TaskResult } from '../../../tasks/stored.js';
import { splitPaths } from '../../../tasks/task-rules.js';
import { contextTable, entryText, importText, taskTable, taskText } from '../../../tasks/wording.js';
import { answer, defineCommand, defineGroup, type OptionSpec, type Reply, refused, textArgument } from '../command.js';

interface TaskFlags {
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

async function withText({ description }: TaskFlags): Promise<TaskFlags> {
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

  defineCommand<TaskFlags>(task, {
    usage: 'create <title>',
    summary: 'add a task; without an assignee, anyone may take it',
    example: 'task create "Paginate the user list" --assignee frontend --depends-on T1',
    options: FIELDS,
    run: async ({ options, perform }) => changed(await perform(createTask, await withText(options)), 'create a task'),
  });

  defineCommand<{ github?: string }>(task, {
    usage: 'import [file]',
    summary: 'admin: add the items of a Markdown list that are no tasks yet',
    example: 'task import backlog.md',
    options: [['--github <label>', 'instead, the open issues with this label']],
    async run({ args: [file], options: { github }, perform }) {
      if ((file === undefined) === (github === undefined)) throw usage('give a file, or `--github <label>`');
      return answer(
        await (file === undefined ? perform(importIssues) : perform(importTasks)),
        'import tasks',
        importText,
      );
    },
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

  defineCommand<TaskFlags>(task, {
    usage: 'update <task>',
    summary: 'change a task; those concerned get a message',
    example: 'task update T1 --status blocked --note "waiting for the schema"',
    options: [['--status <status>', TASK_STATUSES.join(', ')], ['--title <text>', 'a new title'], ...FIELDS, ...NOTE],
    run: async ({ args: [id], options, perform }) =>
      changed(await perform(updateTask, await withText(options)), `update ${id}`),
  });
  addReviewingCommands(task);
}

/** Git gets the terminal, so the person's pager, colours and diff settings apply. */
function showDiff(place: GitPlace, { from, to }: TreeChange, stat?: boolean): void {
  const args = ['diff', '--ignore-submodules=none', ...(stat ? ['--stat', '--summary'] : []), from, to, '--'];
  const { status } = spawnSync('git', args, { cwd: place.root, env: networkEnvironment(place), stdio: 'inherit' });
  // A reader that leaves early ends git with a signal, and so with no status.
  if (status) throw undecided('`git diff` failed');
}

/** For the person who looks at a task's work. */
function addReviewingCommands(task: Command): void {
  defineCommand<{ stat?: boolean }>(task, {
    usage: 'diff <task>',
    summary: "show a task's own change, at any stage",
    example: 'task diff T1 --stat',
    options: [['--stat', 'only the files, with how much each changed']],
    async run({ options: { stat, json }, perform, context }) {
      const outcome = await perform(diffTask, { stat: stat || !json });
      return answer(outcome, 'show the change', ({ taskId, changes, files, notices }) => {
        if (files.length === 0) return { notices: [...notices, `${taskId} has no committed change in this clone`] };
        for (const change of json ? [] : changes) showDiff(context().repository, change, stat);
        return {};
      });
    },
  });

  defineCommand<{ note?: string }>(task, {
    usage: 'return <task>',
    summary: 'admin: send queued, held or shipped work back to its author, or say no to an approval',
    example: 'task return T1 --note "keep the old endpoint"',
    options: [['--note <text>', 'what has to change; - reads stdin']],
    run: async ({ options: { note }, perform }) =>
      answer(
        await perform(returnTask, { note: note && (await textArgument(note)) }),
        'return a task',
        ({ task, branch }) =>
          safe(`Returned \`${branch}\`${task ? ` of ${task.id}` : ''}${task?.assignee ? ` to ${task.assignee}` : ''}.`),
      ),
  });

  defineCommand<{ note?: string }>(task, {
    usage: 'revert <task>',
    summary: 'admin: queue the revert of a landed task, which goes through the checks like any work',
    example: 'task revert T1 --note "it doubles the load"',
    options: [['--note <text>', "why, for the commit and the task's author; - reads stdin"]],
    async run({ args: [id], options: { note }, perform, workspace }) {
      const outcome = await perform(revertTask, { note: note && (await textArgument(note)) });
      const { policy, shell } = await workspace();
      return answer(outcome, `revert ${id}`, ({ task: { id: own, reverts, branch = '', stage } }) => [
        safe(`${own} reverts ${reverts?.taskId}, and is ${stage} on \`${branch}\`.`),
        stage === 'handed-off' && safe(`Next step: ${remedy(shell, policy.land ? 'land' : `ship ${branch}`)}`),
      ]);
    },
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
