// What the product itself says, and telling an agent of new mail. Hooks and the client guard import this.
import { createHash, randomBytes } from 'node:crypto';
import { counted, timestamp } from '../../core/answers/duration.js';
import { asFailure } from '../../core/answers/failure.js';
import { LIMITS } from '../../core/answers/limits.js';
import { PERSON, recipientsOf } from '../../core/mail/addresses.js';
import {
  type Letter,
  type MessageType,
  PRODUCT_SENDER,
  type Priority,
  TOPIC_THREAD,
} from '../../core/mail/messages.js';
import { listTeam } from '../team/caller.js';
import type { Workspace } from '../workspace.js';

const SENDERS_NAMED = 5;

export interface Note {
  /** An agent's id, `role:<role>` or `*`. */
  to: string;
  text: string;
  type?: MessageType;
  priority?: Priority;
  /** By default `(comunicate)`. */
  from?: string;
  /** It takes the place of the reader's unread notices on this topic, so it must say all that still holds. */
  topic?: string;
  /** The message that it replies to. */
  answers?: Pick<Letter, 'id' | 'threadId'>;
  /** Names the event. However often it is sent under this name, and by whichever process, each reader gets it once. */
  once?: string;
}

function threadOf(topic: string): string {
  return TOPIC_THREAD + createHash('sha256').update(topic).digest().toString('hex', 0, 8);
}

export async function newLetter(
  { store }: Workspace,
  { to, text, type = 'text', priority = 'normal', from = PRODUCT_SENDER, topic, answers, once }: Note,
): Promise<Letter> {
  const id = `m${(once ? createHash('sha256').update(once).digest() : randomBytes(8)).toString('hex', 0, 8)}`;
  const thread = answers
    ? { threadId: answers.threadId, replyTo: answers.id }
    : { threadId: topic ? threadOf(topic) : id };
  return { id, senderId: from, to, content: text, type, priority, ...thread, sentAt: timestamp(await store.now()) };
}

function withinLimit(text: string): string {
  const bytes = Buffer.from(text);
  const { most } = LIMITS.textBytes;
  return bytes.length > most ? `${bytes.subarray(0, most - 8)}…` : text;
}

/**
 * Sends with no check on the caller, and gives the ids that it reached: none is no error, and a group includes `from`.
 * The type is `notification` unless given, and text past the limit is cut. The person gets no notices, only its list.
 */
export async function notify(workspace: Workspace, note: Note): Promise<string[]> {
  const recipients = recipientsOf(note.to, await listTeam(workspace)).filter((id) => id !== PERSON);
  const letter = await newLetter(workspace, {
    ...note,
    type: note.type ?? 'notification',
    text: withinLimit(note.text),
  });
  const { mail } = workspace.store;
  if (note.once) await mail.load(recipients.map((recipientId) => ({ ...letter, recipientId, sequence: 0 })));
  else await mail.deliver(letter, recipients);
  return recipients;
}

/** For news of a change that has been made: the change stands whatever happens here. Gives a warning for each failure. */
export async function notifyAfterwards(workspace: Workspace, notes: Note[]): Promise<{ warnings?: string[] }> {
  // All at once, so that a database gets them in one round trip.
  const sent = await Promise.allSettled(notes.map((note) => notify(workspace, note)));
  const warnings = sent.flatMap((how, at) =>
    how.status === 'rejected' ? `\`${notes[at]?.to}\` could not be told: ${asFailure(how.reason).message}` : [],
  );
  return warnings.length > 0 ? { warnings } : {};
}

/** Takes notices that no longer hold off their readers' unread lists. It never throws: at worst they stay there. */
export async function withdrawNotices({ store }: Workspace, stale: { to: string; topic: string }[]): Promise<void> {
  await Promise.allSettled(stale.map(({ to, topic }) => store.mail.withdraw(to, threadOf(topic))));
}

/** The same for whoever on the team has such a notice. */
export async function withdrawTopics(workspace: Workspace, topics: string[]): Promise<void> {
  const team = await listTeam(workspace).catch(() => []);
  const stale = topics.flatMap((topic) => team.map(({ id }) => ({ to: id, topic })));
  await withdrawNotices(workspace, stale);
}

/**
 * One line about mail that no door has mentioned yet, or nothing. It quotes no message, and never throws: it rides on
 * an answer to something else, and `doctor` reports a damaged inbox.
 */
export async function announceMail({ store, shell }: Workspace, agentId: string): Promise<string | undefined> {
  try {
    const news = await store.mail.announce(agentId);
    if (news.length === 0) return undefined;
    const senders = [...new Set(news.map(({ senderId }) => senderId))];
    const from = senders.slice(0, SENDERS_NAMED).join(', ') + (senders.length > SENDERS_NAMED ? ' and others' : '');
    const urgent = news.filter(({ priority }) => priority === 'urgent').length;
    const unread = await store.mail.unreadCount(agentId);
    const details = [urgent > 0 && `${urgent} urgent`, unread > news.length && `${unread} unread in all`];
    const aside = details.some(Boolean) ? ` (${details.filter(Boolean).join(', ')})` : '';
    return `You have ${counted(news.length, 'new unread message')} from ${from}${aside}. Read with get_agent_messages, or \`${shell.program} inbox\`.`;
  } catch {
    return undefined;
  }
}
