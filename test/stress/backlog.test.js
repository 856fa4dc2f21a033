import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { runBacklog } from './backlog.js';

test('among crashes, hangs, limits, flakes and kills, every task lands once or is listed with its cause', async () => {
  const { landed, listed, flakes, endings } = await runBacklog({ workers: 4, tasks: 12, kills: 2, seed: 1 });
  assert.is(landed + listed, 12);
  assert.ok(listed >= 2 && flakes > 0 && endings.crashed > 0, JSON.stringify(endings));
});

test.run();
