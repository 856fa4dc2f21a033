// Reading mail.
import { checkCount } from '../../core/answers/arguments.js';
import { badArgument } from '../../core/answers/failure.js';
import { firstPage, type PageSize } from '../../core/answers/page.js';
import type { Outcome } from '../../core/answers/violation.js';
import type { Message } from '../../core/mail/messages.js';
import { findAgent } from '../team/agents.js';
import { asAdmin, asAgent, listTeam } from '../team/caller.js';
import type { Workspace } from '../workspace.js';

export const MESSAGES_AT_ONCE = 10;

export interface InboxRequest extends Partial<PageSize> {
  /** By default true. False is a peek, which changes nothing. */
  markAsRead?: boolean;
  /** After the unread, fill the page with read mail, newest first. */
  includeRead?: boolean;
  /** Look through read and unread mail for this text, newest first. Marks nothing. */
  search?: string;
  /** The newest messages of one thread, sent and received, oldest first. Marks nothing. */
  threadId?: string;
  /** Only mail with a lower sequence, read or not, newest first: the next page of a look back. Marks nothing. */
  before?: number;
  /** Once it is aborted, nothing is marked as read: nobody is left to read it. */
  signal?: AbortSignal;
}

export interface InboxPage {
  messages: Message[];
  /** How many are unread now. */
  unread: number;
}

export function isPeek({ markAsRead = true, search, threadId, before }: InboxRequest): boolean {
  return !markAsRead || Boolean(search || threadId) || before !== undefined;
}

async function thread({ store }: Workspace, agentId: string, threadId: string, size: PageSize): Promise<Message[]> {
  // What the agent sent to a group has a copy in each inbox.
  const copies = await store.mail.search({ threadId, participantId: agentId }, Number.MAX_SAFE_INTEGER);
  return firstPage(new Map(copies.map((message) => [message.id, message])).values(), size).reverse();
}

async function pick(workspace: Workspace, agentId: string, request: InboxRequest): Promise<Message[]> {
  const { mail } = workspace.store;
  const { limit = MESSAGES_AT_ONCE, maxBytes, includeRead, search, threadId, before } = request;
  checkCount('limit', limit, 1);
  if (before !== undefined) checkCount('before', before, 1);
  const size = { limit, maxBytes };
  if (threadId) {
    if (search || before) throw badArgument('threadId', `cannot be combined with ${search ? 'a search' : 'paging'}`);
    return thread(workspace, agentId, threadId.trim(), size);
  }
  if (search || before)
    return firstPage(await mail.search({ recipientId: agentId, text: search, before }, limit), size);
  // Read mail is fetched first: a damaged archive must not fail the call after new mail has been marked.
  const read = includeRead ? await mail.search({ recipientId: agentId, read: true }, limit) : [];
  const unread = await (isPeek(request) ? mail.peek(agentId, size) : mail.take(agentId, size, request.signal));
  const older = read.filter(({ id }) => !unread.some((message) => message.id === id));
  return [...unread, ...firstPage([...unread, ...older], size).slice(unread.length)];
}

export async function inboxPage(workspace: Workspace, agentId: string, request: InboxRequest): Promise<InboxPage> {
  const messages = await pick(workspace, agentId, request);
  return { messages, unread: await workspace.store.mail.unreadCount(agentId) };
}

export function readInbox(workspace: Workspace, request: InboxRequest = {}): Promise<Outcome<InboxPage>> {
  return asAgent(workspace, 'read mail', async ({ agent }) => ({
    ok: true,
    ...(await inboxPage(workspace, agent.id, request)),
  }));
}

/** A person's look into an agent's inbox. It is always a peek. */
export function readInboxOf(workspace: Workspace, id: string, request: InboxRequest): Promise<Outcome<InboxPage>> {
  return asAdmin(workspace, { action: 'inbox --agent', subjects: [id.slice(0, 64)] }, async () => {
    findAgent(await listTeam(workspace), id, 'agentId');
    return { ok: true, ...(await inboxPage(workspace, id, { ...request, markAsRead: false })) };
  });
}

export function countUnread(workspace: Workspace): Promise<Outcome<{ count: number }>> {
  return asAgent(workspace, 'read mail', async ({ agent }) => ({
    ok: true,
    count: await workspace.store.mail.unreadCount(agent.id),
  }));
}

/** Moves read mail to the archive. */
export function clearRead(workspace: Workspace): Promise<Outcome<{ cleared: number }>> {
  return asAgent(workspace, 'clear mail', async ({ agent }) => ({
    ok: true,
    cleared: await workspace.store.mail.archiveRead(agent.id),
  }));
}
