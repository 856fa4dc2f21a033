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

/** The commit that a request asks the person to approve, if it is such a request. */
export function commitAskedFor({ preview }: Pick<Request, 'preview'>): string | undefined {
  const id = preview.slice(approvalRequest('').length).slice(0, 12);
  return /^[0-9a-f]{12}$/.test(id) && preview.startsWith(approvalRequest(id)) ? id : undefined;
}

/** Returns a test for an agent's requests to approve one of these commits. */
export function asksFor(commits: string[]): (request: Request) => boolean {
  return (request) => {
    const asked = commitAskedFor(request);
    return asked !== undefined && commits.some((id) => id.startsWith(asked));
  };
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

/** Whether the preview leaves out the message's end. */
export function isCut({ preview }: Pick<Request, 'preview'>): boolean {
  return preview.endsWith('…');
}

/** A message to the person is a request until it is answered. `canBeAllowed` tests if `allow` could open a path. */
export function requestOf(message: OutgoingMessage, canBeAllowed: (path: string) => boolean): Request {
  const { id, threadId, senderId, content, type, priority, replyTo, sentAt } = message;
  const paths = pathsNamedIn(content).filter(canBeAllowed).slice(0, PATHS_KEPT);
  // A plain reply is most often a "thanks" or a "done".
  const asks = type === 'assistance_request' || (type === 'text' && (!replyTo || content.includes('?')));
  const preview = clipped(content.trim().replace(/\s+/g, ' '), PREVIEW_CHARACTERS);
  const questions = content.split(/(?<=[.!?])\s|\n|(?<=？)/).filter((one) => /[?？]\W{0,4}$/.test(one.trim()));
  // The one question of a short request is about its paths, as in "I need ci.yml. May I?"
  const asksMore =
    paths.length > 0 &&
    (questions.length > 1 || isCut({ preview })) &&
    questions.some((one) => !pathsNamedIn(one).some((path) => paths.includes(path)));
  const isPressing = priority === 'high' || priority === 'urgent';
  const isQuestion = asks && (type === 'assistance_request' || paths.length > 0 || /[?？]/.test(content));
  return {
    id,
    threadId,
    senderId,
    preview,
    paths,
    ...(!asks && { untilRead: true }),
    ...(!isQuestion && { isNote: true }),
    ...(isPressing && { priority }),
    ...(asksMore && { asksMore }),
    at: sentAt,
  };
}

/** Asking the same again adds nothing, unless the first was settled in part. Past the limit, notes are dropped first. */
export function withRequest(requests: Request[], request: Request): Request[] {
  const own = requests.filter(({ senderId }) => senderId === request.senderId);
  // Two previews that were cut may be of different messages.
  const same = isCut(request) ? undefined : own.find(({ preview }) => preview === request.preview);
  const state = ({ paths, priority, isAnswered }: Request): string => JSON.stringify([paths, priority, isAnswered]);
  if (same && state(same) === state(request)) return requests;
  const weight = ({ isNote, untilRead, priority }: Request): number =>
    (isNote || untilRead ? 0 : 2) + (priority ? 1 : 0);
  const byWeight = [...own.filter((one) => one !== same), request].sort((a, b) => weight(a) - weight(b));
  const dropped = new Set([same, ...byWeight.slice(0, -OPEN_PER_SENDER)]);
  return [...requests, request].filter((one) => !dropped.has(one));
}

/** What is left of a request once the person has replied. Words open no path, so one that asks for a path stays. */
export function afterReply(request: Request): Request | undefined {
  return request.paths.length > 0 && !request.untilRead ? { ...request, isAnswered: true } : undefined;
}

/** What is left of a request once some of its paths are allowed. `isSeen`: the person has had all of its text. */
export function afterAllowing(
  request: Request,
  isAllowed: (path: string) => boolean,
  isSeen: boolean,
): Request | undefined {
  const left = { ...request, paths: request.paths.filter((path) => !isAllowed(path)) };
  if (left.paths.length > 0) return left;
  if (request.isAnswered) return undefined;
  if (request.asksMore && !request.untilRead) return left;
  return isCut(request) && !isSeen ? { ...left, untilRead: true } : undefined;
}
