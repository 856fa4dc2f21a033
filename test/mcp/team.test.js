import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { closeSessions, connect } from '../support/mcp.js';
import { guarded, ok } from '../support/sandbox.js';

let repo, backend, frontend, devops;

const create = async (by, fields) => (await by.call('create_task', fields)).task.id;
const update = async (by, taskId, change) => (await by.call('update_task', { taskId, ...change })).task;
const mail = async (reader) => (await reader.call('get_agent_messages', { limit: 100 })).messages;
const news = async (reader) =>
  (await mail(reader)).map(({ type, senderId, content }) => `${type} ${senderId}: ${content}`);

test.before.each(async () => {
  repo = guarded({ hooks: false });
  const { call, refused, failed } = await connect(repo);
  const actingAs = (token) => ({
    call: (name, args) => call(name, { token, ...args }),
    refused: (name, args, rule) => refused(name, { token, ...args }, rule),
    failed: (name, args, kind) => failed(name, { token, ...args }, kind),
  });
  [backend, frontend, devops] = ['backend', 'frontend', 'devops'].map((id) => actingAs(repo.tokens[id]));
});
test.after.each(closeSessions);

test('a task is taken once, and those concerned are told', async () => {
  const taskId = await create(devops, { title: 'Paginate', description: 'all lists' });
  const { status, assignee } = await update(backend, taskId, { take: true });
  assert.equal([status, assignee], ['in_progress', 'backend']);
  for (const change of [{ take: true }, { assignee: 'frontend' }, { status: 'done' }]) {
    await frontend.refused('update_task', { taskId, ...change }, 'task-taken');
  }
  await devops.refused('update_task', { taskId, take: true }, 'task-taken');
  await update(backend, taskId, { take: true });
  assert.equal(await news(devops), ['task_update backend: Task T1 (Paginate): assigned to backend; now in_progress.']);
  assert.equal([await news(backend), await news(frontend)], [[], []]);

  await update(devops, 't1', { assignee: 'frontend', note: 'backend is busy' });
  const told = ['task_update devops: Task T1 (Paginate): assigned to frontend.\nbackend is busy'];
  assert.equal([await news(backend), await news(frontend)], [told, told]);
  const freed = await update(frontend, taskId, { assignee: '' });
  assert.equal([freed.status, freed.assignee], ['open', undefined]);
});

test('a task waits for its dependencies, and its assignee hears when the last is finished', async () => {
  await create(devops, { title: 'Free' });
  const first = await create(backend, { title: 'Schema' });
  const second = await create(backend, { title: 'Route' });
  const taskId = await create(devops, { title: 'Page', assignee: 'frontend', dependencies: [first, second] });
  assert.match((await news(frontend))[0], 'created, and assigned to frontend');
  await frontend.refused('update_task', { taskId, status: 'in_progress' }, 'task-blocked');
  assert.match(await backend.failed('update_task', { taskId: first, dependencies: [taskId] }), 'would wait on itself');

  await update(backend, first, { status: 'done' });
  assert.equal(await news(frontend), []);
  assert.equal((await frontend.call('list_tasks', { assignee: 'frontend' })).tasks[0].waitsOn, [second]);
  await update(backend, second, { status: 'cancelled' });
  await frontend.refused('update_task', { taskId, status: 'in_progress' }, 'task-blocked');
  await update(backend, second, { status: 'done' });
  assert.match((await news(frontend))[0], `Task ${taskId} (Page) can start.`);
  assert.is((await update(frontend, taskId, { status: 'in_progress' })).status, 'in_progress');
  assert.match(await frontend.failed('update_task', { taskId: first, take: true }), 'done already');

  const listed = async (args) => (await devops.call('list_tasks', args)).tasks.map(({ id }) => id);
  assert.equal(await listed({}), ['T1', taskId]);
  assert.equal(await listed({ assignee: '' }), ['T1']);
  assert.equal(await listed({ status: 'done' }), [first, second]);
});

test('the task of an agent that is gone can be taken', async () => {
  repo.json('create-agent', 'temp');
  const taskId = await create(devops, { title: 'Left behind', assignee: 'temp' });
  ok(repo.cli('remove-agent', 'temp'));
  assert.is((await update(backend, taskId, { take: true })).assignee, 'backend');
});

test('a write based on an old version is refused and shows the current one', async () => {
  const entry = { section: 'api-contracts', key: 'GET /users' };
  assert.is((await backend.call('set_context', { ...entry, value: 'one' })).entry.version, 1);
  await frontend.call('set_context', { ...entry, value: 'two', baseVersion: 1 });
  for (const baseVersion of [1, undefined, 7]) {
    const { current } = await backend.refused('set_context', { ...entry, value: 'lost', baseVersion }, 'stale-version');
    assert.equal([current.value, current.version, current.author], ['two', 2, 'frontend']);
  }
  assert.is((await devops.call('get_context', { key: entry.key })).entries[0].value, 'two');
  assert.equal((await devops.call('get_context', { section: 'progress' })).entries, []);
});

test('an entry that is removed and made again does not accept a write from its first life', async () => {
  const entry = { section: 'progress', key: '__proto__' };
  await backend.call('set_context', { ...entry, value: 'one' });
  await backend.call('set_context', { ...entry, value: '', baseVersion: 1 });
  assert.equal((await backend.call('get_context', entry)).entries, []);
  assert.is((await frontend.call('set_context', { ...entry, value: 'again' })).entry.version, 3);
  await devops.refused('set_context', { ...entry, value: 'old', baseVersion: 1 }, 'stale-version');
});

test('a list cuts long text short, and one item comes in full', async () => {
  const value = 'x'.repeat(65_536);
  await backend.call('set_context', { section: 'decisions', key: 'long', value });
  const [listed] = (await backend.call('get_context', { section: 'decisions' })).entries;
  assert.equal([listed.cut, listed.value.length], [true, 501]);
  assert.is((await backend.call('get_context', { key: 'long' })).entries[0].value, value);
});

test('the briefing has all that an agent starts from, and leaves mail unread', async () => {
  await create(devops, { title: 'Free' });
  await create(devops, { title: 'Page', assignee: 'frontend' });
  await mail(frontend);
  for (const key of 'abc') await backend.call('set_context', { section: 'progress', key, value: 'v' });
  await frontend.call('claim_file', { filePath: 'docs/a.md', reason: 'typos' });
  await backend.call('claim_file', { filePath: 'lib' });
  await backend.call('send_agent_message', { recipientId: 'frontend', message: 'y'.repeat(5000) });
  const briefing = await frontend.call('get_briefing');
  const { agent, claims, teammates, unread, tasks, counts } = briefing;
  assert.equal(agent, { id: 'frontend', role: 'dev', domains: ['src/web'], capabilities: [] });
  assert.equal([claims[0].path, claims[0].reason], ['docs/a.md', 'typos']);
  assert.equal(teammates[0], {
    id: 'backend',
    role: 'dev',
    domains: ['src/api'],
    active: true,
    claims: ['lib'],
    claimCount: 1,
  });
  assert.equal([unread[0].senderId, tasks[0].title], ['backend', 'Page']);
  assert.equal(counts, { claims: 1, teammates: 2, unread: 1, tasks: 1, freeTasks: 1, contextEntries: 3, worktrees: 1 });
  assert.ok(JSON.stringify(briefing).length < 1500);
  assert.is((await mail(frontend)).length, 1);
});

test('a change stands, with a warning, when somebody cannot be told', async () => {
  repo.write({ '.git/comunicate/messages/inbox-devops.json': '{' });
  const { task, warnings } = await backend.call('create_task', { title: 'Unheard', assignee: 'devops' });
  assert.is(task.assignee, 'devops');
  assert.match(warnings[0], /`devops` could not be told.*damaged/);
  assert.is((await devops.call('can_edit_file', { filePath: 'deploy/a' })).allowed, true);
  assert.match(await devops.failed('get_agent_messages', {}, 'undecided'), 'doctor --fix');
});

test.run();
