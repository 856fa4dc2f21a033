// Reading mail, and waiting for it.

import { logIgnored } from '../base/debug.js';
import { badArgument } from '../base/failure.js';
import { firstPage, type PageSize } from '../base/limits.js';
import type { Outcome } from '../base/refusal.js';
import { type Message, readingOrder } from '../records/messages.js';
import type { Request } from '../records/needs.js';
import { changesOf, type Waiting } from '../store/store.js';
import { findAgent } from '../team/agents.js';
import { listTeam, type Member } from '../team/caller.js';
import { actorName } from '../team/identity-rules.js';
import type { Workspace } from '../team/workspace.js';
import { inboxOf, PERSON, recipientsOf, withReader } from './mail-rules.js';
import { settleRequests } from './send.js';

export const MESSAGES_AT_ONCE = 10;

/** An agent that waits is still there, so it has a heartbeat this often. */
const HEARTBEAT_MS = 30_000;

interface InboxRequest extends Partial<PageSize> {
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

interface WaitRequest extends Partial<PageSize> {
  timeoutSeconds: number;
  markAsRead?: boolean;
  /** Once it is aborted, no mail is taken. */
  signal?: AbortSignal;
}

interface Following extends Partial<Omit<Waiting, 'until'>> {
  markAsRead?: boolean;
  onMessage(message: Message): unknown;
  /** Gets errors from the store and from `onMessage`. Following goes on after them. */
  onError(error: unknown): void;
}

export function isPeek({ markAsRead = true, search, threadId, before }: InboxRequest): boolean {
  return !markAsRead || Boolean(search || threadId) || before !== undefined;
}

async function threadMessages(
  { store }: Workspace,
  reader: string,
  threadId: string,
  size: PageSize,
): Promise<Message[]> {
  // What the reader sent to a group has a copy in each inbox. The person may read any thread.
  const participantId = reader === PERSON ? undefined : reader;
  const copies = await store.mail.search({ threadId, participantId }, Number.MAX_SAFE_INTEGER);
  return firstPage(new Map(copies.map((message) => [message.id, message])).values(), size).reverse();
}

async function selectMessages(workspace: Workspace, reader: string, request: InboxRequest): Promise<Message[]> {
  const agentId = inboxOf(reader);
  const { mail } = workspace.store;
  const { limit = MESSAGES_AT_ONCE, maxBytes, includeRead, search, threadId, before } = request;
  const size = { limit, maxBytes };
  if (threadId) {
    if (search || before) throw badArgument('threadId', `cannot be combined with ${search ? 'a search' : 'paging'}`);
    return threadMessages(workspace, reader, threadId.trim(), size);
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
  const messages = (await selectMessages(workspace, reader, request)).map(withReader);
  if (reader === PERSON && !isPeek(request)) {
    const isRead = ({ id, untilRead }: Request): boolean => untilRead === true && messages.some((one) => one.id === id);
    // The messages are marked as read by now, so they must be handed over.
    await settleRequests(workspace, isRead).catch(logIgnored);
  }
  return { messages, unread: await workspace.store.mail.unreadCount(inboxOf(reader)) };
}

export async function readInbox(
  workspace: Workspace,
  actor: Member,
  request: InboxRequest,
): Promise<Outcome<InboxPage>> {
  return { ok: true, ...(await inboxPage(workspace, actorName(actor), request)) };
}

/** Lets an admin read an agent's inbox or the person's. Nothing is marked as read. */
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
  return { ok: true, count: await workspace.store.mail.unreadCount(inboxOf(actorName(actor))) };
}

/** Moves read mail to the archive. */
export async function clearRead(workspace: Workspace, actor: Member): Promise<Outcome<{ cleared: number }>> {
  return { ok: true, cleared: await workspace.store.mail.archiveRead(inboxOf(actorName(actor))) };
}

async function* inboxChanges({ store }: Workspace, agentId: string, waiting: Partial<Waiting>): AsyncGenerator<void> {
  let isFirst = true;
  const everyMs = waiting.everyMs ?? HEARTBEAT_MS;
  for await (const _ of changesOf(store, `inbox:${inboxOf(agentId)}`, { ...waiting, everyMs })) {
    if (!isFirst && agentId !== PERSON) await store.presence.touch(agentId).catch(logIgnored);
    isFirst = false;
    yield;
  }
}

/** Gives unread mail as soon as there is any, or none when the time is up. */
export async function waitForMessages(
  workspace: Workspace,
  actor: Member,
  request: WaitRequest,
): Promise<Outcome<InboxPage>> {
  const { timeoutSeconds, signal, ...reading } = request;
  const until = Date.now() + timeoutSeconds * 1000;
  const name = actorName(actor);
  for await (const _ of inboxChanges(workspace, name, { signal, until })) {
    const page = await inboxPage(workspace, name, { ...reading, signal });
    if (page.messages.length > 0) return { ok: true, ...page };
  }
  return { ok: true, messages: [], unread: await workspace.store.mail.unreadCount(inboxOf(name)) };
}

/** Hands over each unread message once, those waiting now and those to come, until `signal` is aborted. */
export async function followInbox(workspace: Workspace, agentId: string, following: Following): Promise<void> {
  const { markAsRead, onMessage, onError, signal } = following;
  const { mail } = workspace.store;
  let after = 0;
  const next = async (): Promise<Message[]> => {
    // Take one message at a time, so that stopping leaves nothing marked as read that was not handed over.
    if (markAsRead) return mail.take(agentId, { limit: 1 }, signal);
    const found = await mail.search({ recipientId: agentId, read: false, after }, Number.MAX_SAFE_INTEGER);
    after = found[0]?.sequence ?? after;
    return found.sort(readingOrder);
  };
  const handOver = async (): Promise<void> => {
    for (let batch = await next(); batch.length > 0; batch = signal?.aborted ? [] : await next()) {
      for (const message of batch) {
        if (signal?.aborted && !markAsRead) return;
        await Promise.resolve(message).then(onMessage).catch(onError);
      }
    }
  };
  for await (const _ of inboxChanges(workspace, agentId, following)) await handOver().catch(onError);
}
