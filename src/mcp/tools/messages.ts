import { z } from 'zod';
import { clearRead, countUnread, isPeek, MESSAGES_AT_ONCE, readInbox } from '../../app/mail/inbox.js';
import { sendMessage } from '../../app/mail/send.js';
import { waitForMessages } from '../../app/mail/waiting.js';
import { MESSAGE_TYPES, PRIORITIES } from '../../core/mail/messages.js';
import { PAGE_BYTES } from '../paging.js';
import { defineTool } from '../tool.js';
import { endOfWait, secondsToWait } from '../waiting.js';

export const MESSAGE_TOOLS = [
  defineTool({
    name: 'send_agent_message',
    description: 'Send a message to an agent, a role, everyone, or the person in charge.',
    gives: '`{id, threadId, recipients}`',
    access: 'agent',
    effect: 'writes',
    names: { to: 'recipientId', text: 'message' },
    input: {
      recipientId: z.string().optional().describe('An agent id, role:<role>, * or person. Needed unless you reply'),
      message: z.string(),
      type: z.enum(MESSAGE_TYPES).default('text'),
      priority: z.enum(PRIORITIES).default('normal'),
      replyTo: z.string().optional().describe('The id of the message you answer'),
    },
    run: ({ recipientId, message, type, priority, replyTo }, { workspace }) =>
      sendMessage(workspace, { to: recipientId, text: message, type, priority, replyTo }),
  }),
  defineTool({
    name: 'get_agent_messages',
    description:
      'Read your unread messages, most urgent first, then oldest. search, threadId and before look through all your mail and mark nothing.',
    gives:
      '`{messages: [{id, senderId, recipientId, to, content, type, priority, threadId, replyTo?, sentAt, sequence, readAt?}], unread}`, where `unread` counts what is left',
    access: 'agent',
    effect: 'writes',
    input: {
      includeRead: z.boolean().default(false),
      markAsRead: z.boolean().default(true),
      limit: z.int().min(1).default(MESSAGES_AT_ONCE),
      search: z.string().optional().describe('Text to find'),
      threadId: z.string().optional(),
      before: z.int().min(1).optional().describe('Only lower sequences, newest first'),
    },
    isPeek,
    run: (request, { workspace, signal }) => readInbox(workspace, { ...request, signal, maxBytes: PAGE_BYTES }),
  }),
  defineTool({
    name: 'wait_for_messages',
    description:
      'Wait for unread messages and read them. Returns as soon as there is one, or empty when the time is up. Use it instead of polling.',
    gives: '`{messages, unread}`, as `get_agent_messages` does',
    access: 'agent',
    effect: 'writes',
    input: { timeoutSeconds: z.number().min(0).optional().describe('Cut to fit the call timeout') },
    run: ({ timeoutSeconds }, call) =>
      waitForMessages(call.workspace, {
        timeoutSeconds: secondsToWait(call, timeoutSeconds),
        maxBytes: PAGE_BYTES,
        signal: endOfWait(call),
      }),
  }),
  defineTool({
    name: 'get_unread_count',
    listedFor: 'nobody',
    description: 'Count your unread messages.',
    gives: '`{count}`',
    access: 'agent',
    effect: 'reads',
    input: {},
    run: (_args, { workspace }) => countUnread(workspace),
  }),
  defineTool({
    name: 'clear_read_messages',
    listedFor: 'nobody',
    description: 'Move your read messages to the archive, where they can still be read. Unread ones stay.',
    gives: '`{cleared}`, the number moved',
    access: 'agent',
    effect: 'writes',
    idempotent: true,
    input: {},
    run: (_args, { workspace }) => clearRead(workspace),
  }),
];
