// Heartbeats and the audit log. Every call writes both, so neither waits for the database's disk.
import { timestamp } from '../../core/answers/duration.js';
import type { AuditEntry } from '../../core/records/audit.js';
import type { AuditLog, Presence } from '../store.js';
import type { Database } from './database.js';
import { channelOf } from './listener.js';
import { Table } from './rows.js';
import { IS_OUR_VERSION } from './schema.js';

const AUDIT = new Table<AuditEntry>('audit');
const ENTRIES_KEPT = 500_000;
const PRUNE_EVERY = 1000;
const UNSYNCED = "set_config('synchronous_commit', 'off', true)";

export function presenceTable(database: Database): Presence {
  const { project } = database;
  return {
    async touch(agentId, at) {
      await database.query(
        `insert into comunicate.heartbeats (project, agent_id, seen_at)
         select $1, $2, coalesce($3, clock_timestamp()) where ${IS_OUR_VERSION}
         on conflict (project, agent_id) do update set seen_at = excluded.seen_at ${at ? '' : `returning ${UNSYNCED}`}`,
        [project, agentId, at],
      );
    },
    async read() {
      const rows = await database.query<{ row: [string, string] }>(
        'select json_build_array(agent_id, seen_at) as row from comunicate.heartbeats where project = $1',
        [project],
      );
      const seen = new Map(rows.map(({ row: [agentId, at] }) => [agentId, timestamp(Date.parse(at))]));
      return (agentId) => seen.get(agentId);
    },
  };
}

export function auditTable(database: Database): AuditLog {
  const { project } = database;
  const newestFirst = 'where project = $1 order by position desc';
  return {
    async append(entry) {
      const row = AUDIT.rowOf(project, entry);
      const [added] = await database.query(
        `${AUDIT.insertion(row)} where ${IS_OUR_VERSION} returning position, ${UNSYNCED}, pg_notify($2, 'audit')`,
        [[row], channelOf(project)],
      );
      if (Number(added?.position) % PRUNE_EVERY !== 0) return;
      await database.query(
        `delete from comunicate.audit where project = $1
         and position <= (select position from comunicate.audit ${newestFirst} offset ${ENTRIES_KEPT} limit 1)`,
        [project],
      );
    },
    load: (entries) => AUDIT.insert(database, project, entries),
    async recent(limit, keep) {
      const found = keep
        ? database.transaction((sql) => AUDIT.scan(sql, newestFirst, [project], limit, keep), { snapshot: true })
        : AUDIT.select(database, newestFirst, [project], limit);
      return (await found).reverse();
    },
  };
}
