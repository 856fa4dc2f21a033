import type { Access, WholeStore } from '../whole.js';
import type { Database } from './database.js';
import { connectionsTo, dataIn } from './index.js';
import { AUDIT } from './tables.js';

function wholeOf(database: Database): WholeStore {
  const { project } = database;
  return {
    ...dataIn(database),
    async clearMail() {
      await database.query('delete from comunicate.inboxes where project = $1', [project]);
    },
    async setLastSeen(agentId, at) {
      await database.query(
        `insert into comunicate.heartbeats (project, agent_id, seen_at) values ($1, $2, $3)
         on conflict (project, agent_id) do update set seen_at = excluded.seen_at`,
        [project, agentId, at],
      );
    },
    appendAudit: (entries) =>
      AUDIT.insert(
        database,
        entries.map((entry) => ({ project, ...AUDIT.rowOf(entry) })),
      ),
  };
}

/** All of `work` is one transaction: a reader sees one moment, and a writer changes everything or nothing. */
export function withWholeProject<T>(
  env: NodeJS.ProcessEnv,
  project: string,
  access: Access,
  work: (store: WholeStore) => Promise<T>,
): Promise<T> {
  const connections = connectionsTo(env, project);
  const { address } = connections;
  return connections
    .transaction(
      async (sql) => {
        if (access === 'write') {
          // In the order in which other writers take them. The project's own row holds back mail to a new inbox.
          await sql.query('select from comunicate.collections where project = $1 order by name for update', [project]);
          await sql.query('select from comunicate.inboxes where project = $1 order by agent_id for update', [project]);
          await sql.query('select from comunicate.projects where id = $1 for update', [project]);
        }
        return work(wholeOf({ project, address, query: sql.query.bind(sql), transaction: (inner) => inner(sql) }));
      },
      { snapshot: access === 'read', long: true },
    )
    .finally(() => connections.close());
}
