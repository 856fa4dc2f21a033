import type { PageSize } from '../core/answers/page.js';
import type { MailQuery, Message, OutgoingMessage } from '../core/mail/messages.js';

export interface Mail {
  /** Puts the letter in each inbox, with that inbox's next sequence. A notice on a topic withdraws the earlier ones. */
  deliver(letter: OutgoingMessage, recipientIds: string[]): Promise<void>;
  /** Marks the notices on a topic as read. In files it leaves those that a hundred later messages have buried. */
  withdraw(agentId: string, threadId: string): Promise<void>;
  unreadCount(agentId: string): Promise<number>;
  /** The first page of unread mail, in `readingOrder`. It changes nothing. */
  peek(agentId: string, size: PageSize): Promise<Message[]>;
  /**
   * What `peek` would give, now with `readAt`. No two callers get the same message. If `signal` is aborted while it
   * waits for its turn, it takes nothing.
   */
  take(agentId: string, size: PageSize, signal?: AbortSignal): Promise<Message[]>;
  /**
   * The unread messages that no call has given before, in `readingOrder`. No two callers get the same message.
   * With none to give it takes no lock and writes nothing.
   */
  announce(agentId: string): Promise<Message[]>;
  /** Moves read mail to the archive now, and gives how many messages moved. `search` still finds them. */
  archiveRead(agentId: string): Promise<number>;
  /** The newest matches, archived ones too, newest first: by sequence in one inbox, and by `sentAt` across inboxes. */
  search(query: MailQuery, limit: number): Promise<Message[]>;
  /** Every message of every inbox, by recipient and then by sequence. */
  everything(): Promise<Message[]>;
  /**
   * Adds what `everything` gave, but for ids that their inbox has already. A message keeps its `readAt`, and its
   * sequence if that is past the inbox's last; otherwise it gets the next.
   */
  load(messages: Message[]): Promise<void>;
  /** Empties every inbox, for an import that replaces them. */
  clear(): Promise<void>;
}
