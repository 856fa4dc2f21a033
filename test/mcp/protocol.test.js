import { closeSync, openSync } from 'node:fs';
import { tryLock } from 'fs-native-extensions';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { messages, seedClaims, storeOf } from '../support/mail.js';
import { closeSessions, connect, SERVER } from '../support/mcp.js';
import { guarded, ok, PROGRAM } from '../support/sandbox.js';

const MIB = 1024 * 1024;
const sizeOf = (result) => Buffer.byteLength(JSON.stringify(result));
let repo, backend, adminToken, server;

test.before.each(async () => {
  repo = guarded({ hooks: false });
  backend = repo.as('backend');
  ({ adminToken } = repo);
  server = await connect(backend, [], [PROGRAM, 'mcp']);
});
test.after.each(closeSessions);

test('a bad flag exits 2 and a damaged store 3, with nothing on stdout', () => {
  const bad = [
    ['--timeout-seconds', '0'],
    ['--timeout-seconds', '301'],
    ['--timeout-seconds', '1.5'],
    ['--timeout-seconds'],
    ['--adr-directory', '../outside'],
    ['--adr-directory', repo.cwd],
    ['--repository', 'no-such-folder'],
    ['--unknown'],
  ];
  const expect = (shell, args, code) => {
    const run = shell.run(process.execPath, args);
    assert.equal([run.code, run.stdout], [code, ''], `${args}: ${run.all}`);
    assert.match(run.stderr, /^comunicate: /);
  };
  for (const flags of bad) expect(repo, [SERVER, ...flags], 2);
  expect(repo, [PROGRAM, 'mcp', ...bad[0]], 2);
  const damaged = guarded({ hooks: false, agents: {} }).write({ '.git/comunicate/registry/claims.json': '' });
  for (const start of [[SERVER], [PROGRAM, 'mcp']]) expect(damaged, start, 3);
});

test('piped requests are all answered, broken lines too, and the end of input ends a wait', () => {
  const request = (id, method, params) => JSON.stringify({ jsonrpc: '2.0', id, method, params });
  const hello = { protocolVersion: '2025-06-18', capabilities: {}, clientInfo: { name: 'pipe', version: '1' } };
  const lines = [
    request(1, 'initialize', hello),
    `{"token": "${repo.tokens.backend}`,
    '{"id": 2}',
    request(3, 'resources/subscribe', { uri: 'comunicate://inbox' }),
    request(4, 'tools/call', { name: 'wait_for_messages' }),
    request(5, 'tools/call', { name: 'claim_file', arguments: { filePath: 'piped.txt' } }),
    '',
  ];
  const run = ok(
    backend.run(process.execPath, [SERVER, '--timeout-seconds', '300'], { input: lines.join('\r\n'), timeout: 45_000 }),
  );
  const all = run.stdout
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  const replies = new Map(all.map((reply) => [reply.id, reply]));
  assert.equal([all.length, run.stderr], [6, '']);
  assert.equal(
    all.filter(({ id }) => id === null).map(({ error }) => error.code),
    [-32700, -32600],
  );
  assert.equal(replies.get(4).result.structuredContent.messages, []);
  assert.is(replies.get(5).result.structuredContent.claims[0].path, 'piped.txt');
  assert.not.ok(run.stdout.includes(repo.tokens.backend));
});

test('a bad or oversized argument is named, and the server goes on', async () => {
  const big = 'é'.repeat(32_769);
  const mail = { recipientId: 'frontend', message: 'x' };
  const note = { section: 'progress', key: 'k', value: 'v' };
  const cases = {
    send_agent_message: [
      mail,
      {
        message: [undefined, ' ', 5, big, 'x'.repeat(11 * MIB)],
        recipientId: [undefined, big],
        type: ['shout'],
        priority: [9],
        replyTo: [big],
      },
    ],
    get_agent_messages: [{}, { limit: [0, 1.5, '3'], includeRead: ['yes'] }],
    wait_for_messages: [{}, { timeoutSeconds: [-1] }],
    claim_file: [
      { filePath: 'a' },
      { filePath: [undefined, '', '.', '../x', 'a\0b', big], durationMinutes: [0, 481], reason: [big] },
    ],
    renew_claim: [{}, { additionalMinutes: [481], filePath: ['../x'] }],
    release_file: [{}, { filePath: [''] }],
    can_edit_file: [{}, { filePath: [big, ['a']] }],
    create_task: [
      { title: 't' },
      { title: ['', big], description: [big], assignee: ['nobody'], dependencies: [['T99'], 'T1'] },
    ],
    update_task: [{ taskId: 'T1' }, { taskId: ['T99'], dependencies: [['T99']], status: ['over'], note: [big] }],
    set_context: [note, { section: ['misc'], key: ['', big], value: [big, {}], baseVersion: [-1] }],
    create_agent: [
      { adminToken, agentId: 'new' },
      { agentId: ['Bad Name', big], role: ['king'], domains: [['../x'], 'src'], capabilities: [[big]] },
    ],
    get_inactive_agents: [{ adminToken }, { timeoutMinutes: [0] }],
  };
  await server.call('create_task', { title: 'first' });
  for (const [tool, [good, faults]] of Object.entries(cases)) {
    for (const [argument, values] of Object.entries(faults)) {
      for (const value of values) {
        const text = await server.failed(tool, { ...good, [argument]: value });
        assert.ok(text.includes(`\`${argument}\``) && text.length < 1000, `${tool} ${argument}: ${text.slice(0, 300)}`);
      }
    }
  }
  assert.match((await server.raw('claim_files').catch((error) => error)).message, 'the nearest is `claim_file`');
  assert.is((await server.call('get_unread_count', { token: repo.tokens.frontend })).count, 0);
});

test('a request over 16 MiB is refused with the limit, and ends the server', () => {
  const run = backend.run(process.execPath, [SERVER], { input: 'x'.repeat(16 * MIB + 1), timeout: 45_000 });
  assert.match(JSON.parse(run.stdout).error.message, 'over the limit: a request may hold 16 MiB');
  assert.is(run.code, 0);
});

test('no reply exceeds 1 MiB, and mail that does not fit stays unread', async () => {
  const texts = ['\u0001', '\\', 'x'].map((character) => character.repeat(65_536));
  await storeOf(repo).mail.load(messages('devops', 21, (at) => ({ content: texts[at % 3] })));
  const seen = [];
  for (let unread = 1; unread > 0; ) {
    const result = await server.raw('get_agent_messages', { token: repo.tokens.devops, limit: 100 });
    assert.ok(!result.isError && sizeOf(result) < MIB);
    seen.push(...result.structuredContent.messages.map(({ content }) => texts.indexOf(content)));
    ({ unread } = result.structuredContent);
  }
  assert.is(seen.join(''), '012'.repeat(7));
});

test('a call that cannot get the lock times out, while reads and heartbeats go on', async () => {
  const hurried = await connect(backend, ['--timeout-seconds', '2']);
  const locks = ['claims', 'agents'].map((name) =>
    openSync(repo.path(`.git/comunicate/locks/registry-${name}.json.lock`), 'a+'),
  );
  try {
    for (const lock of locks) assert.ok(tryLock(lock));
    assert.match(
      await hurried.failed('claim_file', { filePath: 'late.txt' }, 'undecided'),
      'timed out after 2 seconds',
    );
    const before = Date.now();
    assert.is((await server.call('can_edit_file', { filePath: 'src/api/a.ts' })).allowed, true);
    assert.ok(Date.parse(repo.json('list-agents').agents[0].lastSeen) >= before - 2000);
  } finally {
    for (const lock of locks) closeSync(lock);
    await hurried.client.close();
  }
});

test('a locked inbox holds up no other answer, and a read that timed out leaves its mail unread', async () => {
  const hurried = await connect(backend, ['--timeout-seconds', '8']);
  ok(repo.cli('send', 'backend', 'do not lose me'));
  const lock = openSync(repo.path('.git/comunicate/locks/messages-inbox-backend.json.lock'), 'a+');
  try {
    assert.ok(tryLock(lock));
    assert.equal(await hurried.call('get_unread_count'), { count: 1 });
    assert.match(await hurried.failed('get_agent_messages', {}, 'undecided'), 'timed out');
  } finally {
    closeSync(lock);
  }
  await new Promise((resolve) => setTimeout(resolve, 300));
  assert.match((await server.call('get_unread_count')).notice, '1 new unread message');
  assert.is((await server.call('get_agent_messages')).messages[0].content, 'do not lose me');
});

test('20,000 claims come in pages, and a refusal over them is cut short', async () => {
  await seedClaims(repo, 'frontend', 20_000);
  const paths = new Set();
  for (let offset = 0; offset !== undefined; ) {
    const result = await server.raw('get_all_claims', { adminToken, offset });
    assert.ok(sizeOf(result) < MIB);
    for (const { path } of result.structuredContent.claims) paths.add(path);
    offset = result.structuredContent.nextOffset;
  }
  assert.is(paths.size, 20_000);
  const { violations, moreViolations } = await server.refused('claim_file', { filePath: 'lib' }, 'claimed-by-other');
  assert.equal([violations.length, moreViolations], [50, 19_950]);
  const token = repo.tokens.frontend;
  assert.ok(sizeOf(await server.call('get_briefing', { token })) < 8000);
  assert.is((await server.call('release_file', { token })).total, 20_000);
});

test('the first result says that a config is not in force', async () => {
  const edited = await connect(guarded({ hooks: false }).write({ '.comunicaterc': 'open: [lib]' }).as('backend'));
  assert.match((await edited.call('get_unread_count')).notice, 'differs from the policy in force');
  assert.is((await edited.call('get_unread_count')).notice, undefined);
});

test.run();
