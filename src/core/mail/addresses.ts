import type { Agent } from '../team/agents.js';
import type { Message } from './messages.js';

export const EVERYONE = '*';
const ROLE_PREFIX = 'role:';

/** The person in charge, as a sender and as an address. The brackets keep an agent from having this id. */
export const PERSON = '(person)';
/** A store names each inbox by an agent's id, and its first version accepts no other form. */
const PERSONS_INBOX = 'person--inbox';

/** The name under which a store keeps the mail of an agent or of `(person)`. */
export function inboxOf(reader: string): string {
  return reader === PERSON ? PERSONS_INBOX : reader;
}

/** A stored message as callers see it: the person's mail has `(person)` as its recipient. */
export function withReader(message: Message): Message {
  return message.recipientId === PERSONS_INBOX ? { ...message, recipientId: PERSON } : message;
}

/**
 * The readers that an address stands for. A group leaves out `senderId` and the person; an agent may write to itself by
 * name. `person` is the person unless an agent has that id.
 */
export function recipientsOf(address: string, agents: Agent[], senderId?: string): string[] {
  const reaches = ({ id, role }: Agent): boolean =>
    address === id || (id !== senderId && (address === EVERYONE || address === ROLE_PREFIX + role));
  const ids = agents.filter(reaches).map(({ id }) => id);
  return ids.length === 0 && senderId !== PERSON && (address === PERSON || address === 'person') ? [PERSON] : ids;
}

/** Every address that reaches somebody. */
export function addressesOf(agents: Agent[]): string[] {
  const roles = agents.map(({ role }) => ROLE_PREFIX + role);
  return [...new Set([...agents.map(({ id }) => id), ...roles, 'person', PERSON])];
}
