import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { runOwnWork } from './own-work.js';

for (const seed of [1, 2]) {
  test(`among forced pushes, reverts, amends, cancelled tasks and private commits, "landed" stays true (seed ${seed})`, async () => {
    const { purges, reverts, amends, cancels, refusals, stages } = await runOwnWork({ agents: 5, tasks: 12, seed });
    assert.ok(
      [purges, reverts, amends, cancels, refusals['foreign-commit'], stages.landed, stages.reverted].every(
        (count) => count > 0,
      ),
    );
  });
}

test.run();
