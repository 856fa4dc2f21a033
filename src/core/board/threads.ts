import { PERSON, withReader } from '../mail/addresses.js';
import { type Message, type OutgoingMessage, PRODUCT_SENDER } from '../mail/messages.js';

export interface Post extends Omit<OutgoingMessage, 'threadId' | 'replyTo'> {
  recipients: string[];
  unreadBy: string[];
  /** How many characters of the content are left out. */
  cut: number;
}

export interface Thread {
  id: string;
  /** A thread of notices holds nothing that somebody wrote as a message or a request. */
  kind: 'conversation' | 'notice';
  /** Oldest first. */
  posts: Post[];
  /** All of its posts, also when `posts` has only the latest. */
  count: number;
  /** How many of them an agent has yet to read. */
  unread: number;
}

const POSTS_KEPT = 20;
const CHARACTERS_KEPT = 4000;

function isNotice({ senderId, type }: Pick<OutgoingMessage, 'senderId' | 'type'>): boolean {
  return senderId === PRODUCT_SENDER || type === 'notification' || type === 'task_update';
}

/** Groups messages, given newest first, into threads, the latest first. A letter to many inboxes is one post. */
export function threadsOf(messages: Message[]): Thread[] {
  const threads = new Map<string, Map<string, Post>>();
  for (const message of messages) {
    const { id, threadId, senderId, to, content, type, priority, sentAt, recipientId, readAt } = withReader(message);
    const posts = threads.get(threadId) ?? new Map<string, Post>();
    const letter = { id, senderId, to, content, cut: 0, type, priority, sentAt };
    const post: Post = posts.get(id) ?? { ...letter, recipients: [], unreadBy: [] };
    post.recipients.push(recipientId);
    // Reading on the board marks nothing, so the person's mark would mislead.
    if (!readAt && recipientId !== PERSON) post.unreadBy.push(recipientId);
    threads.set(threadId, posts.set(id, post));
  }
  return [...threads].map(([id, byId]) => {
    const posts = [...byId.values()].reverse();
    const unread = posts.filter(({ unreadBy }) => unreadBy.length > 0).length;
    return { id, kind: posts.every(isNotice) ? 'notice' : 'conversation', posts, count: posts.length, unread };
  });
}

/** A thread for a list: the start of each of its latest posts. */
export function abridged(thread: Thread): Thread {
  const posts = thread.posts.slice(-POSTS_KEPT).map((post) => {
    const content = post.content.slice(0, CHARACTERS_KEPT).replace(/[\ud800-\udbff]$/u, '');
    return { ...post, content, cut: post.content.length - content.length };
  });
  return { ...thread, posts };
}

export function takesPart(agentId: string, { posts }: Thread): boolean {
  return posts.some(({ senderId, recipients }) => senderId === agentId || recipients.includes(agentId));
}
