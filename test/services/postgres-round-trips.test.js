// Counted by a relay between the program and the database. Logging in is not counted.
import { deepStrictEqual as same } from 'node:assert';
import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { collectionSpecs } from '../../src/records/catalogue.js';
import { readAddress } from '../../src/store/postgres/address.js';
import { openPostgresStore } from '../../src/store/postgres/index.js';
import { DatabaseSession } from '../../src/store/postgres/session.js';
import { closeSessions, connect, eventually } from '../support/mcp.js';
import { guardedOn, newProjectId, startPostgres } from '../support/postgres.js';
import { startRelay } from '../support/relay.js';
import { ok } from '../support/sandbox.js';
import { AT, claim, fill, letter, put, STATES } from '../support/store-samples.js';

const MOST = 4;
const server = await startPostgres();
const relay = await startRelay(server.port, 100);
const far = server.env({ port: relay.port });
const opened = [];

async function tripsOf(work) {
  const before = relay.trips;
  await work();
  await eventually(() => relay.owed === 0, 'the last answer');
  return relay.trips - before;
}

/** A store behind the relay, in a call, and another process's beside the database. */
async function twoStores() {
  const project = newProjectId();
  const [store, other] = [far, server.env()].map((env) => openPostgresStore(env, project));
  opened.push(store, other);
  await other.create();
  await fill(other);
  store.beginCall();
  return [store, other];
}

const addClaim = ({ sequence, claims }) => ({
  state: { sequence: sequence + 1, claims: [...claims, claim(sequence + 1)] },
  result: sequence + 1,
});

test.after.each(async () => {
  await closeSessions();
  await Promise.all(opened.splice(0).map((store) => store.close()));
});

test('a call takes at most four round trips, also when it sends mail and has mail to tell of', async () => {
  const repo = guardedOn(server, { hooks: false });
  const [backend, frontend] = await Promise.all([connect(repo.as('backend').with(far)), connect(repo.as('frontend'))]);
  const calls = [
    ['get_briefing'],
    ['claim_file', { filePath: 'shared.ts' }],
    ['claim_file', { filePath: 'src/web/theirs.ts' }],
    ['can_edit_file', { filePath: 'shared.ts' }],
    ['release_file', { filePath: 'shared.ts' }],
    ['send_agent_message', { recipientId: '*', message: 'hello' }],
    ['get_unread_count'],
    ['get_agent_messages', { limit: 1 }],
    ['clear_read_messages'],
    ['create_task', { title: 'one', assignee: 'frontend' }],
    ['update_task', { taskId: 'T1', assignee: 'devops' }],
    ['list_tasks'],
    ['set_context', { section: 'progress', key: 'api', value: 'half' }],
    ['get_context'],
  ];
  const trips = [];
  for (const [tool, args] of calls) {
    await frontend.call('send_agent_message', { recipientId: 'backend', message: `before ${tool}` });
    trips.push([tool, await tripsOf(() => backend.call(tool, args))]);
  }
  await frontend.call('claim_file', { filePath: 'held.ts' });
  const refused = () => backend.refused('claim_file', { filePath: 'held.ts' }, 'claimed-by-other');
  trips.push(['a refusal', await tripsOf(refused)]);
  same(
    trips.filter(([, count]) => count < 1 || count > MOST),
    [],
  );
});

test('a guarded commit takes at most four round trips, on one connection', async () => {
  const repo = guardedOn(server);
  const { cwd, env } = repo.as('backend').with(far);
  // Not the sandbox's git, which would block this process and the relay with it.
  const commit = () => promisify(execFile)('git', ['commit', '-qm', 'work'], { cwd, env });
  const stage = (file) => {
    repo.write({ [file]: 'export {};\n' });
    ok(repo.git('add', file));
  };
  const { logins } = relay;
  stage('src/api/user.ts');
  const passed = await tripsOf(commit);
  assert.is(relay.logins - logins, 1);
  stage('unclaimed.ts');
  const refused = await tripsOf(async () => assert.match((await commit().catch((e) => e)).stderr, '[unclaimed-file]'));
  for (const trips of [passed, refused]) assert.ok(trips >= 1 && trips <= MOST, `${trips} round trips`);
});

test('one round trip reads every collection, the clock and the heartbeats', async () => {
  const [store] = await twoStores();
  const readAll = async () => {
    for (const { name, section } of collectionSpecs()) await (section ? store.context[section] : store[name]).read();
    await store.now();
    await store.presence.read();
  };
  assert.is(await tripsOf(readAll), 1);
  same(await store.claims.read(), STATES.claims);
});

const claims = (length, more) => ({
  sequence: length,
  claims: Array.from({ length }, (_, at) => claim(at + 1, more)),
});
const LONG = 'x'.repeat(1000);
const LARGE = {
  'many rows': ['claims', claims(2000)],
  'a few long rows': ['claims', claims(40, { reason: LONG })],
  'much that no column holds': [
    'needs',
    { requests: [], approvals: [], keptClaims: [], notified: [{ id: LONG.repeat(40), at: AT }] },
  ],
};

for (const [what, [name, state]] of Object.entries(LARGE)) {
  test(`a collection with ${what} is sent only to a call that reads it, and then whole`, async () => {
    const [store, other] = await twoStores();
    await put(other[name], state);
    assert.is(await tripsOf(store.agents.read), 1);
    assert.is(await tripsOf(async () => same(await store[name].read(), state)), 1);
    store.beginCall();
    await store.agents.read();
    assert.is(await tripsOf(store[name].read), 0);
  });
}

test('a change is one round trip, and one that was overtaken is decided again and stored once', async () => {
  const [store, other] = await twoStores();
  const { sequence } = await store.claims.read();
  assert.is(await tripsOf(() => store.claims.update(addClaim)), 1);
  await other.claims.update(addClaim);
  assert.is(await store.claims.update(addClaim), sequence + 3);
  same(await store.claims.read(), await other.claims.read());
  assert.is((await other.claims.read()).claims.length, STATES.claims.claims.length + 3);
});

test('what others did shows in the next call, in a decision, and once a watch has begun', async () => {
  const [store, other] = await twoStores();
  const { sequence } = await store.claims.read();
  await other.claims.update(addClaim);
  store.beginCall();
  assert.is((await store.claims.read()).sequence, sequence + 1);
  await other.claims.update(addClaim);
  assert.is(await store.claims.update((state) => ({ result: state.sequence })), sequence + 2);
  assert.is(await store.mail.unreadCount('cy'), 0);
  await other.mail.deliver(letter('late'), ['cy']);
  (await store.watch('inbox:cy', () => {}))();
  assert.is(await store.mail.unreadCount('cy'), 1);
});

test('a call that lasts comes to see what others did', async () => {
  const [store, other] = await twoStores();
  await store.claims.read();
  const sequence = await other.claims.update(addClaim);
  await eventually(async () => (await store.claims.read()).sequence === sequence, 'the change');
});

test('letters sent at once share a round trip, and keep their order', async () => {
  const [store, other] = await twoStores();
  await store.now();
  const sent = { x: ['cy', 'di'], y: ['di'], z: ['di', 'cy'] };
  const sendAll = () => Promise.all(Object.entries(sent).map(([id, to]) => store.mail.deliver(letter(id), to)));
  assert.is(await tripsOf(sendAll), 1);
  const places = (await other.mail.everything()).map(({ recipientId, sequence, id }) => recipientId + sequence + id);
  same(places.slice(-5), ['cy1x', 'cy2z', 'di1x', 'di2y', 'di3z']);
  same(
    (await store.mail.announce('cy')).map(({ id }) => id),
    ['x', 'z'],
  );
});

test('a statement that is sent again before its first answer keeps its columns', async () => {
  const session = new DatabaseSession(readAddress(server.env()));
  await session.connect();
  await session.query('select');
  const ask = (name) => session.query(`select $1::int as ${name}`, [1]);
  same((await Promise.all(['a', 'b', 'a'].map(ask))).flat(), [{ a: 1 }, { b: 1 }, { a: 1 }]);
  same(await ask('a'), [{ a: 1 }]);
  session.end();
});

test.run();
