import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { closeSessions, connect, eventually } from '../support/mcp.js';
import { follow, needs, silence, unread } from '../support/person.js';
import { reviewed, tool } from '../support/reviewers.js';
import { guarded, ok, refused } from '../support/sandbox.js';

const eventsOf = (notifier) => notifier.calls().map(({ env }) => JSON.parse(env.COMUNICATE_EVENT));
const hasCalls = (notifier, count) => eventually(() => notifier.calls().length >= count, `call ${count}`);

test.after.each(closeSessions);

test('each new item starts the command once, with its text as text and no token', async () => {
  const notifier = tool('');
  const repo = guarded({ hooks: false, config: { notify: { command: [...notifier.command, '$(touch x)'] } } });
  const backend = await connect(repo.as('backend'));
  const { id } = await backend.call('send_agent_message', { recipientId: 'person', message: '`id`\n\u001b[2J ok?' });
  await hasCalls(notifier, 1);
  const [{ args, input, env, cwd }] = notifier.calls();
  assert.equal([args, input, cwd], [['$(touch x)'], '`backend` asks: `id` \\u001b[2J ok?\n', repo.cwd]);
  assert.is(env.COMUNICATE_TOKEN, undefined);

  await backend.call('create_task', { title: 'Paging' });
  for (const [status, calls] of [
    ['blocked', 2],
    ['open', 2],
    ['blocked', 3],
  ]) {
    await backend.call('update_task', { taskId: 'T1', status });
    await hasCalls(notifier, calls);
  }
  ok(repo.cli('status'));
  assert.equal(
    eventsOf(notifier).map((event) => event.id),
    [id, 'blocked-T1', 'blocked-T1'],
  );
});

test('the action does not wait for the command, and does not fail without it', async () => {
  const waits = `const timer = setInterval(() => fs.existsSync('go') || !fs.existsSync('.git') ? clearInterval(timer) : 0, 50);`;
  const notifier = tool(waits);
  const repo = guarded({ hooks: false, config: { notify: { command: notifier.command } } });
  ok(repo.as('backend').cli('send', 'person', 'Help?'));
  await hasCalls(notifier, 1);
  repo.write({ go: '', '.comunicaterc': JSON.stringify({ notify: { command: ['./missing'] } }) });
  ok(repo.cli('apply'));
  assert.is(ok(repo.as('backend').cli('send', 'person', 'Again?')).stderr, '');
  assert.ok(repo.json('log').entries.some(({ action, outcome }) => action === 'notify' && outcome === 'failed'));
});

test("a silent agent's claims are noticed by another agent's call", async () => {
  const notifier = tool('');
  const repo = guarded({ hooks: false, config: { notify: { command: notifier.command } } });
  ok(repo.as('backend').cli('claim', 'lib', '--minutes', '120'));
  silence(repo, 'backend', 20);
  ok(repo.as('frontend').cli('whoami'));
  await hasCalls(notifier, 1);
  const [need] = eventsOf(notifier);
  assert.equal([need.kind, need.paths], ['dead-agent', ['lib']]);
  ok(follow(repo, need.command));
  assert.equal([needs(repo), repo.json('list-claims').claims], [[], []]);
});

test('a halt at a commit calls the person, and its notices leave when it ends', async () => {
  const notifier = tool('');
  const { repo } = reviewed({ review: { maxIterations: 0 }, config: { notify: { command: notifier.command } } });
  refused(repo.as('backend').commit({ 'src/api/a.js': 'BAD\n' }), 'review-failed');
  await hasCalls(notifier, 1);
  const [need] = eventsOf(notifier);
  assert.equal([need.kind, need.agentId, need.findingIds.length], ['halt', 'backend', 1]);
  assert.is(unread(repo.as('devops')).length, 1);
  ok(follow(repo, need.command));
  assert.equal([needs(repo), unread(repo.as('devops'))], [[], []]);
  assert.equal(unread(repo.as('backend')), ['A person reset the halted review: you may go on with `main`.']);
});

test.run();
