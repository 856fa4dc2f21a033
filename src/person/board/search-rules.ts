// Groups the board's messages into threads, and searches files, claims, tasks and messages.

import { isWithin, tidyPath } from '../../base/paths.js';
import { PERSON, withReader } from '../../mail/mail-rules.js';
import { type Claim, ClaimIndex } from '../../records/claims.js';
import { type Message, type OutgoingMessage, PRODUCT_SENDER } from '../../records/messages.js';
import type { Task } from '../../records/tasks.js';
import type { Holding, Territory } from './map-rules.js';

const AROUND_A_MATCH = { before: 60, after: 160 };
const CHARACTERS_KEPT = 300;

/** The first items of a list, and the length of the whole list. */
export interface Some<T> {
  items: T[];
  total: number;
}

export interface FoundFile extends Holding {
  path: string;
  isTracked: boolean;
  /** On the file, or on a folder above it. */
  claim?: Claim;
}

export type TaskLine = Pick<Task, 'id' | 'title' | 'status' | 'assignee' | 'updatedAt'>;

export interface Found {
  /** The word that an excerpt is about. */
  word: string;
  files: Some<FoundFile>;
  claims: Some<Claim>;
  tasks: Some<TaskLine>;
  messages: Some<Pick<Post, 'id' | 'senderId' | 'to' | 'sentAt'> & { threadId: string; excerpt: string }>;
}

interface Searched {
  files: string[];
  /** The folders of the worktrees. */
  roots: string[];
  /** The live ones. */
  claims: Claim[];
  tasks: Task[];
  threads: Thread[];
  land: Territory;
  ignoreCase: boolean;
  now: number;
}

export interface Post extends Omit<OutgoingMessage, 'threadId' | 'replyTo'> {
  recipients: string[];
  unreadBy: string[];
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

export function some<T, Shown = T>(all: T[], limit: number, show: (one: T) => Shown): Some<Shown> {
  return { items: all.slice(0, limit).map(show), total: all.length };
}

export function taskLine({ id, title, status, assignee, updatedAt }: Task): TaskLine {
  return { id, title, status, assignee, updatedAt };
}

const folded = (text: string): string => text.normalize('NFC').toLowerCase();

/** Takes a worktree's folder off the start of a path: all of it, or its end, as in `../paging/` and `~/code/shop/`. */
function withoutRoot(path: string, { files, roots }: Pick<Searched, 'files' | 'roots'>): string {
  const rest = path.replace(/^((\.\.|~|file:)\/)+/, '');
  const [first = ''] = path.split('/');
  const isProjectFolder = files.some((file) => file.startsWith(`${first}/`));
  const starts = roots
    .map((root) => tidyPath(root).split('/'))
    .flatMap((names) =>
      names.map((_, at) => `${names.slice(at).join('/')}/`).slice(0, isProjectFolder ? 1 : undefined),
    );
  // One worktree may lie inside another.
  const longest = Math.max(0, ...starts.filter((start) => rest.startsWith(start)).map(({ length }) => length));
  return longest > 0 ? rest.slice(longest) : path;
}

/** The project's name for a path that an editor or a compiler wrote: quoted, in a worktree, or with a line number. */
export function pathMeant(typed: string, searched: Pick<Searched, 'files' | 'roots'>): string {
  const asTyped = tidyPath(typed.trim());
  if (searched.files.includes(asTyped)) return asTyped;
  const path = withoutRoot(tidyPath(typed.trim().replace(/^(["'`])(.+)\1$/, '$2')), searched);
  const bare = path.replace(/(?<=.)(:\d+([:-]\d+)?:?|#L\d+(-L?\d+)?|\(\d+(, ?\d+)?\):?)$/, '');
  // A time of day is no file.
  return searched.files.includes(path) || !/\p{L}/u.test(bare) ? path : bare;
}

function excerptOf(content: string, word: string): string {
  const at = folded(content).indexOf(word);
  const [from, to] = [Math.max(0, at - AROUND_A_MATCH.before), Math.max(0, at) + AROUND_A_MATCH.after];
  const whole = content.normalize('NFC');
  const part = whole.slice(from, to).replace(/^[\udc00-\udfff]|[\ud800-\udbff]$/gu, '');
  return `${from > 0 ? '…' : ''}${part}${to < whole.length ? '…' : ''}`;
}

/** Every word must occur, in any case. A path is also looked up as it stands, since a claimed folder holds new files too. */
export function search(typed: string, searched: Searched, limit: number): Found {
  const { files, claims, tasks, threads, land, ignoreCase, now } = searched;
  const path = pathMeant(typed, searched);
  const wordsOf = (text: string): string[] => folded(text).split(/\s+/).filter(Boolean);
  const [words, wordsOfPath] = [wordsOf(typed), wordsOf(path)];
  const holdsAll = (wanted: string[], text: string): boolean =>
    words.length > 0 && wanted.every((word) => text.includes(word));
  const isAtPath = (file: string): boolean => holdsAll(wordsOfPath, folded(file));
  const isPath = /[./]/.test(path) && path !== '.';
  const matches = (...texts: (string | undefined)[]): boolean => {
    const text = folded(texts.join('\n'));
    return holdsAll(words, text) || (isPath && holdsAll(wordsOfPath, text));
  };
  const word = (isPath ? wordsOfPath : words)[0] ?? '';
  const index = new ClaimIndex(claims, ignoreCase);
  const over = index.covering(path, now);
  const tracked = files.filter(isAtPath).sort((a, b) => Number(b === path) - Number(a === path));
  const looksNew = tracked.length === 0 && /^[^\s./][^\s]*\/[^\s]+$/.test(path);
  const isNew = looksNew || (over.length > 0 && !tracked.some((file) => isWithin(file, path)));
  const posts = threads.flatMap(({ id, posts }) =>
    posts.filter(({ content }) => matches(content)).map((post) => ({ ...post, threadId: id })),
  );
  return {
    word,
    files: some(isNew ? [path, ...tracked] : tracked, limit, (file) => ({
      path: file,
      isTracked: !isNew || file !== path,
      claim: index.covering(file, now)[0],
      ...land.holdingOf(file),
    })),
    claims: some(
      claims.filter((claim) => over.includes(claim) || matches(claim.path, claim.reason, claim.agentId)),
      limit,
      (claim) => claim,
    ),
    tasks: some(
      tasks.filter((one) => matches(one.id, one.title, one.description, one.note, one.branch, one.assignee)).reverse(),
      limit,
      taskLine,
    ),
    messages: some(
      posts.sort((a, b) => Date.parse(b.sentAt) - Date.parse(a.sentAt)),
      limit,
      ({ id, threadId, senderId, to, sentAt, content }) => ({
        id,
        threadId,
        senderId,
        to,
        sentAt,
        excerpt: excerptOf(content, word),
      }),
    ),
  };
}

function isNotice({ senderId, type }: Pick<OutgoingMessage, 'senderId' | 'type'>): boolean {
  return senderId === PRODUCT_SENDER || type === 'notification' || type === 'task_update';
}

/** Groups messages, given newest first, into threads, the latest first. A message to many inboxes is one post. */
export function threadsOf(messages: Message[]): Thread[] {
  const threads = new Map<string, Map<string, Post>>();
  for (const message of messages) {
    const { id, threadId, senderId, to, content, type, priority, sentAt, recipientId, readAt } = withReader(message);
    const posts = threads.get(threadId) ?? new Map<string, Post>();
    const fields = { id, senderId, to, content, type, priority, sentAt };
    const post: Post = posts.get(id) ?? { ...fields, recipients: [], unreadBy: [] };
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

/** A thread for a list: the start of its latest post. */
export function abridged(thread: Thread): Thread {
  const posts = thread.posts.slice(-1).map((post) => {
    const content = post.content.slice(0, CHARACTERS_KEPT).replace(/[\ud800-\udbff]$/u, '');
    return { ...post, content };
  });
  return { ...thread, posts };
}

export function takesPart(agentId: string, { posts }: Thread): boolean {
  return posts.some(({ senderId, recipients }) => senderId === agentId || recipients.includes(agentId));
}
