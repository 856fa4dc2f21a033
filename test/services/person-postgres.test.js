import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { openPostgresStore } from '../../src/store/postgres/index.js';
import { closeSessions, connect, eventually } from '../support/mcp.js';
import { follow, needs, unread } from '../support/person.js';
import { startPostgres, twoClones } from '../support/postgres.js';
import { tool } from '../support/reviewers.js';
import { ok, refused } from '../support/sandbox.js';

const server = await startPostgres();

test.after.each(closeSessions);

test('a request from one clone is announced once, and settled from another', async () => {
  const notifier = tool('');
  const [one, two] = twoClones(server, { config: { protected: ['ci.yml'], notify: { command: notifier.command } } });
  refused(two.as('backend').commit({ 'ci.yml': 'x' }), 'protected-path');
  ok(two.as('backend').cli('send', 'person', 'May I change ci.yml?'));
  await eventually(() => notifier.calls().length > 0, 'the notifier');
  assert.equal(unread(one), ['May I change ci.yml?']);
  ok(follow(one, needs(one)[0].command));
  assert.equal(needs(two), []);
  ok(two.as('backend').git('commit', '-qm', 'ci'));
  assert.is(notifier.calls().length, 1);
});

test('a waiter in one clone gets what another releases, and whoever was refused is told after it', async () => {
  const [one, two] = twoClones(server);
  const [backend, frontend, devops] = await Promise.all(
    [one.as('backend'), two.as('frontend'), two.as('devops')].map((shell) => connect(shell)),
  );
  await backend.call('claim_file', { filePath: ['deploy/a', 'deploy/b'] });
  await backend.refused('claim_file', { filePath: '.husky' }, 'protected-path');
  await devops.refused('claim_file', { filePath: 'deploy/a' }, 'claimed-by-other');
  const waiting = frontend.call('claim_file', { filePath: 'deploy/a', waitSeconds: 25 });
  const store = openPostgresStore(server.env(), one.project);
  await eventually(async () => (await store.waits.read()).turns.length > 0, 'the wait').finally(() => store.close());
  await backend.call('release_file');
  assert.is((await waiting).claims[0].agentId, 'frontend');
  await devops.refused('claim_file', { filePath: 'deploy/a' }, 'claimed-by-other');
  await frontend.call('release_file');
  assert.equal(unread(two.as('devops')), ['`deploy/a`, which you were refused, is free now.']);
});

test.run();
