// An inbox is a small head file, which is the commit point, and write-once parts: spills of unread mail that the head
// lists, and gzip archives of read mail. So the cost of a send or a read does not grow with what the inbox holds.
import { MESSAGE_TYPES, type Message, PRIORITIES, type Priority } from '../../../core/mail/messages.js';
import { type DocumentSpec, isNumber, isText, isTime, listOf, optional, shaped } from '../format.js';

export interface Spill {
  /** A file in `messages/spill/`. Its messages have one priority, and are older than the head's of that priority. */
  name: string;
  priority: Priority;
  /** Mail is read in order, so the unread are the file's last so many. */
  unread: number;
}

export interface Head {
  /** Of the last delivery. */
  sequence: number;
  /** Mail up to this sequence has been announced. */
  announced: number;
  messages: Message[];
  spills: Spill[];
}

/** `inbox-<agent>.<first sequence>-<last sequence>.<random>.json`, and `.gz` for an archive. */
export const PART_NAME = /^inbox-([a-z0-9-]+)\.(\d+)-(\d+)\.[0-9a-f]+\.json(\.gz)?$/;
export const HEAD_NAME = /^inbox-([a-z0-9-]+)\.json$/;

export function oneOf(allowed: readonly unknown[]): (value: unknown) => boolean {
  return (value) => allowed.includes(value);
}

const isMessage = shaped({
  id: isText,
  senderId: isText,
  recipientId: isText,
  to: isText,
  content: isText,
  type: oneOf(MESSAGE_TYPES),
  priority: oneOf(PRIORITIES),
  threadId: isText,
  sequence: isNumber,
  sentAt: isTime,
  readAt: optional(isTime),
});

const isHead = shaped({
  sequence: isNumber,
  announced: isNumber,
  messages: listOf(isMessage),
  spills: listOf(
    shaped({ name: (name) => PART_NAME.test(String(name)), priority: oneOf(PRIORITIES), unread: isNumber }),
  ),
});

const EMPTY_HEAD: Head = { sequence: 0, announced: 0, messages: [], spills: [] };

export function headSpec(agentId: string): DocumentSpec<Head> {
  return { file: `messages/inbox-${agentId}.json`, empty: EMPTY_HEAD, isValid: isHead };
}

export function partSpec(file: string): DocumentSpec<{ messages: Message[] }> {
  return { file, empty: { messages: [] }, isValid: shaped({ messages: listOf(isMessage) }) };
}
