import { register } from 'tsx/esm/api';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { backlogTeam } from '../support/backlog.js';

register();
const { openRun, removeRun } = await import('../../src/claims/runs.ts');
const { callContext, within } = await import('../../src/team/workspace.ts');
const { readFacts } = await import('../../src/work/facts.ts');

test("an attempt that ends while the store is read is not taken for another clone's", async () => {
  const { cwd, env } = backlogTeam([['One']]).repo;
  const { own, others } = await within(callContext({ cwd, env, door: 'cli' }), async (workspace) => {
    const { presence } = workspace.store;
    const read = presence.read.bind(presence);
    await openRun(workspace, { id: 'run', agentId: 'ann', taskId: 'T1' });
    // This is read just after the runs.
    presence.read = () => removeRun(workspace, 'run').then(read);
    return readFacts(workspace, { agentId: 'devops' });
  });
  assert.equal([own.map(({ id }) => id), others], [['run'], []]);
});

test.run();
