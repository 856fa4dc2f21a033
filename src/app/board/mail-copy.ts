// True counts need all of the mail. It is read whole once, and after that only from each inbox's first unread message on.
import { type Thread, threadsOf } from '../../core/board/threads.js';
import { inboxOf, PERSON } from '../../core/mail/addresses.js';
import type { Message } from '../../core/mail/messages.js';
import type { Mail } from '../../store/mail.js';
import { listTeam } from '../team/caller.js';
import type { Workspace } from '../workspace.js';

const ALL = Number.MAX_SAFE_INTEGER;

/** `known` is oldest first, and so is the result. */
async function inboxNow(mail: Mail, recipientId: string, known: Message[]): Promise<Message[]> {
  const firstUnread = known.findIndex(({ readAt }) => !readAt);
  const settled = firstUnread < 0 ? known : known.slice(0, firstUnread);
  const last = settled.at(-1);
  const fresh = (await mail.search({ recipientId, after: last && last.sequence - 1 }, ALL)).toReversed();
  // The last message that was read is asked for again: if it is gone, an import has replaced the inbox.
  return !last || fresh[0]?.id === last.id ? [...settled.slice(0, -1), ...fresh] : inboxNow(mail, recipientId, []);
}

/** Gives a function that reads every thread, the latest first. */
export function mailCopy(): (workspace: Workspace) => Promise<Thread[]> {
  let inboxes: Map<string, Message[]> | undefined;
  return async (workspace) => {
    const { mail } = workspace.store;
    const next = new Map<string, Message[]>();
    if (inboxes) {
      const ids = [...inboxes.keys(), ...(await listTeam(workspace)).map(({ id }) => id), inboxOf(PERSON)];
      for (const id of new Set(ids)) next.set(id, await inboxNow(mail, id, inboxes.get(id) ?? []));
    } else {
      for (const message of await mail.everything()) {
        if (!next.get(message.recipientId)?.push(message)) next.set(message.recipientId, [message]);
      }
    }
    inboxes = next;
    const dated = [...next.values()].flat().map((message) => ({ message, at: Date.parse(message.sentAt) }));
    return threadsOf(
      dated
        .sort((a, b) => a.at - b.at)
        .map(({ message }) => message)
        .reverse(),
    );
  };
}
