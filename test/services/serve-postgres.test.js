// `serve` on the PostgreSQL store: other clones, and a database that goes away.
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { startPostgres, twoClones } from '../support/postgres.js';
import { ok, refused } from '../support/sandbox.js';
import { asked, connect, eventually, feed, serving, stopAll } from '../support/serve.js';

const database = await startPostgres();
const [here, there] = twoClones(database);
const server = await serving(here);
const { pass } = JSON.parse((await asked(`${server.url}board/pass`, { method: 'POST', token: here.adminToken })).text);
const board = await feed(server, pass);
const { call } = await connect(server, here.tokens.backend);
test.after(stopAll);

test('a claim over HTTP refuses a commit in another clone, and the board shows both', async () => {
  assert.is((await call('claim_file', { filePath: 'src/web/a.ts' })).claims.length, 1);
  refused(there.as('frontend').commit({ 'src/web/a.ts': 'x' }), 'claimed-by-other');
  await eventually(() => board.view().refusals?.[0]?.actor === 'frontend');
  assert.is(board.view().claims[0].path, 'src/web/a.ts');
});

test('while the database is away callers are turned away, and the same session and page go on after it', async () => {
  await database.kill();
  await eventually(() => board.view().failure);
  assert.is((await call('get_unread_count').catch((error) => error)).code, 503);
  assert.not.match(board.text + server.stderr, database.password);

  await database.start();
  ok(there.as('frontend').cli('send', 'backend', 'back again'));
  await eventually(() => !board.view().failure && board.view().threads[0]?.posts[0].content === 'back again');
  assert.is((await call('get_agent_messages')).messages[0].content, 'back again');
  assert.is(await server.stop(), 0);
});

test.run();
