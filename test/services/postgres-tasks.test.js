import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { handOff, landAs, mail } from '../support/land.js';
import { startPostgres, twoClones } from '../support/postgres.js';
import { ok } from '../support/sandbox.js';

const server = await startPostgres();

test('a person in another clone imports, sees, returns and reverts work', async () => {
  const [one, two] = twoClones(server, { config: { land: { method: 'squash' } } });
  const [backend, devops] = [one.as('backend'), one.as('devops')];
  const changed = (id) => two.json('task', 'diff', id).files.map(({ path }) => path);
  const config = `${one.read('.comunicaterc')}\n`;
  ok(one.commit({ '.comunicaterc': config }));
  two.write({ '../b.md': '- Docs\n  paths: docs\n' });
  assert.equal(
    [1, 2].map(() => two.json('task', 'import', '../b.md').tasks.length),
    [1, 0],
  );
  ok(backend.cli('start', 'T1'));
  ok(backend.commit({ 'docs/a': 'a\n' }));
  await handOff(backend);
  assert.equal(changed('T1'), ['docs/a']);
  ok(two.cli('task', 'return', 'T1', '--note', 'Say more'));
  assert.match((await mail(backend)).join(), 'Say more');
  ok(backend.commit({ 'docs/b': 'b\n' }));
  await handOff(backend);
  assert.is(landAs(devops).landed.length, 1);

  // This clone lacks the squashed commits, and must still leave the person's config alone.
  ok(two.cli('task', 'revert', 'T1'));
  assert.equal(changed('T2'), ['docs/a', 'docs/b']);
  assert.is(landAs(devops).landed.length, 1);
  const origin = one.in('../origin.git');
  assert.equal(
    [
      two.json('task', 'show', 'T1').task.stage,
      origin.out('ls-tree', 'main', 'docs'),
      origin.git('show', 'main:.comunicaterc').stdout,
    ],
    ['reverted', '', config],
  );
});

test.run();
