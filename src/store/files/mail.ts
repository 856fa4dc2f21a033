// Mail in the file store.
import { once } from 'node:events';
import { firstPage } from '../../base/limits.js';
import { timestamp } from '../../base/text.js';
import { isNoticeOnTopic, type Message } from '../../records/messages.js';
import { checkAgentId } from '../../records/team.js';
import type { Mail } from '../store.js';
import type { Documents } from './documents.js';
import { type Head, Inbox, isUnread, listInboxes, listParts, partNamed, removePart } from './inbox.js';

/** An announcement is part of another reply, which a stopped writer must not delay. The next call announces instead. */
const ANNOUNCE_WAIT_MS = 1000;

function unreadCount({ messages, spills }: Head): number {
  return spills.reduce((sum, { unread }) => sum + unread, messages.filter(isUnread).length);
}

function hasUnannounced({ sequence, announced, messages, spills }: Head): boolean {
  if (sequence <= announced) return false;
  return (
    messages.some((message) => isUnread(message) && message.sequence > announced) ||
    spills.some(({ name }) => partNamed(name).last > announced)
  );
}

/** The head once `taken`, the first of its unread, have been read. */
function afterReading(head: Head, taken: Message[]): Head {
  const ids = new Set(taken.map(({ id }) => id));
  const spills = head.spills.map((spill) => {
    const { first, last } = partNamed(spill.name);
    const gone = taken.filter((m) => m.priority === spill.priority && m.sequence >= first && m.sequence <= last);
    return { ...spill, unread: spill.unread - gone.length };
  });
  return { ...head, spills, messages: [...head.messages.filter(({ id }) => !ids.has(id)), ...taken] };
}

const unreadOn = (threadId: string) => (message: Message) =>
  message.threadId === threadId && isUnread(message) && isNoticeOnTopic(message);

function withdrawn({ messages }: Head, threadId: string): Message[] {
  const [isStale, readAt] = [unreadOn(threadId), timestamp(Date.now())];
  return messages.map((message) => (isStale(message) ? { ...message, readAt } : message));
}

export function mailFiles(documents: Documents): Mail {
  const inboxOf = (agentId: string): Inbox => {
    checkAgentId(agentId);
    return new Inbox(documents, agentId);
  };
  const all = (): Inbox[] => listInboxes(documents).map(inboxOf);

  return {
    async deliver(message, recipientIds) {
      const inboxes = recipientIds.map(inboxOf);
      // A damaged inbox stops the send before anyone has the message, so a retry delivers no duplicates.
      if (inboxes.length > 1) for (const inbox of inboxes) inbox.look(unreadCount);
      for (const inbox of inboxes) {
        await inbox.change((head) => {
          const sequence = head.sequence + 1;
          const delivered = { ...message, recipientId: inbox.agentId, sequence };
          const earlier = isNoticeOnTopic(message) ? withdrawn(head, message.threadId) : head.messages;
          inbox.commit(head, { ...head, sequence, messages: [...earlier, delivered] });
        });
      }
    },

    async withdraw(agentId, threadId) {
      const inbox = inboxOf(agentId);
      if (!inbox.look(({ messages }) => messages.some(unreadOn(threadId)))) return;
      await inbox.change((head) => inbox.commit(head, { ...head, messages: withdrawn(head, threadId) }));
    },

    unreadCount: async (agentId) => inboxOf(agentId).look(unreadCount),

    async peek(agentId, size) {
      const inbox = inboxOf(agentId);
      return inbox.look((head) => firstPage(inbox.unread(head), size));
    },

    async take(agentId, size, signal) {
      const inbox = inboxOf(agentId);
      if (inbox.look(unreadCount) === 0) return [];
      return inbox.change((head) => {
        if (signal?.aborted) return [];
        const readAt = timestamp(Date.now());
        const taken = firstPage(inbox.unread(head), size).map((message) => ({ ...message, readAt }));
        if (taken.length > 0) inbox.commit(head, afterReading(head, taken));
        return taken;
      });
    },

    async announce(agentId) {
      const inbox = inboxOf(agentId);
      if (!inbox.look(hasUnannounced)) return [];
      const timeout = AbortSignal.timeout(ANNOUNCE_WAIT_MS);
      const announcing = inbox.change((head) => {
        const unannounced = timeout.aborted ? [] : [...inbox.unread(head, head.announced)];
        if (unannounced.length > 0) inbox.commit(head, { ...head, announced: head.sequence });
        return unannounced;
      });
      return Promise.race([announcing, once(timeout, 'abort').then(() => [])]);
    },

    async archiveRead(agentId) {
      const inbox = inboxOf(agentId);
      return inbox.change((head) => {
        const count = head.messages.filter((message) => !isUnread(message)).length;
        if (count > 0) inbox.commit(head, head, { archiveAll: true });
        return count;
      });
    },

    async search(query, limit) {
      const searched = (inbox: Inbox): Message[] => inbox.look((head) => inbox.search(head, query, limit));
      if (query.recipientId !== undefined) return searched(inboxOf(query.recipientId));
      const found = all().flatMap(searched);
      return found.sort((a, b) => Date.parse(b.sentAt) - Date.parse(a.sentAt)).slice(0, limit);
    },

    everything: async () => all().flatMap((inbox) => inbox.look((head) => inbox.search(head, {}, Infinity)).reverse()),

    async load(messages) {
      for (const inbox of [...new Set(messages.map(({ recipientId }) => recipientId))].map(inboxOf)) {
        const own = messages.filter(({ recipientId }) => recipientId === inbox.agentId);
        await inbox.change((head) => inbox.load(head, own));
      }
    },

    async clear() {
      for (const { spec, agentId } of all()) {
        await documents.locked(spec.file, () => {
          documents.write(spec, spec.empty);
          const parts = [...listParts(documents, 'spill', agentId), ...listParts(documents, 'archive', agentId)];
          for (const part of parts) removePart(documents, part);
        });
      }
    },
  };
}
