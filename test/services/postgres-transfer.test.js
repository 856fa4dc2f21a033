import { deepStrictEqual as same } from 'node:assert';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { openFileStore } from '../../src/store/files/index.js';
import { openPostgresStore } from '../../src/store/postgres/index.js';
import { guardedOn, newProjectId, startPostgres } from '../support/postgres.js';
import { guarded, ok, refused } from '../support/sandbox.js';
import { fill } from '../support/store-samples.js';
import { movesWhole, overwritesOnlyWhenTold, workIn } from '../support/transfer.js';

const server = await startPostgres();
const bare = { agents: {}, hooks: false };

function inFiles() {
  const repo = guarded(bare);
  return { repo, store: openFileStore(repo.path('.git/comunicate'), true) };
}

function inDatabase() {
  const repo = guardedOn(server, bare);
  return { repo, store: openPostgresStore(server.env(), repo.project) };
}

test('everything moves from files to the database', () => movesWhole(inFiles(), inDatabase()));

test('everything moves from the database to files', () => movesWhole(inDatabase(), inFiles()));

test('an import replaces data only when told to, and saves it first', () => overwritesOnlyWhenTold(inDatabase()));

test('an import that fails at its last step leaves nothing behind', async () => {
  const [from, to] = [inFiles(), inDatabase()];
  await fill(from.store);
  const { file } = from.repo.json('store', 'export', '../all.jsonl');
  const before = await workIn(to.store);
  await server.sql("alter table comunicate.agents add constraint no_ann check (id <> 'ann') not valid");
  const { code, stderr } = to.repo.cli('store', 'import', file);
  await server.sql('alter table comunicate.agents drop constraint no_ann');
  assert.is(code, 3);
  assert.match(stderr, 'no_ann');
  same(await workIn(to.store), before);
});

test('a team moves to the database and back, and its tokens and claims hold throughout', () => {
  const repo = guarded().with(server.env());
  const move = (store, ...flags) => {
    ok(repo.cli('store', 'export', '../team.jsonl', '--force'));
    ok(repo.write({ '.comunicaterc': JSON.stringify({ store }) }).cli('apply'));
    assert.is(repo.json('store', 'import', '../team.jsonl', ...flags).keptAdminToken, false);
  };
  ok(repo.as('backend').cli('claim', 'src/web/a.ts'));
  move({ postgres: true, project: newProjectId() });
  refused(repo.as('frontend').commit({ 'src/web/a.ts': '1' }), 'claimed-by-other');
  ok(repo.as('backend').cli('release'));
  move({}, '--replace');
  ok(repo.as('frontend').commit({ 'src/web/a.ts': '1' }));
  ok(repo.as('backend').with({ COMUNICATE_ADMIN_TOKEN: repo.adminToken }).cli('rotate-token', 'devops'));
});

test.run();
