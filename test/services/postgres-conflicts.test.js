import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { startPostgres, twoClones } from '../support/postgres.js';
import { ok } from '../support/sandbox.js';

const server = await startPostgres();

test('a handoff from another clone is advised, forecast and built on', () => {
  const [one, two] = twoClones(server);
  const [a, b] = [one.as('backend'), two.as('frontend')];
  const file = 'src/api/users.ts';
  const { branch } = a.json('start', 'Users');
  ok(a.commit({ [file]: 'from backend\n' }));
  ok(a.cli('handoff'));

  const own = b.json('start', 'Form').branch;
  assert.match(b.json('claim', file).warnings[0], `an unlanded change by \`backend\` on \`${branch}\``);
  assert.match(ok(b.commit({ [file]: 'from frontend\n' })).stderr, '[conflicts-with-unlanded]');
  assert.equal(two.json('conflicts').conflicts, [
    { branches: [own, branch], agents: ['frontend', 'backend'], paths: [file] },
  ]);
  ok(b.git('reset', '-q', '--hard', 'HEAD~'));
  ok(b.commit({ 'src/web/form.ts': 'form\n' }));
  ok(b.cli('sync', '--on', branch));
  assert.is(b.read(file), 'from backend\n');
  ok(two.as('devops').git('push', '-q', 'origin', own));
});

test.run();
