// Putting mail into inboxes. They are locked in one order, so that two senders cannot each wait for the other.

import { isNoticeOnTopic, type Letter, loadedInto, type Message } from '../../core/mail/messages.js';
import { checkAgentId } from '../../core/team/agents.js';
import type { Mail } from '../mail.js';
import type { Statement } from './batch.js';
import type { Database } from './database.js';
import type { Look, Looks } from './look.js';
import { Table } from './rows.js';
import { together } from './together.js';

export const MESSAGES = new Table<Message>('messages');

/** Moves on the sequence of each inbox in the list `$2` by `step`. */
const advancing = (step: string): string => `
  insert into comunicate.inboxes as inbox (project, agent_id, sequence)
  select $1, id, ${step} from json_array_elements_text($2) id group by id order by id
  on conflict (project, agent_id) do update set sequence = inbox.sequence + excluded.sequence
  returning agent_id, sequence, pg_notify($3, 'inbox:' || agent_id)`;

const COLUMNS = Object.keys(MESSAGES.rowOf('', {} as Message))
  .filter((column) => column !== 'recipient_id' && column !== 'sequence')
  .map((column) => `"${column}"`);

/** `$4` holds each letter once, numbered in its `sequence`. `$5` says which go where, and how far before the last. */
const DELIVER = `with inbox as (${advancing('count(*)')})
  insert into comunicate.messages (recipient_id, sequence, ${COLUMNS})
  select agent_id, inbox.sequence - copy.back, ${COLUMNS}
  from json_to_recordset($5) copy (agent_id text, letter int, back int)
  join inbox using (agent_id)
  join json_populate_recordset(null::comunicate.messages, $4) letters on letters.sequence = copy.letter`;

/** `$2` lists inboxes, each with a topic and the id of the one notice to spare, if any. */
const WITHDRAW = `update comunicate.messages set read_at = date_trunc('milliseconds', clock_timestamp())
  from json_to_recordset($2) stale (agent_id text, topic text, spared text)
  where project = $1 and recipient_id = agent_id and thread_id = topic and read_at is null and reply_to is null
    and id is distinct from spared
  returning pg_notify($3, 'inbox:' || agent_id)`;
const LOCK_ALL = `select from comunicate.inboxes
  where project = $1 and agent_id in (select json_array_elements_text($2)) order by agent_id for update`;

interface Stale {
  agent_id: string;
  topic: string;
  spared?: string;
}

function withdrawal({ project, channel }: Database, stale: Stale[]): Statement[] {
  const latest = new Map(stale.map((one) => [`${one.agent_id} ${one.topic}`, one]));
  return stale.length > 0 ? [[WITHDRAW, [project, [...latest.values()], channel]]] : [];
}

export function withdrawals(database: Database, looks: Looks): Mail['withdraw'] {
  const { project } = database;
  const withdraw = together(async (stale: Stale[]) => {
    const lock: Statement = [LOCK_ALL, [project, stale.map(({ agent_id }) => agent_id)]];
    await looks.writing(async () => [
      await database.transaction((sql) => sql.finish([lock, ...withdrawal(database, stale)])),
      (look) => ({ ...look, unread: new Map() }),
    ]);
  });
  return async (agentId, threadId) => {
    checkAgentId(agentId);
    await withdraw({ agent_id: agentId, topic: threadId });
  };
}

/** Letters that are sent at once share one round trip, and keep their order. */
export function deliveries(database: Database, looks: Looks): Mail['deliver'] {
  const { project } = database;
  const deliver = together(async (sent: [Letter, string[]][]) => {
    const letters = sent.map(([letter], sequence) => MESSAGES.rowOf(project, { ...letter, recipientId: '', sequence }));
    const later = new Map<string, number>();
    const copies = [...sent.entries()].reverse().flatMap(([letter, [, recipientIds]]) =>
      recipientIds.map((id) => {
        const back = later.get(id) ?? 0;
        later.set(id, back + 1);
        return { agent_id: id, letter, back };
      }),
    );
    const values = [project, copies.map(({ agent_id }) => agent_id), database.channel, letters, copies];
    const after = (look: Look): Look => ({
      ...look,
      withNews: new Set([...look.withNews, ...later.keys()]),
      unread: new Map(),
    });
    const stale = sent
      .filter(([letter]) => isNoticeOnTopic(letter))
      .flatMap(([{ threadId, id }, ids]) => ids.map((agent_id) => ({ agent_id, topic: threadId, spared: id })));
    const statements: Statement[] = [[DELIVER, values], ...withdrawal(database, stale)];
    await looks.writing(async () => [await database.transaction((sql) => sql.finish(statements)), after]);
  });
  return async (letter, recipientIds) => {
    recipientIds.forEach(checkAgentId);
    if (recipientIds.length > 0) await deliver([letter, [...new Set(recipientIds)]]);
  };
}

export async function loadMail(database: Database, messages: Message[]): Promise<void> {
  const { project } = database;
  const recipients = [...new Set(messages.map(({ recipientId }) => recipientId))];
  recipients.forEach(checkAgentId);
  await database.transaction(async (sql) => {
    for (const inbox of await sql.query(advancing('0'), [project, recipients, database.channel])) {
      const [held] = await sql.query<{ ids: string[] | null }>(
        'select json_agg(id) as ids from comunicate.messages where project = $1 and recipient_id = $2',
        [project, inbox.agent_id],
      );
      const own = messages.filter(({ recipientId }) => recipientId === inbox.agent_id);
      const { added, sequence } = loadedInto(held?.ids ?? [], Number(inbox.sequence), own);
      await MESSAGES.insert(sql, project, added);
      const values = [project, inbox.agent_id, sequence];
      await sql.query('update comunicate.inboxes set sequence = $3 where project = $1 and agent_id = $2', values);
    }
  });
}
