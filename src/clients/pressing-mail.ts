// Mail that must not wait until the agent next looks: it holds the end of a turn, or wakes an idle client.
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { valuesIn } from '../base/private-files.js';
import { isRunning } from '../claims/runs.js';
import { notesOn } from '../commits/marks.js';
import { cloneState } from '../git/places.js';
import type { Message } from '../records/messages.js';
import type { Workspace } from '../team/workspace.js';

const MESSAGES_CHECKED = 1000;
const SHOWN = 5;
/** Two hooks start at the end of a turn. The one that waits lets the one that holds the turn read the mail first. */
const HEAD_START_MS = 2000;
const POLL_EVERY_MS = 2000;
const CLIENTS_REMEMBERED = 1000;

/** Unread high and urgent messages that no call has given before. They stay unread, in case the client drops them. */
export async function takePressingMail({ store, repository }: Workspace, agentId: string): Promise<Message[]> {
  const unread = await store.mail.peek(agentId, { limit: MESSAGES_CHECKED });
  const pressing = unread.filter(({ priority }) => priority === 'high' || priority === 'urgent');
  const held = notesOn(repository, `held/${agentId}`);
  held.keepOnly(pressing.map(({ id }) => id));
  const fresh = pressing.filter(({ id }) => !held.has(id)).slice(0, SHOWN);
  return fresh.filter(({ id }) => held.add(id));
}

/** Returns no messages once the client's process has gone, or a later turn has started a wait of its own. */
export async function awaitPressingMail(workspace: Workspace, agentId: string, client: number): Promise<Message[]> {
  // One write replaces the client's waiter, so of those that start together the last to write wins. A waiter leaves its
  // name behind, since deleting it could delete a successor's.
  const waiters = valuesIn(
    join(cloneState(workspace.repository, 'conversations'), 'waits', 'latest'),
    CLIENTS_REMEMBERED,
  );
  waiters.set(String(client), process.pid);
  const isWanted = (): boolean => waiters.get(String(client)) === process.pid && isRunning(client);
  for (await sleep(HEAD_START_MS); isWanted(); await sleep(POLL_EVERY_MS)) {
    const messages = await takePressingMail(workspace, agentId);
    if (messages.length > 0) return messages;
  }
  return [];
}
