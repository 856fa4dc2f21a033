import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { guardedOn, startPostgres } from '../support/postgres.js';
import { ok } from '../support/sandbox.js';
import { eventually, opened, serving, stopAll } from '../support/serve.js';

const database = await startPostgres();
test.after.each(stopAll);

test('an open board tells that the database is away, and is live again when it is back', async () => {
  const repo = guardedOn(database, { agents: { backend: {} }, hooks: false });
  const server = await serving(repo);
  const signIn = await fetch(`${server.url}board/pass`, {
    method: 'POST',
    headers: { Authorization: `Bearer ${repo.adminToken}` },
  });
  const feed = await opened(`${server.url}board/feed`, { token: (await signIn.json()).pass });
  const shows = (text) =>
    eventually(
      () => feed.text.includes(text),
      () => `${text} in ${feed.text}`,
    );
  ok(repo.as('backend').cli('claim', 'before.ts'));
  await shows('before.ts');

  await database.kill();
  await shows('cannot reach the database');
  await database.start();
  ok(repo.as('backend').cli('claim', 'after.ts'));
  await shows('after.ts');
  assert.not.match(feed.text + server.stdout + server.stderr, database.password);
  assert.is(await server.stop(), 0);
});

test.run();
