// docs/store.md: "Files", "What grows" and "Damage". docs/postgres.md: the export. CHANGELOG.md: version 1.
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { CONTEXT_ARCHIVING, finishedCount, pageWith, TASK_ARCHIVING, withArchived } from '../../src/records/archive.js';
import { collectionSpecs, pageSpec } from '../../src/records/catalogue.js';
import { countsOf, countsText, importProblem, listKinds, losses } from '../../src/records/contents.js';
import { upgradedWork } from '../../src/records/version-1.js';
import { at, numbered, task } from './facts.js';
import { having, pairs, table, throwing } from './table.js';

const specOf = (wanted) => collectionSpecs().find(({ name }) => name === wanted);
pairs("a collection's file", (name) => specOf(name).file, [
  ['agents', 'registry/agents.json'],
  ['claims', 'registry/claims.json'],
  ['tasks', 'registry/tasks.json'],
  ['reviews', 'review/reviews.json'],
  ['handoffs', 'review/handoffs.json'],
  ['context/progress', 'context/progress.json'],
  ['landing', 'collections/landing.json'],
]);

table("an archive's page", (name, page) => pageSpec(specOf(name), page).file, [
  ['of tasks', 'tasks', 0, 'archive/tasks/0.json'],
  ['of context', 'context/progress', 7, 'archive/context/progress/7.json'],
]);

const CLAIM = { path: 'a', agentId: 'ann', reason: '', claimedAt: at(0), expiresAt: at(30), sequence: 1 };
const misfit = (message) => throwing({ message });
table('reading a stored claim', (value) => listKinds().get('claims').shape(value), [
  ['that is whole', CLAIM, CLAIM],
  ["keeps a newer version's field", { ...CLAIM, colour: 'red' }, having({ colour: 'red' })],
  ['with no creation time', { ...CLAIM, claimedAt: undefined }, having({ claimedAt: '1970-01-01T00:00:00.000Z' })],
  ['with an id that an import would refuse', { ...CLAIM, agentId: 'Ann' }, having({ agentId: 'Ann' })],
  ['with no end', { ...CLAIM, expiresAt: 'soon' }, misfit(/^`expiresAt`: it must be a time/)],
  ['with a wrong type', { ...CLAIM, sequence: '1' }, misfit('`sequence`: it must be a number')],
  ['that is no object', null, misfit('it must be an object')],
]);

const claims = (...changes) => ({ claims: changes.map((change) => ({ ...CLAIM, ...change })) });
const AUDIT = { at: at(0), actor: 'ann', door: 'cli', action: 'claim', outcome: 'allowed' };
table('an import', importProblem, [
  ['takes whole records', { ...claims({}, { sequence: 2 }), tasks: [task('T1')] }, undefined],
  ['takes a log that repeats itself', { audit: [AUDIT, AUDIT] }, undefined],
  ['refuses one key twice', claims({}, { path: 'b' }), /record 2 of the store's `claims`: an earlier line/],
  ['refuses an unknown field', claims({ colour: 'red' }), /knows no field `colour`$/],
  ['refuses an unknown kind', { pets: [{}] }, /no kind of record `pets`$/],
  ['refuses a bad id', claims({ agentId: 'Ann' }), /`claims\.agentId`: use lowercase/],
  ['refuses a negative count', claims({ sequence: -1 }), /must be a count$/],
  ['refuses a time with no zone', claims({ expiresAt: '2030-01-01T00:00:00' }), /must be a time/],
  ['refuses an unknown word', { audit: [{ ...AUDIT, outcome: 'maybe' }] }, /must be one of allowed, /],
  ['refuses text for a list', { tasks: [task('T1', { dependencies: 'T2' })] }, /must be a list$/],
  [
    'names the place of a fault',
    { tasks: [task('T1', { history: [{ at: at(0), event: 'x' }] })] },
    /`tasks\.history\.0\.event`/,
  ],
]);

table('what an import would lose', (held, incoming) => losses({ tasks: held }, incoming), [
  ['nothing that it has too, in any order of fields', [{ a: 1, b: 2 }], { tasks: [{ c: 3 }, { b: 2, a: 1 }] }, {}],
  ['what it changes', [{ a: 1 }, { a: 2 }], { tasks: [{ a: 1 }, { a: 3 }] }, { tasks: 1 }],
  ['the second of two equal records', [{ a: 1 }, { a: 1 }], { tasks: [{ a: 1 }] }, { tasks: 1 }],
  ['a list that it lacks', [{ a: 1 }, { a: 2 }], {}, { tasks: 2 }],
]);

table(
  "a store's contents in words",
  (work, audit) => countsText(countsOf({ work, activity: { audit }, bundles: new Map() })),
  [
    ['empty', { agents: [] }, [], 'nothing'],
    ['one and several', { agents: [{}, {}, {}], claims: [{}] }, [], '3 agents, 1 claim'],
    ['nouns of their own', { context: [{}] }, [{}, {}], '1 context entry, 2 audit entries'],
  ],
);

const done = (count, changes = {}) =>
  numbered(count, (number) => task(`T${number}`, { status: 'done', updatedAt: at(number), ...changes[number] }));
const span = (items, key) =>
  items.length > 0 ? `${items.length}, from ${items[0][key]} to ${items.at(-1)[key]}` : 'none';

table('the tasks to archive', (tasks) => span(TASK_ARCHIVING.due(tasks), 'id'), [
  ['of 199 finished', done(199), 'none'],
  ['of 200', done(200), '100, from T1 to T100'],
  ['not an unfinished one', done(201, { 1: { status: 'blocked' } }), '100, from T2 to T101'],
  ['not one that changed lately', done(200, { 1: { updatedAt: at(999) } }), '100, from T2 to T101'],
  [
    'not one that unfinished work depends on',
    done(202, { 202: { status: 'open', dependencies: ['T1'] } }),
    '100, from T2 to T101',
  ],
  ['not one whose handoff is open', done(201, { 1: { stage: 'shipped' } }), '100, from T2 to T101'],
  ['not the newest, which gives the next id', done(201, { 201: { updatedAt: at(0) } }), '100, from T1 to T100'],
]);

table(
  'the context to archive',
  (count) => span(CONTEXT_ARCHIVING.due(numbered(count, (key) => ({ key, updatedAt: at(key) }))), 'key'),
  [
    ['of 899 entries', 899, 'none'],
    ['of 900', 900, '100, from 1 to 100'],
  ],
);

// Stored archives are found by these numbers, so they must never change.
table('the page of', (archiving, key) => archiving.pageOf(key), [
  ['T999', TASK_ARCHIVING, 'T999', 0],
  ['T1000', TASK_ARCHIVING, 'T1000', 1],
  ['a key', CONTEXT_ARCHIVING, 'ab', (97 * 31 + 98) % 16],
]);

table('the number of finished tasks', (tasks) => finishedCount({ tasks }), [
  ['leaves out the unfinished', done(3, { 2: { status: 'open' }, 3: { status: 'cancelled' } }), 2],
  ['counts the archived', done(250).slice(100), 250],
  ['leaves out "Ship…" tasks', done(5, { 4: { shipTasks: 2 } }), 3],
]);

const keyOf = ({ id }) => id;
const copy = (id, minutes) => ({ id, updatedAt: at(minutes) });
table('archiving onto a page that holds T1', (item) => pageWith([copy('T1', 5)], [item], keyOf), [
  ['another task', copy('T2', 0), [copy('T1', 5), copy('T2', 0)]],
  ['a newer copy', copy('T1', 9), [copy('T1', 9)]],
  ['an older copy', copy('T1', 1), [copy('T1', 5)]],
]);

table('listing T2 with the archive', (archived, order) => withArchived([copy('T2', 9)], archived, keyOf, order), [
  ['that is empty', [], undefined, [copy('T2', 9)]],
  ['that has an old copy of it', [copy('T2', 1)], undefined, [copy('T2', 9)]],
  ['puts the archived first', [copy('T10', 1)], undefined, [copy('T10', 1), copy('T2', 9)]],
  ['or sorts by number', [copy('T10', 1)], TASK_ARCHIVING.order, [copy('T2', 9), copy('T10', 1)]],
]);

// In version 1, the handoff of T1's work made the task T2.
const oldTask = (id, fields) => task(id, { history: undefined, ...fields });
const WORK = oldTask('T1', { status: 'in_progress', branch: 'paging', assignee: 'ann', handedOff: true });
const SHIP = oldTask('T2', {
  title: 'Ship paging at 0123456789ab',
  description: 'It is reviewed and ready at commit 0123.',
});
const OLD_HANDOFF = {
  id: 'h1',
  agentId: 'ann',
  branch: 'paging',
  commit: 'c',
  title: 'Paging',
  taskId: 'T2',
  workTaskId: 'T1',
  createdAt: at(0),
};
const RETURNED = {
  returns: 2,
  returned: { at: at(5), reason: 'merge-conflict', summary: 'conflicts', unsent: 'Back' },
};
const upgrade = (handoff, ship) =>
  upgradedWork({ tasks: [WORK, { ...SHIP, ...ship }], handoffs: [{ ...OLD_HANDOFF, ...handoff }] });

table(
  'a handoff of version 1',
  (...args) => {
    const {
      tasks,
      handoffs: [{ taskId, endedAt }],
    } = upgrade(...args);
    const { stage, history = [], unsent, assignee } = tasks.find(({ id }) => id === taskId) ?? {};
    return { taskId, endedAt, stage, events: history.map(({ event }) => event), unsent, assignee };
  },
  [
    ["that waits is its work's task's", {}, having({ taskId: 'T1', stage: 'handed-off', endedAt: undefined })],
    [
      'with no task gets one',
      { workTaskId: undefined },
      having({ taskId: 'T3', stage: 'handed-off', assignee: 'ann' }),
    ],
    ['that was shipped', { shippedAt: at(5) }, having({ stage: 'shipped', events: ['handed-off', 'shipped'] })],
    ['that landed', { landedAt: at(5) }, having({ taskId: 'T1', stage: 'landed', endedAt: at(5) })],
    [
      'that landed with no task gets none',
      { landedAt: at(5), workTaskId: undefined },
      having({ taskId: undefined, endedAt: at(5) }),
    ],
    ['that came back twice', RETURNED, having({ stage: 'returned', events: ['returned', 'handed-off', 'returned'] })],
    ['still owes its message', RETURNED, having({ unsent: { to: 'ann', text: 'Back', priority: 'high' } })],
    [
      'whose "Ship…" task was cancelled has ended',
      {},
      { status: 'cancelled' },
      having({ stage: 'working', endedAt: at(0) }),
    ],
  ],
);

test('an upgrade finishes the "Ship…" task, which counts nowhere', () => {
  const { tasks } = upgrade({});
  assert.is(tasks[1].status, 'done');
  assert.is(finishedCount({ tasks }), 0);
});

test('an upgrade gives records that an import takes, and the same again if it was cut short', () => {
  const upgraded = upgrade({ ...RETURNED, documented: [], receipts: [] });
  assert.is(importProblem(upgraded), undefined);
  assert.equal(upgradedWork(upgraded), upgraded);
  const handoffs = [{ ...OLD_HANDOFF, ...RETURNED, documented: [], receipts: [] }];
  assert.equal(upgradedWork({ tasks: upgraded.tasks, handoffs }), upgraded);
});

test.run();
