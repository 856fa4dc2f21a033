import { withReader } from '../mail/addresses.js';
import type { Letter, Message } from '../mail/messages.js';

export interface Post extends Omit<Letter, 'threadId' | 'replyTo'> {
  recipients: string[];
  unreadBy: string[];
  /** How many characters of the content are left out. */
  cut: number;
}

export interface Thread {
  id: string;
  /** Oldest first. The thread's own first message may be older than any of them. */
  posts: Post[];
}

const CHARACTERS_KEPT = 4000;

/** Groups messages, given newest first, into threads, the latest first. A letter to many inboxes is one post. */
export function threadsOf(messages: Message[], limit: number): Thread[] {
  const threads = new Map<string, Map<string, Post>>();
  for (const { id, threadId, senderId, to, content, type, priority, sentAt, recipientId, readAt } of messages.map(
    withReader,
  )) {
    const posts = threads.get(threadId) ?? new Map<string, Post>();
    const kept = content.slice(0, CHARACTERS_KEPT);
    const letter = { id, senderId, to, content: kept, cut: content.length - kept.length, type, priority, sentAt };
    const post: Post = posts.get(id) ?? { ...letter, recipients: [], unreadBy: [] };
    post.recipients.push(recipientId);
    if (!readAt) post.unreadBy.push(recipientId);
    threads.set(threadId, posts.set(id, post));
  }
  return [...threads].slice(0, limit).map(([id, posts]) => ({ id, posts: [...posts.values()].reverse() }));
}
