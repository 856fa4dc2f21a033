// Several statements in one round trip. After one that fails, the database skips the rest.
import { createHash } from 'node:crypto';
import pg from 'pg';

export type Statement = [text: string, values?: unknown[]];

const names = new Map<string, string>();

function nameOf(text: string): string {
  const name = names.get(text) ?? `comunicate_${createHash('sha256').update(text).digest('hex').slice(0, 24)}`;
  names.set(text, name);
  return name;
}

/** `prepared` holds the statements that this connection has parsed. Without it, none is kept for later. */
export function sendBatch(client: pg.Client, statements: Statement[], prepared?: Set<string>): Promise<unknown> {
  return new Promise((resolve, reject) => {
    const query = new pg.Query('', (error, results) => {
      if (error) return reject(error);
      for (const [text] of statements) prepared?.add(text);
      resolve(results);
    });
    // The driver would end each statement with a Sync, which the database answers in a packet of its own.
    query.submit = (connection) => {
      connection.stream.cork();
      for (const [text, values] of statements) {
        const name = prepared ? nameOf(text) : '';
        // A batch that failed may have got as far as parsing it.
        if (prepared && !prepared.has(text)) connection.close({ type: 'S', name }, true);
        if (!prepared?.has(text)) connection.parse({ name, text, types: [] }, true);
        connection.bind({ statement: name, values: values as string[] }, true);
        connection.describe({ type: 'P' }, true);
        connection.execute({}, true);
      }
      connection.sync();
      connection.stream.uncork();
    };
    client.query(query);
  });
}
