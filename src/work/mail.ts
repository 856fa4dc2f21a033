// The mail of an attempt: what its agent is given, and what it asked the person.
import { inboxOf, PERSON, requestOf } from '../mail/mail-rules.js';
import type { Message } from '../records/messages.js';
import type { AgentRun } from '../records/runs.js';
import type { Task } from '../records/tasks.js';
import type { Workspace } from '../team/workspace.js';
import type { Exit } from './ending-rules.js';
import { bearsOn } from './prompt-rules.js';

const MESSAGES_SEARCHED = 1000;
const UNREAD_SHOWN = 10;

/**
 * An agent that goes on gets its unread mail with the prompt. It may have read the rest during another task, or that
 * went to the agent that had the task before.
 */
export async function mailFor({ store }: Workspace, task: Task, agentId: string): Promise<Message[]> {
  if (!task.attempts && !task.history.some(({ event }) => event === 'returned')) return [];
  const unread = new Set((await store.mail.take(agentId, { limit: UNREAD_SHOWN })).map(({ id }) => id));
  const recent: Message[] = [];
  for (const recipientId of new Set([agentId, ...(task.attempts ?? []).map((run) => run.agentId)]))
    recent.unshift(...(await store.mail.search({ recipientId }, MESSAGES_SEARCHED)).reverse());
  return recent.filter((message) => unread.has(message.id) || bearsOn(task, message));
}

/** A message with no sign of a question counts only if the agent then ended its turn. */
export async function questionsOf(
  { store }: Workspace,
  { agentId, startedAt }: AgentRun,
  { exitCode }: Exit,
): Promise<string[]> {
  const sent = await store.mail.search({ recipientId: inboxOf(PERSON), participantId: agentId }, UNREAD_SHOWN);
  const asked = sent.filter(({ sentAt }) => sentAt >= startedAt).map((one) => requestOf(one, () => false));
  // A question that is asked again keeps the thread of its first asking.
  const again = (await store.needs.read()).requests.filter(
    (open) => open.senderId === agentId && asked.some(({ preview }) => preview === open.preview),
  );
  const questions = [...asked, ...again].filter(({ untilRead, isNote }) => !untilRead && (!isNote || exitCode === 0));
  return [...new Set(questions.map(({ threadId }) => threadId))];
}
