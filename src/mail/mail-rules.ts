// Whom an address reaches, and which messages wait for the person's answer.

import { tidyPath } from '../base/paths.js';
import { clipped } from '../base/text.js';
import type { Agent } from '../policy/policy-rules.js';
import type { Message, OutgoingMessage } from '../records/messages.js';
import type { Request } from '../records/needs.js';

export const EVERYONE = '*';
const ROLE_PREFIX = 'role:';

/** The person in charge, as a sender and as an address. The brackets keep an agent from having this id. */
export const PERSON = '(person)';
/** A store names each inbox by an agent's id, and its first version accepts no other form. */
const PERSONS_INBOX = 'person--inbox';

const PREVIEW_CHARACTERS = 200;
const PATHS_KEPT = 20;
/** An agent in a loop must not bury the others. Its older messages stay in the inbox. */
const OPEN_PER_SENDER = 20;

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

/** How a request for `approve` starts, so that `approve` can tell which it has settled. */
export function approvalRequest(commit: string): string {
  return `Please approve ${commit.slice(0, 12)}`;
}

/** What a text puts in backticks, and each other word that looks like a path. */
function pathsNamedIn(text: string): string[] {
  const quoted = [...text.matchAll(/`([^`\n]{1,4096})`/g)].map(([, path = '']) => path);
  const words = text
    .replace(/`[^`\n]{1,4096}`/g, ' ')
    .split(/[\s"'(),;:?!]+/)
    .filter((word) => word.length <= 4096)
    .map((word) => word.replace(/(?<!\.)\.+$/, ''))
    .filter((word) => /[./]/.test(word));
  return [...new Set([...quoted, ...words].map(tidyPath))].filter((path) => !/(^|\/)\.\.?(\/|$)|[*?]/.test(path));
}

/** A message to the person is a request until it is answered. `canBeAllowed` tests if `allow` could open a path. */
export function requestOf(message: OutgoingMessage, canBeAllowed: (path: string) => boolean): Request {
  const { id, threadId, senderId, content, type, replyTo, sentAt } = message;
  const paths = pathsNamedIn(content).filter(canBeAllowed).slice(0, PATHS_KEPT);
  // A plain reply is most often a "thanks" or a "done".
  const asks = type === 'assistance_request' || (type === 'text' && (!replyTo || content.includes('?')));
  const preview = clipped(content.trim().replace(/\s+/g, ' '), PREVIEW_CHARACTERS);
  return { id, threadId, senderId, preview, paths, ...(!asks && { untilRead: true }), at: sentAt };
}

/** Asking the same again adds nothing. */
export function withRequest(requests: Request[], request: Request): Request[] {
  const own = requests.filter(({ senderId }) => senderId === request.senderId);
  // Two previews that were cut may be of different messages.
  if (!request.preview.endsWith('…') && own.some(({ preview }) => preview === request.preview)) return requests;
  const dropped = new Set(own.slice(0, 1 - OPEN_PER_SENDER));
  return [...requests.filter((one) => !dropped.has(one)), request];
}
