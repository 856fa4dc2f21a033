// The routes by which the page acts, and the copies that keep its counts true.
import { symlinkSync } from 'node:fs';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { ACTIONS, LOOKUPS } from '../../src/doors/board/calls.js';
import { claim as claimOperation } from '../../src/gates/operations.js';
import { boardSources } from '../../src/person/board/sources.js';
import { runOperation } from '../../src/team/operation.js';
import { acting, inStore, letter, minutesAgo, replace, task } from '../support/busy-team.js';
import { guarded, MARKER } from '../support/sandbox.js';
import { asked, serving, stopAll } from '../support/serve.js';

const repo = guarded({ hooks: false, files: { 'README.md': '', 'src/api/a.ts': '' } });
// Neither who started the server, nor where, may reach what a page does.
const server = await serving(repo.in('src').with({ ...MARKER, COMUNICATE_ADMIN_TOKEN: 'its-own-choice' }));
test.after(stopAll);

const passFor = async (token) =>
  JSON.parse((await asked(`${server.url}board/pass`, { method: 'POST', token })).text).pass;
const post = (route, token, input, headers) =>
  asked(`${server.url}board/${route}`, {
    method: 'POST',
    token,
    headers,
    body: typeof input === 'string' ? input : JSON.stringify(input),
  });
const claim = (id, path) =>
  acting(repo.as(id), (workspace) => runOperation(claimOperation, workspace, { paths: [path] }, {}));
const holderOf = async (file) =>
  (await inStore(repo, ({ claims }) => claims.read())).claims.find(({ path }) => path === file)?.agentId;

test('no call is taken without a pass, with an ended one, or from another site', async () => {
  const [pass, ended] = [await passFor(repo.adminToken), await passFor(repo.adminToken)];
  await asked(`${server.url}board/pass`, { method: 'DELETE', token: ended });
  const routes = [
    ...Object.keys(ACTIONS).map((name) => `do/${name}`),
    ...Object.keys(LOOKUPS).map((name) => `look/${name}`),
  ];
  for (const route of routes) {
    for (const token of [undefined, repo.tokens.frontend, ended])
      assert.is((await post(route, token, {})).status, 401, route);
    assert.is((await post(route, pass, {}, { Origin: 'https://other.example' })).status, 403, route);
    assert.is((await asked(`${server.url}board/${route}`, { token: pass })).status, 405, route);
  }
});

test('a page acts as the person, from the root, but not with a token that an agent chose', async () => {
  await claim('frontend', 'README.md');
  const input = { agentId: 'frontend', paths: ['README.md'] };
  assert.is((await asked(`${server.url}board/pass`, { method: 'POST', token: 'its-own-choice' })).status, 401);
  assert.is(await holderOf('README.md'), 'frontend');
  assert.is((await post('do/release', await passFor(repo.adminToken), input)).status, 200);
  assert.is(await holderOf('README.md'), undefined);
  const [{ actor, door }] = await inStore(repo, ({ audit }) => audit.recent(1));
  assert.equal([actor, door], ['(person)', 'board']);
});

test('a claim that has changed hands is not released, and the guard’s own paths are not allowed', async () => {
  const pass = await passFor(repo.adminToken);
  await claim('devops', 'LICENSE');
  await post('do/release', pass, { agentId: 'frontend', paths: ['LICENSE'] });
  assert.is(await holderOf('LICENSE'), 'devops');
  const { text } = await post('do/allow', pass, { agentId: 'devops', paths: ['.claude/settings.json'], minutes: 5 });
  assert.is(JSON.parse(text).violations[0].rule, 'protected-path');
});

test('bad input is named', async () => {
  const pass = await passFor(repo.adminToken);
  const cases = [
    ['do/reset', '{', 400, 'not JSON'],
    ['do/reset', {}, 400, 'agentId'],
    ['do/withdraw', { branch: 'nothing' }, 400, 'was not handed off'],
    ['look/diff', { id: 'README.md' }, 400, 'README.md'],
    ['look/diff', { id: 'T1', path: 'README.md' }, 400, 'path'],
    ['look/commits', { id: 'main', limit: 1 }, 400, 'no approval'],
    ['look/thread', { id: 'nothing' }, 400, 'no thread'],
  ];
  for (const [route, input, status, text] of cases) {
    const answer = await post(route, pass, input);
    assert.is(answer.status, status, answer.text);
    assert.match(answer.text, text);
  }
});

test('a log is served only for its own task, and only from this clone’s log folder', async () => {
  const [pass, folder] = [await passFor(repo.adminToken), '.git/comunicate/attempts'];
  repo.write({ [`${folder}/own.log`]: 'its own\n', '../other.log': 'private\n' });
  symlinkSync(repo.path('../other.log'), repo.path(`${folder}/link.log`));
  const logs = { own: `${folder}/own.log`, link: `${folder}/link.log`, imported: '../other.log' };
  const run = { agentId: 'backend', pid: 1, startedAt: minutesAgo(1) };
  const attempts = Object.entries(logs).map(([id, log]) => ({ ...run, id, log: repo.path(log) }));
  const tasks = [
    { ...task('T1', 'Tried', 'open'), history: [], attempts },
    { ...task('T2', 'Other', 'open'), history: [] },
  ];
  await inStore(repo, (store) => replace(store.tasks, { tasks }));
  const cases = [
    ['T1', 'own', 200, '"text":"its own"'],
    ['T2', 'own', 400, 'T2 has no log'],
    ['T1', repo.path(logs.own), 400, 'T1 has no log'],
    ['T1', 'link', 400, 'not in the server’s clone'],
    ['T1', 'imported', 400, 'not in the server’s clone'],
  ];
  for (const [id, of, status, text] of cases) {
    const answer = await post('look/log', pass, { id, of });
    assert.is(answer.status, status, answer.text);
    assert.match(answer.text, text);
  }
  const late = await post('do/sendBack', pass, { id: 'T1', note: 'No', subject: 'work T1 3' });
  assert.match(late.text, 'has changed since you opened it');
});

test('the copy of the mail follows new, read and replaced messages', () =>
  acting(repo, async (workspace) => {
    const { mail } = workspace.store;
    const { threads } = boardSources(workspace);
    const now = async () => (await threads(workspace)).map(({ posts, unread }) => `${posts[0].content} ${unread}`);
    const send = (text, minutes) => mail.deliver(letter('devops', 'backend', text, { minutes }), ['backend']);
    await mail.clear();
    assert.equal(await now(), []);
    await send('one', 2);
    assert.equal(await now(), ['one 1']);
    await mail.take('backend', { limit: 5 });
    assert.equal(await now(), ['one 0']);
    await send('two', 1);
    assert.equal(await now(), ['two 1', 'one 0']);
    await mail.clear();
    await send('three', 0);
    assert.equal(await now(), ['three 1']);
  }));

test('the count of refusals stays true, however much is logged between two readings', () =>
  acting(repo, async (workspace) => {
    const { refusals } = boardSources(workspace);
    let expected = (await refusals(workspace)).length;
    for (const count of [3, 0, 700, 1]) {
      const entry = { at: new Date().toISOString(), actor: 'devops', door: 'hook', action: 'push', outcome: 'refused' };
      await workspace.store.audit.load(Array.from({ length: count }, (_, at) => ({ ...entry, subjects: [`${at}`] })));
      expected += count;
      assert.is((await refusals(workspace)).length, expected);
    }
  }));

test.run();
