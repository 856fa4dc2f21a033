// Mail in PostgreSQL. An inbox's row is its lock and its counter. The lock is held until the commit, so sequences
// become visible in order.
import { firstPage, type PageSize } from '../../base/limits.js';
import { timestamp } from '../../base/text.js';
import { isNoticeOnTopic, loadedInto, type MailQuery, type Message, matchesQuery } from '../../records/messages.js';
import { checkAgentId } from '../../records/team.js';
import type { Mail } from '../store.js';
import { type CollectionSnapshot, NOW, type Snapshots } from './collections.js';
import type { Database } from './database.js';
import { unsynced } from './schema.js';
import { lockWaitMs, type Rows, type Statement } from './session.js';
import { Table } from './tables.js';

const MESSAGES = new Table<Message>('messages');
const INBOX = 'project = $1 and agent_id = $2';
const UNREAD = 'project = $1 and recipient_id = $2 and read_at is null';
const LOCK = `select from comunicate.inboxes where ${INBOX} for update`;
const COUNTS = `select to_json(agent) as id, (
  select count(*)::int from comunicate.messages where project = $1 and recipient_id = agent and read_at is null
) as count from json_array_elements_text($2) agent`;
/** Taking a lock is a write, so an empty inbox is not locked. */
const LOCK_IF_UNREAD = `select from comunicate.inboxes where ${INBOX}
  and exists (select from comunicate.messages where ${UNREAD}) for update`;
const ALL_ANNOUNCED = `update comunicate.inboxes set announced = sequence where ${INBOX} and announced < sequence
  and not exists (select from comunicate.messages where ${UNREAD})`;
const MARK_READ = `with clock as (select ${NOW} as now), marked as (
  update comunicate.messages set read_at = to_timestamp(now / 1000) from clock
  where ${UNREAD} and sequence = any($3::bigint[])
) select now, pg_notify($4, 'inbox:' || $2) from clock`;
const READING_ORDER = 'order by priority desc, sequence';
/** Of callers that saw the same new mail, only the first moves the mark, and only it is given them. */
const ANNOUNCE = `with seen as (select sequence, announced from comunicate.inboxes where ${INBOX}), moved as (
  update comunicate.inboxes inbox set announced = seen.sequence from seen
  where ${INBOX} and inbox.announced = seen.announced and ${unsynced('$3')} returning seen.announced
) select to_json(t) as row from comunicate.messages t
  where ${UNREAD} and sequence > (select announced from moved) ${READING_ORDER}`;

/** Makes or locks the inboxes in the list `$2`, in one order, so that two senders cannot each wait for the other. */
const LOCK_ALL = `insert into comunicate.inboxes (project, agent_id)
  select $1, id from json_array_elements_text($2) id group by id order by id
  on conflict (project, agent_id) do update set sequence = 0 where false`;
const SHARED_COLUMNS = Object.keys(MESSAGES.rowOf('', {} as Message))
  .filter((column) => column !== 'recipient_id' && column !== 'sequence')
  .map((column) => `"${column}"`);
/** Puts the message `$4` into each inbox in the list `$2`. */
const DELIVER = `with inbox as (
  update comunicate.inboxes set sequence = sequence + 1
  where project = $1 and agent_id = any(array(select json_array_elements_text($2)))
  returning agent_id, sequence, pg_notify($3, 'inbox:' || agent_id)
) insert into comunicate.messages (recipient_id, sequence, ${SHARED_COLUMNS})
  select agent_id, inbox.sequence, ${SHARED_COLUMNS} from inbox, json_populate_record(null::comunicate.messages, $4)`;
/** Marks as read the notices on the topic `$4` in each inbox in the list `$2`, except the one with the id `$5`. */
const WITHDRAW = `update comunicate.messages set read_at = date_trunc('milliseconds', clock_timestamp())
  where project = $1 and recipient_id = any(array(select json_array_elements_text($2))) and thread_id = $4
    and read_at is null and reply_to is null and id is distinct from $5
  returning pg_notify($3, 'inbox:' || recipient_id)`;

/** Makes one `run` of all the calls that come before the process next waits for anything. */
function together<Item, Result>(run: (items: Item[]) => Promise<Result>): (item: Item) => Promise<Result> {
  let next: { items: Item[]; result: Promise<Result> } | undefined;
  return (item) => {
    if (!next) {
      const items: Item[] = [];
      const result = new Promise((resolve) => queueMicrotask(() => process.nextTick(resolve))).then(() => {
        next = undefined;
        return run(items);
      });
      next = { items, result };
    }
    next.items.push(item);
    return next.result;
  };
}

/** All of a query but its text, whose case is folded by `matchesQuery` and not by the database's locale. */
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

/** The snapshot, once it has learnt what `COUNTS` found. An inbox with nothing unread has nothing to announce. */
function withCounts(snapshot: CollectionSnapshot, counts: Rows = [], announced?: string): CollectionSnapshot {
  const [unread, unannounced] = [new Map(snapshot.unread), new Set(snapshot.unannounced)];
  for (const { id, count } of counts as { id: string; count: number }[]) {
    unread.set(id, count);
    if (count === 0 || id === announced) unannounced.delete(id);
  }
  return { ...snapshot, unread, unannounced };
}

async function loadMail(database: Database, messages: Message[]): Promise<void> {
  const { project, channel } = database;
  const recipients = [...new Set(messages.map(({ recipientId }) => recipientId))];
  recipients.forEach(checkAgentId);
  await database.transaction(async (sql) => {
    await sql.query(LOCK_ALL, [project, recipients]);
    for (const agentId of recipients) {
      const [held] = await sql.query<{ ids: string[] | null; sequence: string }>(
        `select sequence, (select json_agg(id) from comunicate.messages where project = $1 and recipient_id = $2) as ids
         from comunicate.inboxes where ${INBOX}`,
        [project, agentId],
      );
      const own = messages.filter(({ recipientId }) => recipientId === agentId);
      const { added, sequence } = loadedInto(held?.ids ?? [], Number(held?.sequence), own);
      await MESSAGES.insert(sql, project, added);
      await sql.query(
        `update comunicate.inboxes set sequence = $3 where ${INBOX} returning pg_notify($4, 'inbox:' || agent_id)`,
        [project, agentId, sequence, channel],
      );
    }
  });
}

export function mailTables(database: Database, snapshots: Snapshots): Mail {
  const { project } = database;
  const inboxOf = (agentId: string): string[] => {
    checkAgentId(agentId);
    return [project, agentId];
  };

  const counting = (...agentIds: string[]): Statement => [COUNTS, [project, agentIds]];
  const paging = (agentId: string, { limit }: PageSize): Statement =>
    MESSAGES.selection(`where ${UNREAD} ${READING_ORDER}`, inboxOf(agentId), limit);

  const countAll = together((agentIds: string[]) =>
    snapshots.writing(async () => {
      const counts = await database.query(...counting(...agentIds));
      return [
        new Map(counts.map(({ id, count }) => [id, count as number])),
        (snapshot) => withCounts(snapshot, counts),
      ];
    }),
  );

  /** Changes that are made at once share one round trip, and keep their order. */
  const changeInboxes = together((changes: { agentIds: string[]; statements: Statement[]; isDelivery?: boolean }[]) =>
    snapshots.writing(async () => {
      const agentIds = changes.flatMap((change) => change.agentIds);
      const statements = changes.flatMap((change) => change.statements);
      const recipients = changes.flatMap((change) => (change.isDelivery ? change.agentIds : []));
      await database.transaction((sql) => sql.finish([[LOCK_ALL, [project, agentIds]], ...statements]));
      return [
        undefined,
        (snapshot) => ({
          ...snapshot,
          unannounced: new Set([...snapshot.unannounced, ...recipients]),
          unread: new Map(),
        }),
      ];
    }),
  );

  return {
    async deliver(message, agentIds) {
      agentIds.forEach(checkAgentId);
      const inboxes = [project, agentIds, database.channel];
      const statements: Statement[] = [[DELIVER, [...inboxes, MESSAGES.rowOf(project, message as Message)]]];
      if (isNoticeOnTopic(message)) statements.push([WITHDRAW, [...inboxes, message.threadId, message.id]]);
      if (agentIds.length > 0) await changeInboxes({ agentIds, statements, isDelivery: true });
    },

    async withdraw(agentId, threadId) {
      checkAgentId(agentId);
      const values = [project, [agentId], database.channel, threadId, null];
      await changeInboxes({ agentIds: [agentId], statements: [[WITHDRAW, values]] });
    },

    async unreadCount(agentId) {
      checkAgentId(agentId);
      return (await snapshots.current()).unread.get(agentId) ?? (await countAll(agentId)).get(agentId) ?? 0;
    },

    peek: (agentId, size) =>
      snapshots.writing(async () => {
        const [found, counts] = await database.batch([paging(agentId, size), counting(agentId)]);
        return [firstPage(MESSAGES.itemsOf(found), size), (snapshot) => withCounts(snapshot, counts)];
      }),

    async take(agentId, size, signal) {
      const inbox = inboxOf(agentId);
      return snapshots.writing(() =>
        database.transaction<[Message[], (snapshot: CollectionSnapshot) => CollectionSnapshot]>(async (sql) => {
          const [locked, found] = await sql.batch([[LOCK_IF_UNREAD, inbox], paging(agentId, size)]);
          const taken = locked?.length && !signal?.aborted ? firstPage(MESSAGES.itemsOf(found), size) : [];
          if (taken.length === 0) {
            const [counts] = await sql.finish([counting(agentId)]);
            return [[], (snapshot) => withCounts(snapshot, counts)];
          }
          const [marked, counts] = await sql.finish([
            [MARK_READ, [...inbox, `{${taken.map(({ sequence }) => sequence)}}`, database.channel]],
            counting(agentId),
            [ALL_ANNOUNCED, inbox],
          ]);
          const readAt = timestamp(Number(marked?.[0]?.now));
          return [taken.map((message) => ({ ...message, readAt })), (snapshot) => withCounts(snapshot, counts)];
        }),
      );
    },

    async announce(agentId) {
      const inbox = inboxOf(agentId);
      if (!(await snapshots.current()).unannounced.has(agentId)) return [];
      const announcing: Statement = [ANNOUNCE, [...inbox, lockWaitMs(database.address())]];
      return snapshots.writing(async () => {
        const [found, counts] = await database.batch([announcing, counting(agentId)]);
        return [MESSAGES.itemsOf(found), (snapshot) => withCounts(snapshot, counts, agentId)];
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
      return database.transaction((sql) => MESSAGES.scan(sql, clauses, values, limit, matches), { readOnly: true });
    },

    everything: () => MESSAGES.select(database, 'where project = $1 order by recipient_id, sequence', [project]),

    load: (messages) => loadMail(database, messages).finally(() => snapshots.forget()),

    async clear() {
      await database.query('delete from comunicate.inboxes where project = $1', [project]);
      snapshots.forget();
    },
  };
}
