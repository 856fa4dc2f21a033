import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { closeSessions, connect, eventually } from '../support/mcp.js';
import { guarded, ok } from '../support/sandbox.js';

let repo, backend, frontend, devops;

const send = (from, recipientId, message, more) => from.call('send_agent_message', { recipientId, message, ...more });
const read = async (reader, args) => (await reader.call('get_agent_messages', args)).messages;
const contents = (messages) => messages.map(({ content }) => content);
const inboxFile = (id) => repo.read(`.git/comunicate/messages/inbox-${id}.json`);

test.before.each(async () => {
  repo = guarded({ hooks: false });
  [backend, frontend, devops] = await Promise.all(['backend', 'frontend', 'devops'].map((id) => connect(repo.as(id))));
});
test.after.each(closeSessions);

test('unread mail comes most urgent first, then oldest first', async () => {
  for (const [at, priority] of ['low', 'normal', 'urgent', 'high', 'urgent', undefined].entries()) {
    await send(backend, 'frontend', `${at}`, { priority });
  }
  const first = await frontend.call('get_agent_messages', { limit: 4 });
  assert.equal([contents(first.messages), first.unread], [['2', '4', '3', '1'], 2]);
  assert.equal(contents(await read(frontend)), ['5', '0']);
  assert.equal(await read(frontend), []);
});

test('the sender is the caller, whatever the arguments say', async () => {
  const { notice } = await send(backend, 'frontend', 'hello', { senderId: 'devops', type: 'assistance_request' });
  assert.match(notice, 'Ignored `senderId`');
  const [{ senderId, type }] = await read(frontend);
  assert.equal([senderId, type], ['backend', 'assistance_request']);
});

test('a role and * reach everyone there but the sender', async () => {
  assert.equal((await send(backend, 'role:dev', 'devs')).recipients, ['frontend']);
  assert.equal((await send(backend, '*', 'all')).recipients, ['devops', 'frontend']);
  assert.equal(contents(await read(frontend)), ['devs', 'all']);
  assert.equal(contents(await read(devops)), ['all']);
  assert.equal(await read(backend), []);
  assert.match(
    await devops.failed('send_agent_message', { recipientId: 'role:devops', message: 'x' }),
    'nobody but you',
  );
});

test('an unknown recipient is refused with the nearest names', async () => {
  const fails = (recipientId) => backend.failed('send_agent_message', { recipientId, message: 'x' });
  assert.match(await fails('Frontnd'), /`recipientId`.*the nearest are `frontend`/);
  assert.match(await fails('role:devop'), 'the nearest are `role:devops`');
  assert.match(await fails('../agents'), 'there is no recipient');
});

test('replies form a thread, also to a message that is archived', async () => {
  const first = await send(backend, '*', 'question');
  await read(frontend);
  await frontend.call('clear_read_messages');
  const second = await send(frontend, undefined, 'answer', { replyTo: first.id });
  assert.equal([second.recipients, second.threadId], [['backend'], first.id]);
  await send(backend, undefined, 'thanks', { replyTo: second.id });
  await send(backend, 'frontend', 'something else');
  for (const reader of [backend, frontend]) {
    assert.equal(contents(await read(reader, { threadId: first.id })), ['question', 'answer', 'thanks']);
  }
  assert.equal(contents(await read(devops, { threadId: first.id })), ['question']);
  assert.match(await devops.failed('send_agent_message', { replyTo: second.id, message: 'x' }), '`replyTo` names no');
});

test('a peek changes nothing', async () => {
  await send(backend, 'frontend', 'peek at me');
  const before = inboxFile('frontend');
  for (const args of [{ markAsRead: false }, { search: 'PEEK' }])
    assert.equal(contents(await read(frontend, args)), ['peek at me']);
  await frontend.client.readResource({ uri: 'comunicate://inbox' });
  assert.is(inboxFile('frontend'), before);
  assert.is((await frontend.call('get_unread_count')).count, 1);
});

test('clearing keeps unread mail, and read mail stays readable page by page', async () => {
  for (const text of ['one', 'two', 'three']) await send(backend, 'devops', text);
  await devops.call('clear_read_messages');
  await read(devops, { limit: 2 });
  assert.is((await devops.call('clear_read_messages')).cleared, 2);
  const page = await read(devops, { includeRead: true, limit: 2 });
  assert.equal(contents(page), ['three', 'two']);
  assert.equal(contents(await read(devops, { before: page[1].sequence, limit: 1 })), ['one']);
});

test('each new message is mentioned once, by whichever server is asked first, on errors too', async () => {
  const other = await connect(repo.as('frontend'));
  const ask = async (server) => (await server.call('can_edit_file', { filePath: 'src/web/a.ts' })).notice;
  assert.is(await ask(frontend), undefined);
  await send(backend, 'frontend', 'secret words', { priority: 'urgent' });
  const notices = (await Promise.all([frontend, other, frontend, other].map(ask))).filter(Boolean);
  assert.is(notices.length, 1);
  assert.match(notices[0], '1 new unread message from backend (1 urgent)');
  assert.not.match(notices[0], 'secret');
  await send(devops, 'frontend', 'more');
  assert.match(await frontend.failed('claim_file', {}), '1 new unread message from devops (2 unread in all)');
  assert.is(await ask(frontend), undefined);
});

test('a wait ends at a send from another process, or empty before the call times out', async () => {
  const waiting = frontend.call('wait_for_messages');
  await frontend.client.ping();
  ok(repo.as('backend').cli('send', 'frontend', 'wake up'));
  assert.equal(contents((await waiting).messages), ['wake up']);
  assert.is((await frontend.call('get_unread_count')).count, 0);

  const hurried = await connect(repo.as('frontend'), ['--timeout-seconds', '7']);
  const both = [{}, { timeoutSeconds: 9999 }].map((args) => hurried.call('wait_for_messages', args));
  for (const { messages } of await Promise.all(both)) assert.equal(messages, []);
});

test('a cancelled wait takes no mail', async () => {
  const stopper = new AbortController();
  const waiting = frontend.raw('wait_for_messages', {}, { signal: stopper.signal }).catch(() => 'cancelled');
  await frontend.call('get_unread_count');
  stopper.abort();
  assert.is(await waiting, 'cancelled');
  await frontend.client.ping();
  await send(backend, 'frontend', 'still here');
  await new Promise((resolve) => setTimeout(resolve, 200));
  assert.match((await frontend.call('get_unread_count')).notice, '1 new unread message');
  assert.equal(contents(await read(frontend)), ['still here']);
});

test('the inbox, claims and tasks can be read and subscribed to', async () => {
  const { ResourceUpdatedNotificationSchema } = await import('@modelcontextprotocol/sdk/types.js');
  const { client } = frontend;
  const updated = [];
  client.setNotificationHandler(ResourceUpdatedNotificationSchema, ({ params }) => updated.push(params.uri));
  const changes = {
    'comunicate://inbox': () => send(backend, 'frontend', 'news'),
    'comunicate://claims': () => backend.call('claim_file', { filePath: 'news' }),
    'comunicate://tasks': () => backend.call('create_task', { title: 'news' }),
  };
  const { resources } = await client.listResources();
  assert.equal(
    resources.map(({ uri }) => uri),
    Object.keys(changes),
  );
  for (const [uri, change] of Object.entries(changes)) {
    await client.subscribeResource({ uri });
    await change();
    await eventually(() => updated.includes(uri), uri);
    assert.match((await client.readResource({ uri })).contents[0].text, '"news"');
  }
  await client.unsubscribeResource({ uri: 'comunicate://inbox' });
  updated.length = 0;
  await send(backend, 'frontend', 'unheard');
  await backend.call('create_task', { title: 'heard' });
  await eventually(() => updated.length > 0);
  assert.equal(updated, ['comunicate://tasks']);
});

test('the audit log has the calls, and no token or text', async () => {
  await send(backend, 'frontend', 'secret words');
  const log = repo.read('.git/comunicate/audit/log.jsonl');
  assert.match(log, '"actor":"backend","door":"mcp","action":"send"');
  for (const hidden of ['secret words', ...Object.values(repo.tokens)]) assert.not.ok(log.includes(hidden));
});

test.run();
