// An inbox's row is its lock and its counter. It is held until the commit, so sequences become visible in order.

import { timestamp } from '../../core/answers/duration.js';
import { firstPage, type PageSize } from '../../core/answers/page.js';
import { loadedInto, type MailQuery, type Message, matchesQuery } from '../../core/mail/messages.js';
import { checkAgentId } from '../../core/team/agents.js';
import type { Mail } from '../mail.js';
import { NOW } from './collection.js';
import type { Database } from './database.js';
import { channelOf } from './listener.js';
import { Table } from './rows.js';
import type { Sql } from './session.js';

const MESSAGES = new Table<Message>('messages');
const INBOX = 'project = $1 and agent_id = $2';
const UNREAD = 'project = $1 and recipient_id = $2 and read_at is null';
const NEWS = `${UNREAD} and sequence > (select announced from comunicate.inboxes where ${INBOX})`;
const READING_ORDER = 'order by priority desc, sequence';

/** All of a query but its text, whose case is folded by the core's rule and not by the database's locale. */
function conditionsOf(project: string, query: MailQuery): [clauses: string, values: unknown[]] {
  const conditions = Object.entries({
    'project = ?': project,
    'recipient_id = ?': query.recipientId,
    'id = ?': query.id,
    'thread_id = ?': query.threadId,
    '? in (sender_id, recipient_id)': query.participantId,
    '(read_at is not null) = ?': query.read,
    'sequence < ?': query.before === Infinity ? undefined : query.before,
    'sequence > ?': query.after,
  }).filter(([, value]) => value !== undefined);
  const where = conditions.map(([condition], at) => condition.replace('?', () => `$${at + 1}`)).join(' and ');
  const order = query.recipientId === undefined ? 'sent_at desc, recipient_id, sequence desc' : 'sequence desc';
  return [`where ${where} order by ${order}`, conditions.map(([, value]) => value)];
}

export function mailTables(database: Database): Mail {
  const { project } = database;
  const inboxOf = (agentId: string): string[] => {
    checkAgentId(agentId);
    return [project, agentId];
  };

  /** Locks the inboxes in one order, so that two senders cannot each wait for the other. Gives their sequences. */
  async function advance(sql: Sql, agentIds: string[], step: number): Promise<Map<string, number>> {
    const rows = await sql.query<{ id: string; sequence: string }>(
      `insert into comunicate.inboxes as inbox (project, agent_id, sequence)
       select $1, id, $3 from json_array_elements_text($2) id group by id order by id
       on conflict (project, agent_id) do update set sequence = inbox.sequence + $3
       returning agent_id as id, sequence, pg_notify($4, 'inbox:' || agent_id)`,
      [project, agentIds, step, channelOf(project)],
    );
    return new Map(rows.map(({ id, sequence }) => [id, Number(sequence)]));
  }

  const page = async (sql: Sql, agentId: string, size: PageSize): Promise<Message[]> =>
    firstPage(await MESSAGES.select(sql, `where ${UNREAD} ${READING_ORDER}`, inboxOf(agentId), size.limit), size);

  async function hasAny(agentId: string, condition: string): Promise<boolean> {
    const rows = await database.query(`select from comunicate.messages where ${condition} limit 1`, inboxOf(agentId));
    return rows.length > 0;
  }

  function holding<T>(agentId: string, work: (sql: Sql) => Promise<T>): Promise<T> {
    const inbox = inboxOf(agentId);
    return database.transaction(async (sql) => {
      await sql.query(`select from comunicate.inboxes where ${INBOX} for update`, inbox);
      return work(sql);
    });
  }

  async function loadInbox(sql: Sql, agentId: string, last: number, messages: Message[]): Promise<void> {
    const [held] = await sql.query<{ ids: string[] | null }>(
      'select json_agg(id) as ids from comunicate.messages where project = $1 and recipient_id = $2',
      inboxOf(agentId),
    );
    const { added, sequence } = loadedInto(held?.ids ?? [], last, messages);
    await MESSAGES.insert(sql, project, added);
    await sql.query(`update comunicate.inboxes set sequence = $3 where ${INBOX}`, [project, agentId, sequence]);
  }

  return {
    async deliver(letter, recipientIds) {
      recipientIds.forEach(checkAgentId);
      await database.transaction(async (sql) => {
        const sequences = [...(await advance(sql, recipientIds, 1))];
        const messages = sequences.map(([recipientId, sequence]) => ({ ...letter, recipientId, sequence }));
        await MESSAGES.insert(sql, project, messages);
      });
    },

    async unreadCount(agentId) {
      const [found] = await database.query(
        `select count(*) from comunicate.messages where ${UNREAD}`,
        inboxOf(agentId),
      );
      return Number(found?.count);
    },

    peek: (agentId, size) => page(database, agentId, size),

    async take(agentId, size, signal) {
      if (!(await hasAny(agentId, UNREAD))) return [];
      return holding(agentId, async (sql) => {
        const taken = await page(sql, agentId, size);
        if (signal?.aborted) return [];
        const [marked] = await sql.query<{ now: number }>(
          `with clock as (select ${NOW} as now), marked as (
             update comunicate.messages set read_at = to_timestamp(now / 1000) from clock
             where ${UNREAD} and sequence = any($3::bigint[])
           ) select now, pg_notify($4, 'inbox:' || $2) from clock`,
          [project, agentId, `{${taken.map(({ sequence }) => sequence)}}`, channelOf(project)],
        );
        return taken.map((message) => ({ ...message, readAt: timestamp(Number(marked?.now)) }));
      });
    },

    async announce(agentId) {
      if (!(await hasAny(agentId, NEWS))) return [];
      return holding(agentId, async (sql) => {
        const news = await MESSAGES.select(sql, `where ${NEWS} ${READING_ORDER}`, inboxOf(agentId));
        await sql.query(`update comunicate.inboxes set announced = sequence where ${INBOX}`, inboxOf(agentId));
        return news;
      });
    },

    archiveRead: async (agentId) =>
      holding(agentId, async (sql) => {
        const moved = await sql.query(
          `update comunicate.messages set archived = true
           where project = $1 and recipient_id = $2 and read_at is not null and not archived returning sequence`,
          inboxOf(agentId),
        );
        return moved.length;
      }),

    async search(query, limit) {
      if (query.recipientId !== undefined) checkAgentId(query.recipientId);
      const [clauses, values] = conditionsOf(project, query);
      if (query.text === undefined) return MESSAGES.select(database, clauses, values, limit);
      const matches = (message: Message): boolean => matchesQuery(message, query);
      return database.transaction((sql) => MESSAGES.scan(sql, clauses, values, limit, matches), { snapshot: true });
    },

    everything: () => MESSAGES.select(database, 'where project = $1 order by recipient_id, sequence', [project]),

    async load(messages) {
      const recipients = [...new Set(messages.map(({ recipientId }) => recipientId))];
      recipients.forEach(checkAgentId);
      await database.transaction(async (sql) => {
        for (const [agentId, last] of await advance(sql, recipients, 0)) {
          const own = messages.filter(({ recipientId }) => recipientId === agentId);
          await loadInbox(sql, agentId, last, own);
        }
      });
    },

    async clear() {
      await database.query('delete from comunicate.inboxes where project = $1', [project]);
    },
  };
}
