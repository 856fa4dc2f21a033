// Sending an agent's or a person's message, and keeping the person's open requests in step.

import { distance } from 'fastest-levenshtein';
import { badArgument, badValue, type Failure } from '../base/failure.js';
import type { Outcome } from '../base/refusal.js';
import { checkText, quoted } from '../base/text.js';
import type { Agent } from '../policy/policy-rules.js';
import { allowablePaths } from '../policy/protected-rules.js';
import type { Message, MessageType, OutgoingMessage, Priority } from '../records/messages.js';
import type { Request } from '../records/needs.js';
import type { Store } from '../store/store.js';
import { asMember, audit, listTeam, whoIsActing } from '../team/caller.js';
import { type Actor, actorName } from '../team/identity-rules.js';
import type { Workspace } from '../team/workspace.js';
import {
  addressesOf,
  afterReply,
  EVERYONE,
  inboxOf,
  PERSON,
  recipientsOf,
  requestOf,
  withRequest,
} from './mail-rules.js';
import { compose } from './tell.js';

const NEAREST_NAMED = 3;
/** Each sender's latest delivery, which its next one waits for. */
const lastSends = new WeakMap<Store, Map<string, Promise<unknown>>>();

export interface SendRequest {
  /** An agent's id, `role:<role>`, `*` or `person`. A reply goes to the other party unless this says otherwise. */
  to?: string;
  text: string;
  type?: MessageType;
  priority?: Priority;
  /** The id of a message that the caller received or sent. */
  replyTo?: string;
}

export interface Sent {
  id: string;
  threadId: string;
  recipients: string[];
  /** In the person's reply: the protected paths that were asked for, which a reply does not open. */
  notAllowed?: string[];
}

async function openRequest(workspace: Workspace, message: OutgoingMessage): Promise<void> {
  const { store, policy, repository } = workspace;
  const request = requestOf(message, allowablePaths(policy, repository.ignoreCase));
  await store.needs.update((state) => ({
    state: { ...state, requests: withRequest(state.requests, request) },
    result: undefined,
  }));
}

/** Replaces each chosen request by what `leftOf` leaves of it, by default nothing. Returns them as they were. */
export async function settleRequests(
  workspace: Workspace,
  isChosen: (open: Request) => boolean,
  leftOf: (open: Request) => Request | undefined = () => undefined,
): Promise<Request[]> {
  const { needs } = workspace.store;
  if (!(await needs.read()).requests.some(isChosen)) return [];
  return needs.update((state) => ({
    state: { ...state, requests: state.requests.flatMap((one) => (isChosen(one) ? (leftOf(one) ?? []) : one)) },
    result: state.requests.filter(isChosen),
  }));
}

function nobodyAt(address: string, agents: Agent[]): Failure {
  const known = addressesOf(agents);
  const fault = (text: string) => badValue('to', text, 'see the team: `comunicate list-agents` (MCP: get_briefing)');
  if (address === EVERYONE || known.includes(address)) return fault(`${quoted(address)} reaches nobody but you`);
  if (address.startsWith('(')) return fault(`${quoted(address)} is no agent, and has no inbox`);
  const typed = address.slice(0, 80).toLowerCase();
  const away = (name: string): number => Math.min(distance(typed, name), distance(`role:${typed}`, name) + 1);
  const nearest = known
    .filter((name) => name !== PERSON)
    .sort((a, b) => away(a) - away(b))
    .slice(0, NEAREST_NAMED);
  const hint = nearest.length > 0 ? `; the nearest are ${nearest.map(quoted).join(', ')}` : '';
  return fault(`there is no recipient ${quoted(address)}${hint}`);
}

async function messageAnswered({ store }: Workspace, name: string, id: string): Promise<Message> {
  const [received] = await store.mail.search({ recipientId: inboxOf(name), id }, 1);
  const participantId = name === PERSON ? undefined : name;
  const found = received ?? (await store.mail.search({ id, participantId }, 1))[0];
  if (!found) throw badArgument('replyTo', `names no message that you received or sent: ${quoted(id)}`);
  return found;
}

/** A caller may send again before it has the answer. A lock is not fair, so its messages queue here to keep their order. */
function inTurn<T>(store: Store, sender: string, send: () => Promise<T>): Promise<T> {
  const bySender = lastSends.get(store) ?? new Map<string, Promise<unknown>>();
  const sent = (bySender.get(sender) ?? Promise.resolve()).then(send, send);
  lastSends.set(store, bySender.set(sender, sent));
  return sent;
}

async function deliver(workspace: Workspace, actor: Actor, from: string, request: SendRequest): Promise<Outcome<Sent>> {
  const { store } = workspace;
  const answers = request.replyTo ? await messageAnswered(workspace, from, request.replyTo.trim()) : undefined;
  const to = request.to?.trim() || (answers?.senderId === from ? answers.to : answers?.senderId);
  if (!to) throw badArgument('to', 'is needed, unless the message is a reply');
  const agents = await listTeam(workspace);
  const recipients = recipientsOf(to, agents, from);
  if (recipients.length === 0) throw nobodyAt(to, agents);
  const { text, type, priority } = request;
  const message = await compose(workspace, { to, text, type, priority, from, answers });
  await inTurn(store, from, () => store.mail.deliver(message, recipients.map(inboxOf)));
  if (recipients.includes(PERSON)) await openRequest(workspace, message);
  // The person may not have seen what was asked after the message that they answer.
  const isAnswered = ({ threadId, senderId, at }: Request): boolean =>
    threadId === answers?.threadId && recipients.includes(senderId) && Date.parse(at) <= Date.parse(answers.sentAt);
  const answered = from === PERSON && answers ? await settleRequests(workspace, isAnswered, afterReply) : [];
  const notAllowed = [...new Set(answered.flatMap((one) => afterReply(one)?.paths ?? []))];
  await audit(workspace, actor, { action: 'send', subjects: recipients });
  return { ok: true, id: message.id, threadId: message.threadId, recipients, ...(notAllowed[0] && { notAllowed }) };
}

/** A caller with no identity can do one thing: ask the person for one. The message says where it works. */
async function sendUnidentified(workspace: Workspace, request: SendRequest): Promise<Outcome<Sent> | undefined> {
  const { repository, isRemote } = workspace;
  const to = request.to?.trim();
  if (isRemote || request.replyTo || !to) return undefined;
  const actor = await whoIsActing(workspace);
  if (actor.kind !== 'unidentified' && actor.kind !== 'invalid-token') return undefined;
  if (!recipientsOf(to, await listTeam(workspace)).includes(PERSON)) return undefined;
  return deliver(workspace, actor, '(unidentified)', { ...request, text: `(in ${repository.root}) ${request.text}` });
}

/** The sender is always the caller. */
export async function sendMessage(workspace: Workspace, request: SendRequest): Promise<Outcome<Sent>> {
  const { text } = request;
  checkText('text', text, 'textBytes');
  if (text.trim() === '') throw badArgument('text', 'is empty');
  const unidentified = request.to?.includes('person') && (await sendUnidentified(workspace, request));
  return unidentified || asMember(workspace, 'send', (actor) => deliver(workspace, actor, actorName(actor), request));
}
