// Waiting for mail.

import type { PageSize } from '../../core/answers/page.js';
import type { Outcome } from '../../core/answers/violation.js';
import { inboxOf, PERSON } from '../../core/mail/addresses.js';
import { type Message, readingOrder } from '../../core/mail/messages.js';
import { actorName } from '../../core/team/identity.js';
import { changesOf, type Waiting } from '../../store/changes.js';
import type { Member } from '../team/member.js';
import type { Workspace } from '../workspace.js';
import { type InboxPage, inboxPage } from './inbox.js';

/** An agent that waits is still there, so it has a heartbeat this often. */
const HEARTBEAT_MS = 30_000;

async function* inboxChanges({ store }: Workspace, agentId: string, waiting: Partial<Waiting>): AsyncGenerator<void> {
  let isFirst = true;
  const everyMs = waiting.everyMs ?? HEARTBEAT_MS;
  for await (const _ of changesOf(store, `inbox:${inboxOf(agentId)}`, { ...waiting, everyMs })) {
    if (!isFirst && agentId !== PERSON) await store.presence.touch(agentId).catch(() => {});
    isFirst = false;
    yield;
  }
}

export interface WaitRequest extends Partial<PageSize> {
  timeoutSeconds: number;
  markAsRead?: boolean;
  /** Once it is aborted, no mail is taken. */
  signal?: AbortSignal;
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

export interface Following extends Partial<Omit<Waiting, 'until'>> {
  markAsRead?: boolean;
  onMessage(message: Message): unknown;
  /** Hears of a store that cannot be read, and of what `onMessage` throws. Following goes on. */
  onError(error: unknown): void;
}

/** Hands over each unread message once, those waiting now and those to come, until `signal` is aborted. */
export async function followInbox(workspace: Workspace, agentId: string, following: Following): Promise<void> {
  const { markAsRead, onMessage, onError, signal } = following;
  const { mail } = workspace.store;
  let after = 0;
  const next = async (): Promise<Message[]> => {
    // One at a time, so that stopping leaves nothing marked as read that was not handed over.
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
