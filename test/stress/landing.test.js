import { cpSync, rmSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { landingTeam, mail, through } from '../support/land.js';
import { ok, PROGRAM, scratchFolder } from '../support/sandbox.js';
import { runLanding } from './landing.js';

const KILL_AT = fileURLToPath(new URL('../support/kill-at.cjs', import.meta.url));

test('among conflicts, failing pairs, pushes and kills, the base stays green and every task gets somewhere', async () => {
  const { landed, withPerson, returns, kills } = await runLanding({ agents: 8, tasks: 12, seed: 1 });
  assert.is(landed + withPerson, 12);
  assert.ok(withPerson > 0 && kills > 0 && returns['merge-conflict'] > 0 && returns['checks-failed'] > 0);
});

test('killed before any write to the store, the next run lands once, returns once and tells each once', async () => {
  const { repo, devops, work, land, runs } = landingTeam({ land: { method: 'squash' } });
  const [ann, bob] = ['ann', 'bob'].map((id) => repo.as(id));
  await through(ann, async (workspace) =>
    workspace.updateTask((await workspace.createTask({ title: 'A' })).task.id, { take: true }),
  );
  await work('ann', 'good', { 'src/list.txt': 'ann\n' });
  await work('bob', 'clash', { 'src/list.txt': 'bob\n' });
  const [all, saved] = [repo.path('..'), scratchFolder()];
  cpSync(all, saved, { recursive: true });

  let step = 1;
  for (
    ;
    devops.with({ KILL_AT: String(step) }).run(process.execPath, ['--require', KILL_AT, PROGRAM, 'land']).code === null;
    step++
  ) {
    land();
    const told = [await mail(ann), await mail(bob)].map((texts) => texts.map((text) => text.split(' ')[3]));
    assert.equal(told, [['landed'], ['returned']], `killed at step ${step}`);
    assert.is(ok(repo.git('-C', '../origin.git', 'rev-list', '--count', 'main')).stdout, '2\n');
    const { tasks } = await through(repo, (workspace) => workspace.listTasks());
    assert.equal(
      tasks.map(({ branch, stage }) => [branch, stage]),
      [['clash', 'returned']],
    );
    rmSync(all, { recursive: true });
    cpSync(saved, all, { recursive: true });
  }
  assert.ok(step > 7 && runs().length > 0);
});

test.run();
