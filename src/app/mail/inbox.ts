// Reading mail.

import { badArgument } from '../../core/answers/failure.js';
import { firstPage, type PageSize } from '../../core/answers/page.js';
import type { Outcome } from '../../core/answers/violation.js';
import { inboxOf, PERSON, recipientsOf, withReader } from '../../core/mail/addresses.js';
import type { Message } from '../../core/mail/messages.js';
import type { Request } from '../../core/person/records.js';
import { actorName } from '../../core/team/identity.js';
import { closeRequests } from '../person/requests.js';
import { findAgent } from '../team/agents.js';
import { listTeam } from '../team/caller.js';
import type { Member } from '../team/member.js';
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

async function thread({ store }: Workspace, reader: string, threadId: string, size: PageSize): Promise<Message[]> {
  // What the reader sent to a group has a copy in each inbox. The person may read any thread.
  const participantId = reader === PERSON ? undefined : reader;
  const copies = await store.mail.search({ threadId, participantId }, Number.MAX_SAFE_INTEGER);
  return firstPage(new Map(copies.map((message) => [message.id, message])).values(), size).reverse();
}

async function pick(workspace: Workspace, reader: string, request: InboxRequest): Promise<Message[]> {
  const agentId = inboxOf(reader);
  const { mail } = workspace.store;
  const { limit = MESSAGES_AT_ONCE, maxBytes, includeRead, search, threadId, before } = request;
  const size = { limit, maxBytes };
  if (threadId) {
    if (search || before) throw badArgument('threadId', `cannot be combined with ${search ? 'a search' : 'paging'}`);
    return thread(workspace, reader, threadId.trim(), size);
  }
  if (search || before)
    return firstPage(await mail.search({ recipientId: agentId, text: search, before }, limit), size);
  // Read mail is fetched first: a damaged archive must not fail the call after new mail has been marked.
  const read = includeRead ? await mail.search({ recipientId: agentId, read: true }, limit) : [];
  const unread = await (isPeek(request) ? mail.peek(agentId, size) : mail.take(agentId, size, request.signal));
  const older = read.filter(({ id }) => !unread.some((message) => message.id === id));
  return [...unread, ...firstPage([...unread, ...older], size).slice(unread.length)];
}

/** `reader` is an agent's id, or `(person)`. */
export async function inboxPage(workspace: Workspace, reader: string, request: InboxRequest): Promise<InboxPage> {
  const messages = (await pick(workspace, reader, request)).map(withReader);
  if (reader === PERSON && !isPeek(request)) {
    const isRead = ({ id, untilRead }: Request): boolean => untilRead === true && messages.some((one) => one.id === id);
    // The messages are marked as read by now, so they must be handed over.
    await closeRequests(workspace, isRead).catch(() => {});
  }
  return { messages, unread: await workspace.store.mail.unreadCount(inboxOf(reader)) };
}

export async function readInbox(
  workspace: Workspace,
  actor: Member,
  request: InboxRequest = {},
): Promise<Outcome<InboxPage>> {
  return {
    ok: true as const,
    ...(await inboxPage(workspace, actorName(actor), request)),
  };
}

/** A person's look into an agent's inbox, or the admin token's into the person's. It is always a peek. */
export async function readInboxOf(
  workspace: Workspace,
  id: string,
  request: InboxRequest,
): Promise<Outcome<InboxPage>> {
  const agents = await listTeam(workspace);
  const reader = recipientsOf(id, agents).includes(PERSON) ? PERSON : findAgent(agents, id, 'agentId').id;
  return { ok: true, ...(await inboxPage(workspace, reader, { ...request, markAsRead: false })) };
}

export async function countUnread(workspace: Workspace, actor: Member): Promise<Outcome<{ count: number }>> {
  return {
    ok: true as const,
    count: await workspace.store.mail.unreadCount(inboxOf(actorName(actor))),
  };
}

/** Moves read mail to the archive. */
export async function clearRead(workspace: Workspace, actor: Member): Promise<Outcome<{ cleared: number }>> {
  return {
    ok: true as const,
    cleared: await workspace.store.mail.archiveRead(inboxOf(actorName(actor))),
  };
}
