// Several statements in one round trip. After one that fails, the database skips the rest.
import { createHash } from 'node:crypto';
import type { Client, Connection, FieldDef } from 'pg';
import { pg } from './driver.js';

export type Statement = [text: string, values?: unknown[]];
export type Rows<Row = Record<string, unknown>> = Row[];

type Column = { name: string; parse: (text: string) => unknown };
type Fields = (string | null)[];
/** By its text, each statement that a connection has parsed, with the columns that it gives. */
export type Prepared = Map<string, Column[]>;

const names = new Map<string, string>();

function nameOf(text: string): string {
  if (!names.has(text)) names.set(text, `comunicate_${createHash('sha256').update(text).digest('hex').slice(0, 24)}`);
  return names.get(text) as string;
}

/** The driver would end each statement with a Sync, which the database answers in a packet of its own. */
function write(connection: Connection, statements: Statement[], prepared?: Prepared): void {
  connection.stream.cork();
  for (const [text, values] of statements) {
    const [name, isNew] = [prepared ? nameOf(text) : '', !prepared?.has(text)];
    // A batch that failed may have got as far as parsing it.
    if (isNew && prepared) connection.close({ type: 'S', name }, true);
    if (isNew) connection.parse({ name, text, types: [] }, true);
    connection.bind({ statement: name, values: values as string[] }, true);
    if (isNew) connection.describe({ type: 'P' }, true);
    connection.execute({}, true);
  }
  connection.sync();
  connection.stream.uncork();
}

function rowOf(columns: Column[], fields: Fields): Rows[number] {
  const row: Rows[number] = {};
  columns.forEach(({ name, parse }, at) => {
    row[name] = fields[at] === null ? null : parse(fields[at] as string);
  });
  return row;
}

/** Gives the rows of each statement. Without `prepared`, none is kept for later. */
export async function sendBatch(client: Client, statements: Statement[], prepared?: Prepared): Promise<Rows[]> {
  const columns = statements.map(([text]) => prepared?.get(text) ?? []);
  const answers = statements.map((): Fields[] => []);
  let at = 0;
  await new Promise<void>((resolve, reject) => {
    const query = new pg.Query('', (error) => (error ? reject(error) : resolve()));
    const handlers = {
      submit: (connection: Connection) => write(connection, statements, prepared),
      handleRowDescription({ fields }: { fields: FieldDef[] }) {
        columns[at] = fields.map(({ name, dataTypeID }) => ({ name, parse: client.getTypeParser(dataTypeID) }));
      },
      handleDataRow: ({ fields }: { fields: Fields }) => answers[at]?.push(fields),
      handleCommandComplete: () => at++,
    };
    client.query(Object.assign(query, handlers));
  });
  return statements.map(([text], index) => {
    const own = columns[index] as Column[];
    prepared?.set(text, own);
    return (answers[index] as Fields[]).map((fields) => rowOf(own, fields));
  });
}
