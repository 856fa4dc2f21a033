import { readFileSync } from 'node:fs';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { MIGRATIONS } from '../../src/store/postgres/migrations.js';
import { startPostgres } from '../support/postgres.js';
import { ok, repository } from '../support/sandbox.js';
import { addCommits, CONFIG, frozen, goesOn } from '../support/version-1-work.js';

const server = await startPostgres();

test('a database of version 1 is migrated, and the work in it goes on', async () => {
  await server.sql(`create schema comunicate;
    create table comunicate.migrations (version integer primary key, applied_at timestamptz not null default now());
    insert into comunicate.migrations values (1);
    ${MIGRATIONS[0]}
    ${readFileSync(frozen('postgres.sql'), 'utf8')}`);
  const config = JSON.stringify({ ...CONFIG, store: { postgres: true, project: 'shop' } });
  const repo = repository({ remote: true, files: { '.comunicaterc': config } }).with(server.env());
  ok(repo.cli('install-hooks'));
  addCommits(repo);
  goesOn(repo);
  assert.equal(
    await server.sql("select stage, history -> -1 ->> 'event' as last from comunicate.tasks where id = 'T7'"),
    [{ stage: 'landed', last: 'landed' }],
  );
  assert.equal(await server.sql('select max(version) from comunicate.migrations'), [{ max: 2 }]);
});

test.run();
