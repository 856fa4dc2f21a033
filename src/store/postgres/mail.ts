// An inbox's row is its lock and its counter. It is held until the commit, so sequences become visible in order.

import { timestamp } from '../../core/answers/duration.js';
import { firstPage, type PageSize } from '../../core/answers/page.js';
import { type MailQuery, type Message, matchesQuery } from '../../core/mail/messages.js';
import { checkAgentId } from '../../core/team/agents.js';
import type { Mail } from '../mail.js';
import type { Rows, Statement } from './batch.js';
import type { Database } from './database.js';
import { deliveries, loadMail, MESSAGES, withdrawals } from './delivery.js';
import { type Look, type Looks, NOW } from './look.js';
import { lockWaitMs, unsynced } from './session.js';
import { together } from './together.js';

const INBOX = 'project = $1 and agent_id = $2';
const UNREAD = 'project = $1 and recipient_id = $2 and read_at is null';
const LOCK = `select from comunicate.inboxes where ${INBOX} for update`;
const COUNTS = `select to_json(agent) as id, (
  select count(*)::int from comunicate.messages where project = $1 and recipient_id = agent and read_at is null
) as count from json_array_elements_text($2) agent`;
/** Taking a lock is a write, so an empty inbox is not locked. */
const LOCK_IF_UNREAD = `select from comunicate.inboxes where ${INBOX}
  and exists (select from comunicate.messages where ${UNREAD}) for update`;
const NO_NEWS_LEFT = `update comunicate.inboxes set announced = sequence where ${INBOX} and announced < sequence
  and not exists (select from comunicate.messages where ${UNREAD})`;
const MARK_READ = `with clock as (select ${NOW} as now), marked as (
  update comunicate.messages set read_at = to_timestamp(now / 1000) from clock
  where ${UNREAD} and sequence = any($3::bigint[])
) select now, pg_notify($4, 'inbox:' || $2) from clock`;
const READING_ORDER = 'order by priority desc, sequence';
/** Of callers that saw the same news, only the first moves the mark, and only it is given them. */
const ANNOUNCE = `with seen as (select sequence, announced from comunicate.inboxes where ${INBOX}), moved as (
  update comunicate.inboxes inbox set announced = seen.sequence from seen
  where ${INBOX} and inbox.announced = seen.announced and ${unsynced('$3')} returning seen.announced
) select to_json(t) as row from comunicate.messages t
  where ${UNREAD} and sequence > (select announced from moved) ${READING_ORDER}`;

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

/** The look, once it has learnt what `COUNTS` found. An inbox with nothing unread has no news. */
function withCounts(look: Look, counts: Rows = [], announced?: string): Look {
  const [unread, withNews] = [new Map(look.unread), new Set(look.withNews)];
  for (const { id, count } of counts as { id: string; count: number }[]) {
    unread.set(id, count);
    if (count === 0 || id === announced) withNews.delete(id);
  }
  return { ...look, unread, withNews };
}

export function mailTables(database: Database, looks: Looks): Mail {
  const { project } = database;
  const inboxOf = (agentId: string): string[] => {
    checkAgentId(agentId);
    return [project, agentId];
  };

  const counting = (...agentIds: string[]): Statement => [COUNTS, [project, agentIds]];
  const paging = (agentId: string, { limit }: PageSize): Statement =>
    MESSAGES.selection(`where ${UNREAD} ${READING_ORDER}`, inboxOf(agentId), limit);

  const countAll = together((agentIds: string[]) =>
    looks.writing(async () => {
      const counts = await database.query(...counting(...agentIds));
      return [new Map(counts.map(({ id, count }) => [id, count as number])), (look) => withCounts(look, counts)];
    }),
  );

  return {
    deliver: deliveries(database, looks),
    withdraw: withdrawals(database, looks),

    async unreadCount(agentId) {
      checkAgentId(agentId);
      return (await looks.current()).unread.get(agentId) ?? (await countAll(agentId)).get(agentId) ?? 0;
    },

    peek: (agentId, size) =>
      looks.writing(async () => {
        const [found, counts] = await database.batch([paging(agentId, size), counting(agentId)]);
        return [firstPage(MESSAGES.itemsOf(found), size), (look) => withCounts(look, counts)];
      }),

    async take(agentId, size, signal) {
      const inbox = inboxOf(agentId);
      return looks.writing(() =>
        database.transaction<[Message[], (look: Look) => Look]>(async (sql) => {
          const [locked, found] = await sql.batch([[LOCK_IF_UNREAD, inbox], paging(agentId, size)]);
          const taken = locked?.length && !signal?.aborted ? firstPage(MESSAGES.itemsOf(found), size) : [];
          if (taken.length === 0) {
            const [counts] = await sql.finish([counting(agentId)]);
            return [[], (look) => withCounts(look, counts)];
          }
          const [marked, counts] = await sql.finish([
            [MARK_READ, [...inbox, `{${taken.map(({ sequence }) => sequence)}}`, database.channel]],
            counting(agentId),
            [NO_NEWS_LEFT, inbox],
          ]);
          const readAt = timestamp(Number(marked?.[0]?.now));
          return [taken.map((message) => ({ ...message, readAt })), (look) => withCounts(look, counts)];
        }),
      );
    },

    async announce(agentId) {
      const inbox = inboxOf(agentId);
      if (!(await looks.current()).withNews.has(agentId)) return [];
      const announcing: Statement = [ANNOUNCE, [...inbox, lockWaitMs(database.address())]];
      return looks.writing(async () => {
        const [found, counts] = await database.batch([announcing, counting(agentId)]);
        return [MESSAGES.itemsOf(found), (look) => withCounts(look, counts, agentId)];
      });
    },

    async archiveRead(agentId) {
      const inbox = inboxOf(agentId);
      const archive = `update comunicate.messages set archived = true
        where project = $1 and recipient_id = $2 and read_at is not null and not archived returning sequence`;
      const [, moved = []] = await database.transaction((sql) =>
        sql.finish([
          [LOCK, inbox],
          [archive, inbox],
        ]),
      );
      return moved.length;
    },

    async search(query, limit) {
      if (query.recipientId !== undefined) checkAgentId(query.recipientId);
      const [clauses, values] = conditionsOf(project, query);
      if (query.text === undefined) return MESSAGES.select(database, clauses, values, limit);
      const matches = (message: Message): boolean => matchesQuery(message, query);
      return database.transaction((sql) => MESSAGES.scan(sql, clauses, values, limit, matches), { snapshot: true });
    },

    everything: () => MESSAGES.select(database, 'where project = $1 order by recipient_id, sequence', [project]),

    load: (messages) => loadMail(database, messages).finally(() => looks.forget()),

    async clear() {
      await database.query('delete from comunicate.inboxes where project = $1', [project]);
      looks.forget();
    },
  };
}
