// Sends the product's own messages, and tells an agent of new mail. Keep it small: the hooks and the guard load it.
import { randomBytes } from 'node:crypto';
import { fallBackTo, logIgnored } from '../base/debug.js';
import { asFailure } from '../base/failure.js';
import { sha256 } from '../base/hash.js';
import { counted, fitted, timestamp } from '../base/text.js';
import { type Draft, type OutgoingMessage, PRODUCT_SENDER, TOPIC_THREAD } from '../records/messages.js';
import { listTeam } from '../team/caller.js';
import { judgePusher } from '../team/role-rules.js';
import type { Workspace } from '../team/workspace.js';
import { PERSON, recipientsOf } from './mail-rules.js';

const SENDERS_NAMED = 5;

function threadOf(topic: string): string {
  return TOPIC_THREAD + sha256(topic).slice(0, 16);
}

export async function compose(
  { store }: Workspace,
  { to, text, type = 'text', priority = 'normal', from = PRODUCT_SENDER, topic, answers, key }: Draft,
): Promise<OutgoingMessage> {
  const id = `m${key ? sha256(key).slice(0, 16) : randomBytes(8).toString('hex')}`;
  const thread = answers
    ? { threadId: answers.threadId, replyTo: answers.id }
    : { threadId: topic ? threadOf(topic) : id };
  return { id, senderId: from, to, content: text, type, priority, ...thread, sentAt: timestamp(await store.now()) };
}

async function deliver(workspace: Workspace, draft: Draft): Promise<void> {
  const recipients = recipientsOf(draft.to, await listTeam(workspace)).filter((id) => id !== PERSON);
  const message = await compose(workspace, { type: 'notification', ...draft, text: fitted(draft.text, 'textBytes') });
  const { mail } = workspace.store;
  if (draft.key) await mail.load(recipients.map((recipientId) => ({ ...message, recipientId, sequence: 0 })));
  else await mail.deliver(message, recipients);
}

/**
 * The one way in which the product writes to agents. The person gets no messages from it, only the list in Needs you.
 * A message reports a change that already stands, so a failure is not thrown: each becomes a warning for the reply.
 */
export async function tell(workspace: Workspace, drafts: Draft[]): Promise<{ warnings?: string[] }> {
  // All at once, so that a database gets them in one round trip.
  const sent = await Promise.allSettled(drafts.map((draft) => deliver(workspace, draft)));
  const warnings = sent.flatMap((result, at) =>
    result.status === 'rejected' ? `\`${drafts[at]?.to}\` could not be told: ${asFailure(result.reason).message}` : [],
  );
  return warnings.length > 0 ? { warnings } : {};
}

/** Marks the messages on a topic as read, for one reader or else for all. If that fails, they only stay unread. */
export async function withdraw(workspace: Workspace, stale: { topic: string; to?: string }[]): Promise<void> {
  const team = stale.every(({ to }) => to) ? [] : await listTeam(workspace).catch(fallBackTo([]));
  const readersOf = (to?: string): string[] => (to ? [to] : team.map(({ id }) => id));
  const withdrawn = stale.flatMap(({ topic, to }) =>
    readersOf(to).map((id) => workspace.store.mail.withdraw(id, threadOf(topic))),
  );
  await Promise.all(withdrawn.map((one) => one.catch(logIgnored)));
}

/**
 * Returns a line about mail that no door has mentioned yet, quoting none of it. Never throws: the line is added to the
 * reply to another call, and `doctor` reports a damaged inbox.
 */
export async function announceMail({ store, shell }: Workspace, agentId: string): Promise<string | undefined> {
  try {
    const arrived = await store.mail.announce(agentId);
    if (arrived.length === 0) return undefined;
    const senders = [...new Set(arrived.map(({ senderId }) => senderId))];
    const from = senders.slice(0, SENDERS_NAMED).join(', ') + (senders.length > SENDERS_NAMED ? ' and others' : '');
    const urgent = arrived.filter(({ priority }) => priority === 'urgent').length;
    const unread = await store.mail.unreadCount(agentId);
    const details = [urgent > 0 && `${urgent} urgent`, unread > arrived.length && `${unread} unread in all`];
    const aside = details.some(Boolean) ? ` (${details.filter(Boolean).join(', ')})` : '';
    return `You have ${counted(arrived.length, 'new unread message')} from ${from}${aside}. Read with get_agent_messages, or \`${shell.program} inbox\`.`;
  } catch (error) {
    return logIgnored(error);
  }
}

/** The agents that may push: devops, and any role that the config grants it. */
export async function shippers(workspace: Workspace): Promise<string[]> {
  const { policy, shell } = workspace;
  return (await listTeam(workspace))
    .filter((agent) => !judgePusher({ kind: 'agent', agent, source: '' }, policy, shell))
    .map(({ id }) => id);
}

/** Copies a draft for each agent that may push. */
export async function toPushers(workspace: Workspace, draft: Omit<Draft, 'to'>): Promise<Draft[]> {
  return (await shippers(workspace)).map((to) => ({ ...draft, to }));
}
