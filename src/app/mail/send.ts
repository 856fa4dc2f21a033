import { distance } from 'fastest-levenshtein';
import { checkText, quoted } from '../../core/answers/arguments.js';
import { badArgument, badValue, type Failure } from '../../core/answers/failure.js';
import type { Outcome } from '../../core/answers/violation.js';
import { addressesOf, EVERYONE, inboxOf, PERSON, recipientsOf } from '../../core/mail/addresses.js';
import type { Message, MessageType, Priority } from '../../core/mail/messages.js';
import type { Agent } from '../../core/team/agents.js';
import type { Actor } from '../../core/team/identity.js';
import { actorName } from '../../core/team/identity.js';
import type { Store } from '../../store/store.js';
import { audit } from '../audit.js';
import { closeRequests, openRequest } from '../person/requests.js';
import { listTeam, whoIsActing } from '../team/caller.js';
import { asMember } from '../team/member.js';
import type { Workspace } from '../workspace.js';
import { compose } from './messages.js';

const NEAREST_NAMED = 3;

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

const lastSends = new WeakMap<Store, Map<string, Promise<unknown>>>();

/** A caller may send again before it has the answer. A lock is not fair, so its messages queue here to keep their order. */
function inTurn<T>(store: Store, sender: string, send: () => Promise<T>): Promise<T> {
  const bySender = lastSends.get(store) ?? new Map<string, Promise<unknown>>();
  const sent = (bySender.get(sender) ?? Promise.resolve()).then(send, send);
  lastSends.set(store, bySender.set(sender, sent));
  return sent;
}

async function deliver(workspace: Workspace, actor: Actor, from: string, draft: SendRequest): Promise<Outcome<Sent>> {
  const { store } = workspace;
  const answers = draft.replyTo ? await messageAnswered(workspace, from, draft.replyTo.trim()) : undefined;
  const to = draft.to?.trim() || (answers?.senderId === from ? answers.to : answers?.senderId);
  if (!to) throw badArgument('to', 'is needed, unless the message is a reply');
  const agents = await listTeam(workspace);
  const recipients = recipientsOf(to, agents, from);
  if (recipients.length === 0) throw nobodyAt(to, agents);
  const { text, type, priority } = draft;
  const letter = await compose(workspace, { to, text, type, priority, from, answers });
  await inTurn(store, from, () => store.mail.deliver(letter, recipients.map(inboxOf)));
  if (recipients.includes(PERSON)) await openRequest(workspace, letter);
  if (from === PERSON && answers)
    await closeRequests(workspace, (open) => open.threadId === answers.threadId && recipients.includes(open.senderId));
  await audit(workspace, actor, { action: 'send', subjects: recipients });
  return { ok: true, id: letter.id, threadId: letter.threadId, recipients };
}

/** A caller with no identity can do one thing: ask the person for one. The message says where it works. */
async function sendUnidentified(workspace: Workspace, draft: SendRequest): Promise<Outcome<Sent> | undefined> {
  const { repository, isRemote } = workspace;
  const to = draft.to?.trim();
  if (isRemote || draft.replyTo || !to) return undefined;
  const actor = await whoIsActing(workspace);
  if (actor.kind !== 'unidentified' && actor.kind !== 'invalid-token') return undefined;
  if (!recipientsOf(to, await listTeam(workspace)).includes(PERSON)) return undefined;
  return deliver(workspace, actor, '(unidentified)', { ...draft, text: `(in ${repository.root}) ${draft.text}` });
}

/** The sender is always the caller. */
export async function sendMessage(workspace: Workspace, draft: SendRequest): Promise<Outcome<Sent>> {
  const { text } = draft;
  checkText('text', text, 'textBytes');
  if (text.trim() === '') throw badArgument('text', 'is empty');
  const unidentified = draft.to?.includes('person') && (await sendUnidentified(workspace, draft));
  return unidentified || asMember(workspace, 'send', (actor) => deliver(workspace, actor, actorName(actor), draft));
}
