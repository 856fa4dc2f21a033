// The stored messages, and the rules for searching and ordering them that both stores share.
import { count, lax, oneOf, optional, type RecordOf, text, time } from './shape.js';
import { agentId } from './team.js';

export const MESSAGE_TYPES = ['text', 'assistance_request', 'task_update', 'notification'] as const;
/** Least urgent first. */
export const PRIORITIES = ['low', 'normal', 'high', 'urgent'] as const;

export type MessageType = (typeof MESSAGE_TYPES)[number];
export type Priority = (typeof PRIORITIES)[number];

/** The sender of what the product itself has to say. The brackets keep an agent from having this id. */
export const PRODUCT_SENDER = '(comunicate)';

/** A thread id with this prefix names a topic. Only the latest notice on a topic stays unread. */
export const TOPIC_THREAD = 'topic-';

/** A message before it is delivered. */
export interface OutgoingMessage extends RecordOf<typeof OUTGOING_MESSAGE> {}
const OUTGOING_MESSAGE = {
  /** The same in every inbox that it goes to. */
  id: text,
  /** An agent's id, or `(person)` or `(comunicate)`. */
  senderId: text,
  /** The address as it was given: an agent's id, `role:<role>`, `*` or the person's. */
  to: text,
  content: text,
  type: oneOf(MESSAGE_TYPES),
  priority: oneOf(PRIORITIES),
  /** The id of the thread's first message, or of a notice's topic. */
  threadId: text,
  replyTo: lax(optional(text)),
  sentAt: time,
};

/** A message in one inbox. */
export interface Message extends RecordOf<typeof MESSAGE> {}
export const MESSAGE = {
  ...OUTGOING_MESSAGE,
  recipientId: agentId,
  /** Rises by one with each delivery to this inbox, from 1. */
  sequence: count,
  readAt: optional(time),
};

/** A message that is still to be sent. */
export interface Draft {
  /** An agent's id, `role:<role>` or `*`. */
  to: string;
  text: string;
  type?: MessageType;
  priority?: Priority;
  /** By default `(comunicate)`. */
  from?: string;
  /** The message replaces the reader's unread ones on this topic, so it must say all that still holds. */
  topic?: string;
  /** The message that this one replies to. */
  answers?: Pick<OutgoingMessage, 'id' | 'threadId'>;
  /** Names the event. Each reader gets a message with this key once, however many processes send it. */
  key?: string;
}

/** Every field that is given must match. */
export interface MailQuery {
  recipientId?: string;
  id?: string;
  threadId?: string;
  /** The sender or the recipient. */
  participantId?: string;
  /** Part of the content, in any case. */
  text?: string;
  /** Only read messages, or only unread ones. */
  read?: boolean;
  /** Only lower sequences, or only higher ones. They need `recipientId`. */
  before?: number;
  after?: number;
}

export function isNoticeOnTopic({ threadId, replyTo }: OutgoingMessage): boolean {
  return threadId.startsWith(TOPIC_THREAD) && replyTo === undefined;
}

export function matchesQuery(message: Message, query: MailQuery): boolean {
  const { recipientId, id, threadId, participantId, text, read, before = Infinity, after = 0 } = query;
  return (
    (recipientId === undefined || message.recipientId === recipientId) &&
    (id === undefined || message.id === id) &&
    (threadId === undefined || message.threadId === threadId) &&
    (participantId === undefined || message.senderId === participantId || message.recipientId === participantId) &&
    (read === undefined || read === (message.readAt !== undefined)) &&
    message.sequence < before &&
    message.sequence > after &&
    (text === undefined || folded(message.content).includes(folded(text)))
  );
}

function folded(text: string): string {
  return text.normalize('NFC').toLowerCase();
}

/** What loading `messages` adds to an inbox that holds the ids `held` and has reached the sequence `last`. */
export function loadedInto(held: string[], last: number, messages: Message[]): { added: Message[]; sequence: number } {
  const known = new Set(held);
  const added: Message[] = [];
  let sequence = last;
  for (const message of messages.toSorted((a, b) => a.sequence - b.sequence)) {
    if (known.has(message.id)) continue;
    known.add(message.id);
    sequence = Math.max(sequence + 1, message.sequence);
    added.push({ ...message, sequence });
  }
  return { added, sequence };
}

/** Most urgent first, then oldest first. */
export function readingOrder(a: Message, b: Message): number {
  return PRIORITIES.indexOf(b.priority) - PRIORITIES.indexOf(a.priority) || a.sequence - b.sequence;
}
