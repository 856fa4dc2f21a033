import { distance } from 'fastest-levenshtein';
import { checkChoice, checkText, quoted } from '../../core/answers/arguments.js';
import { badArgument, badValue, type Failure } from '../../core/answers/failure.js';
import type { Outcome } from '../../core/answers/violation.js';
import { addressesOf, EVERYONE, recipientsOf } from '../../core/mail/addresses.js';
import { MESSAGE_TYPES, type Message, type MessageType, PRIORITIES, type Priority } from '../../core/mail/messages.js';
import type { Agent } from '../../core/team/agents.js';
import type { Store } from '../../store/store.js';
import { audit } from '../audit.js';
import { listTeam } from '../team/caller.js';
import { asMember, type Member } from '../team/member.js';
import type { Workspace } from '../workspace.js';
import { newLetter } from './messages.js';

const NEAREST_NAMED = 3;

export interface Draft {
  /** An agent's id, `role:<role>` or `*`. A reply goes to the other party unless this says otherwise. */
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
  const nearest = known.sort((a, b) => away(a) - away(b)).slice(0, NEAREST_NAMED);
  const hint = nearest.length > 0 ? `; the nearest are ${nearest.map(quoted).join(', ')}` : '';
  return fault(`there is no recipient ${quoted(address)}${hint}`);
}

async function messageAnswered({ store }: Workspace, { name, actor }: Member, id: string): Promise<Message> {
  const [received] = actor.kind === 'agent' ? await store.mail.search({ recipientId: name, id }, 1) : [];
  const participantId = actor.kind === 'agent' ? name : undefined;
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

/** The sender is always the caller. */
export async function sendMessage(workspace: Workspace, draft: Draft): Promise<Outcome<Sent>> {
  const { text, type = 'text', priority = 'normal', replyTo } = draft;
  checkChoice('type', type, MESSAGE_TYPES);
  checkChoice('priority', priority, PRIORITIES);
  checkText('text', text, 'textBytes');
  if (text.trim() === '') throw badArgument('text', 'is empty');
  return asMember(workspace, 'send', async (member): Promise<Outcome<Sent>> => {
    const answers = replyTo ? await messageAnswered(workspace, member, replyTo.trim()) : undefined;
    const to = draft.to?.trim() || (answers?.senderId === member.name ? answers.to : answers?.senderId);
    if (!to) throw badArgument('to', 'is needed, unless the message is a reply');
    const agents = await listTeam(workspace);
    const recipients = recipientsOf(to, agents, member.name);
    if (recipients.length === 0) throw nobodyAt(to, agents);
    const letter = await newLetter(workspace, { to, text, type, priority, from: member.name }, answers);
    await inTurn(workspace.store, member.name, () => workspace.store.mail.deliver(letter, recipients));
    await audit(workspace, member.actor, { action: 'send', subjects: recipients });
    return { ok: true, id: letter.id, threadId: letter.threadId, recipients };
  });
}
