// Heartbeats and the audit log. Every call writes both, so neither waits for the database's disk, and a call does not
// wait for their answer: what it sends next shares their round trip.
import type { AuditEntry } from '../../core/records/audit.js';
import type { AuditLog, Presence } from '../store.js';
import type { Statement } from './batch.js';
import type { Database } from './database.js';
import { type Looks, lastSeenIn } from './look.js';
import { Table } from './rows.js';
import { IS_OUR_VERSION } from './schema.js';
import { lockWaitMs, type Sql } from './session.js';

const AUDIT = new Table<AuditEntry>('audit');
const ENTRIES_KEPT = 500_000;
const PRUNE_EVERY = 1000;
/** Within a call, a heartbeat younger than this is not written again. */
const HEARTBEAT_MS = 1000;
const HEARTBEAT = `insert into comunicate.heartbeats (project, agent_id, seen_at)
  select $1, $2, coalesce($3, clock_timestamp()) where ${IS_OUR_VERSION}
  on conflict (project, agent_id) do update set seen_at = excluded.seen_at`;

function unsynced(database: Database): Statement {
  const text = "select set_config('synchronous_commit', 'off', true), set_config('lock_timeout', $1, true)";
  return [text, [`${lockWaitMs(database.address())}`]];
}

export function presenceTable(database: Database, looks: Looks): Presence {
  const { project } = database;
  return {
    async touch(agentId, at) {
      const heartbeat: Statement = [HEARTBEAT, [project, agentId, at]];
      if (at || !looks.inCall) return void (await database.query(...heartbeat));
      const { heartbeats, now } = await looks.current();
      if (Math.abs(now() - (heartbeats.get(agentId) ?? 0)) < HEARTBEAT_MS) return;
      heartbeats.set(agentId, now());
      await database.post((sql) => sql.batch([unsynced(database), heartbeat]));
    },
    async read() {
      const look = await looks.current();
      return (agentId) => lastSeenIn(look, agentId);
    },
  };
}

export function auditTable(database: Database, looks: Looks): AuditLog {
  const { project } = database;
  const newestFirst = 'where project = $1 order by position desc';

  async function append(sql: Sql, entry: AuditEntry): Promise<void> {
    const row = AUDIT.rowOf(project, entry);
    const text = `${AUDIT.insertion(row, '$1')} where ${IS_OUR_VERSION} returning position, pg_notify($2, 'audit')`;
    const [, added] = await sql.batch([unsynced(database), [text, [[row], database.channel]]]);
    if (Number(added?.[0]?.position) % PRUNE_EVERY !== 0) return;
    await database.query(
      `delete from comunicate.audit where project = $1
       and position <= (select position from comunicate.audit ${newestFirst} offset ${ENTRIES_KEPT} limit 1)`,
      [project],
    );
    // Every look carries the heartbeats, so those of agents that are long gone must not pile up.
    await database.query(
      `delete from comunicate.heartbeats where project = $1 and seen_at < now() - interval '90 days'
       and agent_id not in (select id from comunicate.agents where project = $1)`,
      [project],
    );
  }

  return {
    append: (entry) => (looks.inCall ? database.post((sql) => append(sql, entry)) : append(database, entry)),
    load: (entries) => AUDIT.insert(database, project, entries),
    async recent(limit, keep) {
      await database.posted();
      const found = keep
        ? database.transaction((sql) => AUDIT.scan(sql, newestFirst, [project], limit, keep), { snapshot: true })
        : AUDIT.select(database, newestFirst, [project], limit);
      return (await found).reverse();
    },
  };
}
