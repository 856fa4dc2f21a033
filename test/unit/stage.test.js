import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { EVENTS, landingsOf, STAGES } from '../../src/records/history.js';
import { afterEvent } from '../../src/tasks/stage-rules.js';

const AT = '2030-01-02T03:04:05.000Z';
const EVENT = {
  started: { branch: 'b', commit: 'start' },
  'handed-off': { branch: 'b', commit: 'tip', handoffId: 'h1' },
  withdrawn: { handoffId: 'h1' },
  returned: { handoffId: 'h1', reason: 'checks-failed' },
  held: { handoffId: 'h1', summary: 'why' },
  shipped: { handoffId: 'h1' },
  landed: { handoffId: 'h1', commit: 'merge' },
  rewritten: { handoffId: 'h1', commit: 'copy' },
  reverted: { handoffId: 'h1', commit: 'revert', summary: 'why' },
};
const happen = (task, event, more) => afterEvent(task, { at: AT, event, ...EVENT[event], ...more });
const after = (...events) =>
  events.reduce((task, event) => happen(task, event), { status: 'in_progress', history: [] });
const queued = ['started', 'handed-off'];
const TASKS = {
  none: after(),
  working: after('started'),
  'handed-off': after(...queued),
  held: after(...queued, 'held'),
  returned: after(...queued, 'returned'),
  shipped: after(...queued, 'shipped'),
  landed: after(...queued, 'landed'),
  reverted: after(...queued, 'landed', 'reverted'),
};

// A dash is an event that cannot happen then.
const TABLE = `
            none     working     handed-off  held        returned    shipped     landed      reverted
started     working  working     -           -           working     working     working     working
attempted   -        working     -           -           -           -           -           -
handed-off  -        handed-off  handed-off  handed-off  handed-off  handed-off  handed-off  -
withdrawn   -        -           working     working     working     working     -           -
returned    -        -           returned    returned    returned    returned    -           -
flaked      -        -           handed-off  held        returned    shipped     -           -
held        -        -           held        -           held        held        -           -
approved    -        working     handed-off  handed-off  returned    shipped     -           -
shipped     -        -           shipped     shipped     shipped     -           -           -
landed      -        -           landed      landed      landed      landed      -           landed
rewritten   -        -           -           -           -           -           landed      -
reverted    -        -           -           -           -           -           reverted    -
cancelled   none     none        none        none        none        none        -           -
closed      -        none        -           -           none        -           -           -`;

test('each event leads from each stage where the table says', () => {
  const [stages, ...rows] = TABLE.trim()
    .split('\n')
    .map((row) => row.trim().split(/ +/));
  assert.equal([stages, rows.map(([event]) => event)], [['none', ...STAGES], EVENTS]);
  const fresh = { 'handed-off': { handoffId: 'h2' }, returned: { reason: 'merge-conflict' } };
  for (const [event, ...expected] of rows) {
    const found = stages.map((stage) => happen(TASKS[stage], event, fresh[event]));
    assert.equal(
      found.map((task) => (task ? (task.stage ?? 'none') : '-')),
      expected,
      event,
    );
  }
});

test('a landing finishes the task and names its commit, and a revert puts it before a person', () => {
  const shown = ({ status, startedFrom, landedCommit, note }) => [status, startedFrom, landedCommit, note];
  assert.equal(shown(TASKS.landed), ['done', 'start', 'merge', undefined]);
  assert.equal(shown(TASKS.reverted), ['blocked', 'start', undefined, 'why']);
  assert.is(happen({ ...TASKS.landed, status: 'open' }, 'reverted').status, 'open');
  assert.is(landingsOf(happen(TASKS.reverted, 'landed', { commit: 'again' }).history)[0].reverted, undefined);
});

test('nothing is recorded twice', () => {
  for (const event of ['handed-off', 'returned', 'landed', 'reverted'])
    assert.is(happen(TASKS[event], event), undefined, event);
  assert.is(happen(TASKS.working, 'started', { commit: undefined }), undefined);
});

test('what happens to an earlier handoff leaves the stage alone, and a withdrawn one that got through has landed', () => {
  const replaced = happen(TASKS['handed-off'], 'handed-off', { handoffId: 'h2' });
  assert.equal(
    ['withdrawn', 'returned', 'shipped'].map((event) => happen(replaced, event)),
    [undefined, undefined, undefined],
  );
  const { stage, status, history } = happen(replaced, 'landed');
  assert.equal([stage, status, history.at(-1).event], ['handed-off', 'in_progress', 'landed']);
  assert.is(happen(happen(TASKS.landed, 'started'), 'reverted').stage, 'working');
  assert.is(after(...queued, 'withdrawn', 'landed').stage, 'landed');
});

test.run();
