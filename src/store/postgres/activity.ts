// Heartbeats and the audit log. Every call writes both, so neither waits for the database's disk, and a call does not
// wait for their answer: what it sends next shares their round trip.
import { entry } from '../../base/collections.js';
import { timestamp } from '../../base/text.js';
import type { AuditEntry } from '../../records/team.js';
import type { AuditLog, Presence } from '../store.js';
import type { Snapshots } from './collections.js';
import type { Database } from './database.js';
import { IS_OUR_VERSION, unsynced } from './schema.js';
import { lockWaitMs, type Sql } from './session.js';
import { Table } from './tables.js';

const AUDIT = new Table<AuditEntry>('audit');
const ENTRIES_KEPT = 500_000;
const PRUNE_EVERY = 1000;
/** Within a call, a heartbeat younger than this is not written again. */
const HEARTBEAT_MS = 1000;
const heartbeatAt = (time: string, condition: string): string => `
  insert into comunicate.heartbeats (project, agent_id, seen_at) select $1, $3, ${time} where ${condition}
  on conflict (project, agent_id) do update set seen_at = excluded.seen_at`;
const HEARTBEAT = heartbeatAt('clock_timestamp()', unsynced('$2'));
const SYNCED_HEARTBEAT = heartbeatAt('coalesce($2, clock_timestamp())', IS_OUR_VERSION);
const APPEND = `${AUDIT.insertion(AUDIT.rowOf('', {} as AuditEntry), '$1')} where ${unsynced('$2')}
  returning position, pg_notify($3, 'audit')`;

export function presenceTable(database: Database, snapshots: Snapshots): Presence {
  const { project } = database;
  return {
    async touch(agentId, at) {
      if (at || !snapshots.inCall) return void (await database.query(SYNCED_HEARTBEAT, [project, at, agentId]));
      const { heartbeats, now } = await snapshots.current();
      if (Math.abs(now() - (entry(heartbeats, agentId) ?? 0)) < HEARTBEAT_MS) return;
      heartbeats[agentId] = now();
      await database.post((sql) => sql.query(HEARTBEAT, [project, lockWaitMs(database.address()), agentId]));
    },
    async read() {
      const { heartbeats } = await snapshots.current();
      return (agentId) => {
        const seenAt = entry(heartbeats, agentId);
        return seenAt === undefined ? undefined : timestamp(seenAt);
      };
    },
  };
}

export function auditTable(database: Database, snapshots: Snapshots): AuditLog {
  const { project } = database;
  const newestFirst = 'where project = $1 order by position desc';

  async function append(sql: Sql, audited: AuditEntry): Promise<void> {
    const values = [[AUDIT.rowOf(project, audited)], lockWaitMs(database.address()), database.channel];
    const [added] = await sql.query(APPEND, values);
    if (Number(added?.position) % PRUNE_EVERY !== 0) return;
    await database.query(
      `delete from comunicate.audit where project = $1
       and position <= (select position from comunicate.audit ${newestFirst} offset ${ENTRIES_KEPT} limit 1)`,
      [project],
    );
    // Every snapshot carries the heartbeats, so those of agents that are long gone must not pile up.
    await database.query(
      `delete from comunicate.heartbeats where project = $1 and seen_at < now() - interval '90 days'
       and agent_id not in (select id from comunicate.agents where project = $1)`,
      [project],
    );
  }

  return {
    append: (audited) => (snapshots.inCall ? database.post((sql) => append(sql, audited)) : append(database, audited)),
    load: (entries) => AUDIT.insert(database, project, entries),
    async recent(limit, keep) {
      await database.posted();
      const found = keep
        ? database.transaction((sql) => AUDIT.scan(sql, newestFirst, [project], limit, keep), { readOnly: true })
        : AUDIT.select(database, newestFirst, [project], limit);
      return (await found).reverse();
    },
  };
}
