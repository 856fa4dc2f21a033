import { MESSAGE_TYPES, PRIORITIES } from '../records/messages.js';
import { operation } from '../team/operation.js';
import type { Builders } from '../team/operation-input.js';
import * as mail from './inbox.js';
import { sendMessage } from './send.js';

const reading = (z: Builders) => ({
  markAsRead: z.boolean().default(true),
  limit: z.int().min(1).default(mail.MESSAGES_AT_ONCE),
});

const inboxFields = (z: Builders) => ({
  includeRead: z.boolean().default(false),
  ...reading(z),
  search: z.text,
  threadId: z.text,
  before: z.int().min(1).optional(),
});

// A caller with no identity may write to the person.
export const send = operation('send', 'by-rule', {
  input: (z) => ({
    to: z.text,
    text: z.string(),
    type: z.enum(MESSAGE_TYPES).default('text'),
    priority: z.enum(PRIORITIES).default('normal'),
    replyTo: z.text,
  }),
  run: (workspace, request) => sendMessage(workspace, request),
});

export const inbox = operation('read mail', 'member', {
  input: inboxFields,
  showsState: true,
  onlyReads: true,
  run: (workspace, request, controls, actor) => mail.readInbox(workspace, actor, { ...request, ...controls }),
});

export const inboxOf = operation('inbox --agent', 'admin', {
  input: (z) => ({ agentId: z.string(), ...inboxFields(z) }),
  onlyReads: true,
  run: (workspace, { agentId, ...request }) => mail.readInboxOf(workspace, agentId, request),
});

export const waitForMessages = operation('read mail', 'member', {
  input: (z) => ({ timeoutSeconds: z.orInfinity(z.number().min(0)), ...reading(z) }),
  showsState: true,
  waits: true,
  onlyReads: true,
  run: (workspace, request, controls, actor) => mail.waitForMessages(workspace, actor, { ...request, ...controls }),
});

export const unreadCount = operation('read mail', 'member', {
  onlyReads: true,
  run: (workspace, _, __, actor) => mail.countUnread(workspace, actor),
});

export const clearRead = operation('clear mail', 'member', {
  run: (workspace, _, __, actor) => mail.clearRead(workspace, actor),
});
