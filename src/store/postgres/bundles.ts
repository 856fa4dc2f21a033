import type { Bundles } from '../store.js';
import type { Database } from './database.js';

/** A bundle is kept in parts, so that no size is too much for one value or one wait. */
const PART_BYTES = 256 * 1024;
const ITS_PARTS = 'from comunicate.bundles where project = $1 and handoff_id = $2';

export function bundleTable(database: Database): Bundles {
  const { project } = database;
  return {
    put: (id, bundle) =>
      database.transaction(async (sql) => {
        await sql.query(`delete ${ITS_PARTS}`, [project, id]);
        for (let part = 0; part === 0 || part * PART_BYTES < bundle.length; part++) {
          await sql.query('insert into comunicate.bundles (project, handoff_id, part, bytes) values ($1, $2, $3, $4)', [
            project,
            id,
            part,
            bundle.subarray(part * PART_BYTES, (part + 1) * PART_BYTES),
          ]);
        }
      }),
    async get(id) {
      const parts = await database.query<{ bytes: Buffer }>(`select bytes ${ITS_PARTS} order by part`, [project, id]);
      return parts.length > 0 ? Buffer.concat(parts.map(({ bytes }) => bytes)) : undefined;
    },
    async remove(id) {
      await database.transaction((sql) => sql.query(`delete ${ITS_PARTS}`, [project, id]));
    },
  };
}
