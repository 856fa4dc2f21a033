// Work that a call must not repeat, or wait for.
import { utimesSync } from 'node:fs';
import { mock } from 'node:test';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { perform } from '../../src/doors/perform.js';
import { closeAfterTicks, tickDuring } from '../../src/person/tick.js';
import { createTask, listTasks } from '../../src/tasks/operations.js';
import { callContext, within } from '../../src/team/workspace.js';
import { until } from '../support/processes.js';
import { guarded, ok } from '../support/sandbox.js';

const inWorkspace = ({ cwd, env }, work) => within(callContext({ cwd, env, door: 'cli' }), work);

test.after.each(() => mock.restoreAll());

test("a command lists the person's needs once: before a read, and after a write", async () => {
  const repo = guarded({ hooks: false, config: { notify: { command: ['true'] } } });
  for (const [declared, expected] of [
    [listTasks, ['needs', 'run']],
    [createTask, ['run', 'needs']],
  ]) {
    await inWorkspace(repo, async (workspace) => {
      const steps = [];
      const { needs } = workspace.store;
      const read = needs.read.bind(needs);
      mock.method(needs, 'read', () => (steps.at(-1) === 'needs' || steps.push('needs')) && read());
      await perform({ ...declared, run: async () => ({ ok: steps.push('run') > 0 }) }, workspace, { title: 'x' });
      assert.equal(steps, expected);
    });
  }
});

test('a waiter is answered while a tick is under way, and the store closes after that tick', () =>
  inWorkspace(guarded({ hooks: false, config: { notify: { command: ['true'] } } }), async (workspace) => {
    const { store } = workspace;
    let [endTick, isAnswered] = [undefined, false];
    const stuck = new Promise((resolve) => (endTick = resolve));
    const read = store.needs.read.bind(store.needs);
    const [reading, closing] = [mock.method(store.needs, 'read', () => stuck.then(read)), mock.method(store, 'close')];
    tickDuring(
      workspace,
      until(() => reading.mock.callCount() > 0),
    ).then(() => (isAnswered = true));
    await until(() => isAnswered);
    const closed = closeAfterTicks(store);
    await new Promise(setImmediate);
    assert.is(closing.mock.callCount(), 0);
    endTick();
    await closed;
    assert.is(closing.mock.callCount(), 1);
  }));

test("a claim in another's domain reads that agent's worktree once", () => {
  const repo = guarded({ hooks: false });
  const owner = repo.worktree('owner').write({ 'src/web/a.ts': 'x' });
  ok(owner.cli('bind', 'frontend'));
  // With a time in the future, no survey can rely on the one before.
  utimesSync(owner.path('src/web/a.ts'), 4e9, 4e9);
  const claimant = repo.as('backend').with({ GIT_TRACE2_EVENT: repo.path('../trace') });
  assert.match(ok(claimant.cli('claim', 'src/web/a.ts')).stderr, 'frontend');
  const events = repo
    .read('../trace')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  const inOwners = new Set(events.filter(({ worktree }) => worktree === owner.cwd).map(({ sid }) => sid));
  const readsAll = ({ sid, argv = [] }) => inOwners.has(sid) && argv.includes('status') && argv.at(-1) === '--';
  assert.is(events.filter(readsAll).length, 1);
});

test.run();
