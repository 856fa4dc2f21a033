import { deepStrictEqual as same } from 'node:assert';
import { setTimeout as sleep } from 'node:timers/promises';
import pg from 'pg';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { openPostgresStore } from '../../src/store/postgres/index.js';
import { closeSessions, connect } from '../support/mcp.js';
import { guardedOn, newProjectId, startPostgres } from '../support/postgres.js';
import { ok } from '../support/sandbox.js';
import { claim, eventually, failureOf, letter, put, STATES } from '../support/store-samples.js';

// Left to itself, this server acknowledges a commit that is still only in its memory.
const server = await startPostgres({ synchronous_commit: 'off', wal_writer_delay: '10s' });
const opened = [];

async function newProject() {
  const project = newProjectId();
  const open = (login) => opened[opened.push(openPostgresStore(server.env(login), project)) - 1];
  await open().create();
  return open;
}

const succeeds = (promise) =>
  promise.then(
    () => true,
    () => false,
  );
const listeners = async () => (await server.sql("select from pg_stat_activity where query like 'listen %'")).length;

test.after.each(async () => {
  server.thaw();
  await closeSessions();
  await Promise.all(opened.splice(0).map((store) => store.close()));
  await server.start();
});

test('a database killed under load loses nothing that was acknowledged, and doubles nothing', async () => {
  const open = await newProject();
  const [claimed, sent, kinds] = [[], [], new Set()];
  let running = true;
  const work = async (_, who) => {
    const store = open();
    for (let round = 0; running; round++) {
      const id = `${who}-${round}`;
      try {
        await store.claims.update(({ sequence, claims }) => ({
          state: { sequence: sequence + 1, claims: [...claims, claim(sequence + 1, { path: id })] },
        }));
        claimed.push(id);
        await store.mail.deliver(letter(id), ['ann', 'bob']);
        sent.push(id);
      } catch (error) {
        kinds.add(error.kind);
        await sleep(50);
      }
    }
  };
  const workers = Array.from({ length: 8 }, work);
  const progress = (from) => eventually(() => sent.length >= from + 30, 'more work');
  try {
    for (let kills = 0; kills < 3; kills++) {
      await progress(sent.length);
      await server.kill();
      await server.start();
    }
    await progress(sent.length);
  } finally {
    running = false;
    await Promise.all(workers);
  }
  same([...kinds], ['undecided']);

  const store = open();
  const holdsOnce = (stored, acknowledged) => {
    same(
      acknowledged.filter((id) => !stored.includes(id)),
      [],
    );
    assert.is(new Set(stored).size, stored.length);
  };
  const { sequence, claims } = await store.claims.read();
  holdsOnce(
    claims.map(({ path }) => path),
    claimed,
  );
  assert.is(sequence, claims.length);
  const inbox = async (recipientId) => (await store.mail.search({ recipientId }, Infinity)).map(({ id }) => id);
  holdsOnce(await inbox('ann'), sent);
  same(await inbox('bob'), await inbox('ann'));
});

test('the last acknowledged change outlives a kill', async () => {
  const open = await newProject();
  await put(open().claims, STATES.claims);
  await server.kill();
  await server.start();
  same(await open().claims.read(), STATES.claims);
});

test('a database that falls silent fails the calls on open connections, and works again when it speaks', async () => {
  const store = (await newProject())({ patience: 1 });
  await eventually(() => succeeds(store.claims.read()), 'a first read');
  await server.freeze();
  for (const call of [put(store.claims, STATES.claims), store.agents.read()].map(failureOf)) {
    assert.match((await call).message, 'did not answer within 1 s');
  }
  server.thaw();
  await eventually(() => succeeds(put(store.claims, STATES.claims)), 'a write');
});

test('a commit that gets no answer says that it may have been made', async () => {
  const store = (await newProject())({ patience: 1 });
  await server.sql(`
    create function slow() returns trigger language plpgsql as 'begin perform pg_sleep(60); return null; end';
    create constraint trigger slow after insert on comunicate.tasks initially deferred for each row execute function slow()`);
  const inDoubt = async () => (await failureOf(put(store.tasks, STATES.tasks))).help.includes('may or may not');
  await eventually(inDoubt, 'a commit in doubt');
  await server.sql("select pg_terminate_backend(pid) from pg_stat_activity where query = 'commit'");
  await server.sql('drop function slow cascade');
});

test('a lock held for longer than one wait is waited for, and blocks no read', async () => {
  const store = (await newProject())();
  const holder = new pg.Client(server.url());
  await holder.connect();
  await holder.query('begin; select from comunicate.collections for update');
  const write = put(store.claims, STATES.claims);
  await sleep(2500);
  same((await store.claims.read()).claims, []);
  await holder.end();
  await write;
  same(await store.claims.read(), STATES.claims);
});

test('a process that is paused with the lock loses it, and then decides again on what the other did', async () => {
  const repo = guardedOn(server, { agents: { backend: {} }, hooks: false });
  const store = openPostgresStore(server.env(), repo.project);
  const seen = [];
  await store.claims.update(({ sequence, claims }) => {
    if (seen.push(claims.length) === 1) ok(repo.as('backend').cli('claim', 'theirs.ts'));
    return { state: { sequence: sequence + 1, claims: [...claims, claim(sequence + 1)] } };
  });
  same(seen, [0, 1]);
  same(
    repo.json('list-claims').claims.map(({ path }) => path),
    ['theirs.ts', 'src/2.ts'],
  );
});

test('a watcher that began while the database was away, or lost it, is called when it is back', async () => {
  const open = await newProject();
  const calls = { before: 0, during: 0 };
  await open().watch('claims', () => calls.before++);
  await server.stop();
  await open().watch('claims', () => calls.during++);
  await server.start();
  await eventually(() => calls.before > 0 && calls.during > 0, 'a call for what may have been missed');
  const { before, during } = calls;
  await put(open().claims, STATES.claims);
  await eventually(() => calls.before > before && calls.during > during, 'a call for the change');
});

test('an MCP server tells the cause while the database is away, and goes on when it is back', async () => {
  const repo = guardedOn(server, { hooks: false });
  const backend = await connect(repo.as('backend'), ['--timeout-seconds', '300']);
  await backend.call('claim_file', { filePath: 'shared.ts' });
  await server.kill();
  const text = await backend.failed('can_edit_file', { filePath: 'shared.ts' }, 'undecided');
  assert.match(text, `cannot reach the database at 127.0.0.1:${server.port}`);
  assert.not.match(text, server.password);
  await server.start();
  assert.is((await backend.call('can_edit_file', { filePath: 'shared.ts' })).allowed, true);

  await eventually(async () => (await listeners()) === 0, 'no listener');
  const waiting = backend.call('wait_for_messages', { timeoutSeconds: 200 });
  await eventually(async () => (await listeners()) > 0, 'the wait');
  await server.sql("select pg_terminate_backend(pid) from pg_stat_activity where application_name = 'comunicate'");
  ok(repo.as('frontend').cli('send', 'backend', 'are you there?'));
  assert.is((await waiting).messages[0].content, 'are you there?');
});

test.run();
