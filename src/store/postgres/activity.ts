// Heartbeats and the audit log. Every call writes both, so neither waits for the database's disk, and a call does not
// wait for their answer: what it sends next shares their round trip.
import type { AuditEntry } from '../../core/records/audit.js';
import { entry } from '../../core/team/agents.js';
import type { AuditLog, Presence } from '../store.js';
import type { Database } from './database.js';
import { type Looks, lastSeenIn } from './look.js';
import { IS_OUR_VERSION } from './migrations.js';
import { Table } from './rows.js';
import { lockWaitMs, type Sql, unsynced } from './session.js';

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

export function presenceTable(database: Database, looks: Looks): Presence {
  const { project } = database;
  return {
    async touch(agentId, at) {
      if (at || !looks.inCall) return void (await database.query(SYNCED_HEARTBEAT, [project, at, agentId]));
      const { heartbeats, now } = await looks.current();
      if (Math.abs(now() - (entry(heartbeats, agentId) ?? 0)) < HEARTBEAT_MS) return;
      heartbeats[agentId] = now();
      await database.post((sql) => sql.query(HEARTBEAT, [project, lockWaitMs(database.address()), agentId]));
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

  async function append(sql: Sql, audited: AuditEntry): Promise<void> {
    const values = [[AUDIT.rowOf(project, audited)], lockWaitMs(database.address()), database.channel];
    const [added] = await sql.query(APPEND, values);
    if (Number(added?.position) % PRUNE_EVERY !== 0) return;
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
    append: (audited) => (looks.inCall ? database.post((sql) => append(sql, audited)) : append(database, audited)),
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
