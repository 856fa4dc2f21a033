// The briefing, messages, tasks and shared context.
import { z } from 'zod';
import { clipped } from '../../../base/text.js';
import { updateTask } from '../../../branches/operations.js';
import { isPeek } from '../../../mail/inbox.js';
import { clearRead, inbox, send, unreadCount, waitForMessages } from '../../../mail/operations.js';
import { briefing } from '../../../person/operations.js';
import { createTask, getContext, listTasks, setContext } from '../../../tasks/operations.js';
import { perform } from '../../perform.js';
import { secondsToWait, whileConnected } from '../long-work.js';
import { offset, paged } from '../results.js';
import { defineTool } from '../tool.js';

/** A list is for choosing from. The whole text comes when one item is asked for. */
const LISTED_CHARACTERS = 500;
const ITEMS_AT_ONCE = 100;

function shortened<Key extends string, Item extends Record<Key, string>>(items: Item[], key: Key): Item[] {
  return items.map((item) =>
    item[key].length > LISTED_CHARACTERS ? { ...item, [key]: clipped(item[key], LISTED_CHARACTERS), cut: true } : item,
  );
}

export const BRIEFING_TOOL = defineTool(briefing, {
  name: 'get_briefing',
  description:
    'Call this first. Who you are, your domains and claims, your teammates and what they hold, unread mail and your tasks.',
  effect: 'reads',
});

export const TEAMWORK_TOOLS = [
  defineTool(send, {
    name: 'send_agent_message',
    description: 'Send a message to an agent, a role, everyone, or the person in charge.',
    effect: 'writes',
    names: { to: 'recipientId', text: 'message' },
    hints: {
      to: 'An agent id, role:<role>, * or person. Needed unless you reply',
      replyTo: 'The id of the message you answer',
    },
  }),
  defineTool(inbox, {
    name: 'get_agent_messages',
    description:
      'Read your unread messages, most urgent first, then oldest. search, threadId and before look through all your mail and mark nothing.',
    effect: 'writes',
    hints: { search: 'Text to find', before: 'Only lower sequences, newest first' },
    isPeek,
  }),
  defineTool(waitForMessages, {
    name: 'wait_for_messages',
    description:
      'Wait for unread messages and read them. Returns as soon as there is one, or empty when the time is up. Use it instead of polling.',
    effect: 'writes',
    hints: { timeoutSeconds: 'Cut to fit the call timeout' },
    without: ['markAsRead', 'limit'],
    own: { timeoutSeconds: z.number().min(0).optional() },
    run: ({ timeoutSeconds: asked }, call) =>
      perform(waitForMessages, call.workspace, { timeoutSeconds: secondsToWait(call, asked) }, whileConnected(call)),
  }),
  defineTool(unreadCount, {
    name: 'get_unread_count',
    listedFor: 'nobody',
    description: 'Count your unread messages.',
    effect: 'reads',
  }),
  defineTool(clearRead, {
    name: 'clear_read_messages',
    listedFor: 'nobody',
    description: 'Move your read messages to the archive, where they can still be read. Unread ones stay.',
    effect: 'writes',
    idempotent: true,
  }),
  defineTool(createTask, {
    name: 'create_task',
    description: 'Add a task for the team. Without an assignee, anyone may take it.',
    effect: 'writes',
    without: ['paths'],
    hints: { dependencies: 'Ids of tasks to finish first' },
  }),
  defineTool(updateTask, {
    name: 'update_task',
    description:
      'Take, finish, reassign or edit a task. Only one agent can take a free task. Those concerned are told.',
    effect: 'writes',
    names: { id: 'taskId' },
    without: ['paths'],
    hints: { take: 'Assign it to yourself and start it', assignee: 'Empty frees it', note: 'Sent with the news' },
  }),
  defineTool(listTasks, {
    name: 'list_tasks',
    description: 'List tasks, by default the unfinished. With taskId, gives that one in full.',
    effect: 'reads',
    names: { id: 'taskId' },
    hints: { assignee: 'Empty for free tasks' },
    own: { offset },
    reply({ tasks }, { id, offset }) {
      const brief = tasks.map(({ history: _, ...task }) => task);
      return paged('tasks', id ? tasks : shortened(brief, 'description'), offset, ITEMS_AT_ONCE);
    },
  }),
  defineTool(getContext, {
    name: 'get_context',
    description: "Read the team's shared notes. With key, gives that entry in full.",
    effect: 'reads',
    own: { offset },
    reply: ({ entries }, { key, offset }) =>
      paged('entries', key ? entries : shortened(entries, 'value'), offset, ITEMS_AT_ONCE),
  }),
  defineTool(setContext, {
    name: 'set_context',
    description: 'Write a shared note. A write based on an old version is refused and shows the current one.',
    effect: 'removes',
    idempotent: true,
    hints: { value: 'Empty removes the entry', baseVersion: 'The version you read. Leave out for a new key' },
  }),
];
