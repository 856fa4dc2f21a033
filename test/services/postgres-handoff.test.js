import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { startPostgres, twoClones } from '../support/postgres.js';
import { ok, refused } from '../support/sandbox.js';

const server = await startPostgres();

test('work handed off in one clone is shipped from the other, which has never seen it', async () => {
  const [one, two] = twoClones(server);
  const dev = one.as('backend');
  ok(dev.git('switch', '-q', '-c', 'paging'));
  ok(dev.commit({ 'src/api/users.ts': 'one\n' }));
  ok(dev.commit({ 'src/api/logo.bin': Buffer.from([0, 255, 1]) }));
  const tip = dev.out('rev-parse', 'HEAD');
  refused(dev.git('push', 'origin', 'paging'), 'push-not-allowed');
  ok(dev.cli('handoff'));

  assert.is.not(two.git('cat-file', '-e', tip).code, 0);
  assert.match(two.as('devops').json('inbox').messages[0].content, 'paging');
  refused(two.as('frontend').cli('ship', 'paging', '--no-pr'), 'push-not-allowed');
  ok(two.as('devops').cli('ship', 'paging', '--no-pr'));
  assert.is(two.out('ls-remote', 'origin', 'paging'), `${tip}\trefs/heads/paging`);
  const [{ shipped_at: shippedAt }] = await server.sql('select shipped_at from comunicate.handoffs');
  assert.instance(shippedAt, Date);
});

test.run();
