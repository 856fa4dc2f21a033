// docs/mcp.md: "Tasks" and "Shared context". docs/rules.md: "Rule ids". docs/work.md: "A task's work".
import { test } from 'uvu';
import { branchFor, taskOfBranch } from '../../src/records/tasks.js';
import { writeEntry } from '../../src/tasks/context-rules.js';
import { addTask, changeTask, findTask } from '../../src/tasks/task-rules.js';
import { at, NOW, numbered, SHELL, task } from './facts.js';
import { having, pairs, table, usageError } from './table.js';

const factsFor = (by, work) => ({ by, agentIds: ['ann', 'bob'], now: NOW, shell: SHELL, work });

pairs('a task is found by', (typed) => findTask({ tasks: [task('T7')] }, typed).id, [
  ['T7', 'T7'],
  ['t7', 'T7'],
  ['#7', 'T7'],
  [' 7 ', 'T7'],
  ['8', usageError(/there is no task `8`/)],
]);

const add = (fields, tasks = [task('T1'), task('T9')]) =>
  addTask({ tasks }, { title: 'New', ...fields }, factsFor('ann')).state.tasks.at(-1);
const many = (count, status) => numbered(count, (number) => task(`T${number}`, { status }));

table('a new task', add, [
  ['is open and free', {}, having({ status: 'open', assignee: undefined, createdBy: 'ann', createdAt: at(0) })],
  ['is T1 if it is the first', {}, [], having({ id: 'T1' })],
  ['follows the highest id', {}, having({ id: 'T10' })],
  ['may have an assignee', { assignee: 'bob' }, having({ assignee: 'bob', status: 'open' })],
  ['cannot be made as done', { status: 'done' }, having({ status: 'open' })],
  ['names each dependency once', { dependencies: ['1', 't1', '#9'] }, having({ dependencies: ['T1', 'T9'] })],
  ['cannot depend on an unknown one', { dependencies: ['T2'] }, usageError(/^`dependencies`: there is no task/)],
  ['has its title trimmed', { title: ' New ' }, having({ title: 'New' })],
  ['needs a title', { title: ' ' }, usageError(/^`title` is empty/)],
  ['needs one that is text', { title: 7 }, usageError(/^`title` must be text/)],
  ['may have a title of 256 bytes', { title: 'é'.repeat(128) }, having({ id: 'T10' })],
  ['may have no longer one', { title: `${'é'.repeat(128)}a` }, usageError(/256 bytes/)],
  ['may have no description over 64 KiB', { description: 'a'.repeat(65_537) }, usageError(/64 KiB/)],
  ['may be the 10,000th unfinished one', {}, many(9999, 'open'), having({ id: 'T10000' })],
  ['may not be one more', {}, many(10_000, 'open'), usageError(/10,000 unfinished tasks/)],
  ['may follow that many finished ones', {}, many(10_000, 'done'), having({ id: 'T10001' })],
]);

/** Changes T1, beside T2. Gives the violation, or else the task as it is stored afterwards. */
function change(by, fields, asked, { other, work } = {}) {
  const tasks = [task('T1', fields), task('T2', other)];
  const { state, result } = changeTask({ tasks }, 'T1', asked, factsFor(by, work));
  if (!result.ok) return { ...result.violations[0], isWritten: state !== undefined };
  return state ? state.tasks[0] : 'unchanged';
}
const refused = (rule, fields) => having({ rule, isWritten: false, ...fields });
const becomes = (status, assignee) => having({ status, assignee });

const TAKE = { take: true };
const START = { status: 'in_progress' };
const FINISH = { status: 'done' };
const CANCEL = { status: 'cancelled' };
const ANNS = { assignee: 'ann', status: 'in_progress' };
const MADE_BY_BOB = { ...ANNS, createdBy: 'bob' };

table('taking a task', change, [
  ['that is free', 'bob', {}, TAKE, becomes('in_progress', 'bob')],
  ['by starting it', 'bob', {}, START, becomes('in_progress', 'bob')],
  ['by naming oneself', 'bob', {}, { assignee: 'bob' }, becomes('open', 'bob')],
  ['that one has already', 'ann', ANNS, TAKE, 'unchanged'],
  ["that is another's", 'bob', ANNS, TAKE, refused('task-taken', { remedy: /^comunicate send ann / })],
  ["that is another's, as its creator", 'bob', MADE_BY_BOB, TAKE, refused('task-taken')],
  ['the same, by naming oneself', 'bob', MADE_BY_BOB, { assignee: 'bob' }, refused('task-taken')],
  ['whose assignee was removed', 'bob', { assignee: 'gone' }, TAKE, becomes('in_progress', 'bob')],
  ['that a person has handed off', 'bob', { stage: 'handed-off' }, TAKE, refused('task-taken')],
  ['that came back to a person', 'bob', { stage: 'returned' }, TAKE, becomes('in_progress', 'bob')],
  ['that is finished', 'bob', FINISH, TAKE, usageError(/T1 is done already/)],
  ['to reopen it', 'bob', FINISH, { ...TAKE, ...START }, becomes('in_progress', 'bob')],
  ['as a person', '(person)', {}, TAKE, usageError(/only an agent/)],
  ['for another', 'bob', {}, { ...TAKE, assignee: 'ann' }, usageError(/^`assignee`/)],
]);

const NOTED = { ...ANNS, note: 'going well' };
table('changing an assigned task', change, [
  ['as its assignee', 'ann', ANNS, { title: 'Other' }, having({ title: 'Other', updatedAt: at(0) })],
  ['as its creator', 'bob', MADE_BY_BOB, CANCEL, becomes('cancelled', 'ann')],
  ['as a person', '(person)', ANNS, { assignee: 'bob' }, becomes('in_progress', 'bob')],
  ['as anybody else', 'bob', ANNS, { title: 'Other' }, refused('task-taken')],
  ['by only a note, as anybody else', 'bob', ANNS, { note: 'hm' }, refused('task-taken')],
  ['to free it', 'ann', ANNS, { assignee: '' }, becomes('open', undefined)],
  ['to what it is', 'ann', NOTED, { title: 'Page the list' }, 'unchanged'],
  ['keeps its note', 'ann', NOTED, { title: 'Other' }, having({ note: 'going well' })],
  ['replaces its note', 'ann', NOTED, { note: 'stuck' }, having({ note: 'stuck' })],
  ['to blocked drops an older note', 'ann', NOTED, { status: 'blocked' }, having({ note: undefined })],
  [
    'that is blocked keeps its note',
    'ann',
    { ...NOTED, status: 'blocked' },
    { title: 'Other' },
    having({ note: 'going well' }),
  ],
  ['that only stood for shipping', '(person)', { isShipTask: true }, START, usageError(/cannot be changed/)],
]);

const HANDED_OFF = { status: 'in_progress', stage: 'handed-off' };
table('where T1 depends on T2', (by, asked, other) => change(by, { dependencies: ['T2'] }, asked, { other }), [
  ['it cannot start first', 'ann', TAKE, {}, refused('task-blocked', { remedy: /^comunicate task show T2 / })],
  ['it cannot finish first', 'ann', FINISH, {}, refused('task-blocked')],
  ['it can be assigned', 'ann', { assignee: 'ann' }, {}, becomes('open', 'ann')],
  ['it can be cancelled', 'ann', CANCEL, {}, becomes('cancelled')],
  ['it can start once T2 is handed off', 'ann', TAKE, HANDED_OFF, becomes('in_progress', 'ann')],
  ['it cannot finish then', 'ann', FINISH, HANDED_OFF, refused('task-blocked')],
  ['it can finish once T2 is done', 'ann', FINISH, FINISH, becomes('done')],
  ['it cannot start if T2 is cancelled', 'ann', TAKE, CANCEL, refused('task-blocked', { reason: /was cancelled$/ })],
  ['a person can finish it first', '(person)', FINISH, {}, becomes('done')],
]);

table('dependencies form no cycle', (dependencies, other) => change('ann', {}, { dependencies }, { other }), [
  ['on another task', ['T2'], {}, having({ dependencies: ['T2'] })],
  ['on itself', ['T1'], {}, usageError(/T1 would wait on itself/)],
  ['on one that waits for it', ['T2'], { dependencies: ['T1'] }, usageError(/T1 would wait on itself/)],
]);

const UNLANDED = { branch: 'paging', tip: 'abc', isUnlanded: true };
const unlanded = (remedy) => refused('unlanded-work', { remedy });
table('calling a task done', (by, stage, work) => change(by, { ...ANNS, stage }, FINISH, { work }), [
  ['with no branch', 'ann', undefined, undefined, having({ status: 'done', history: [] })],
  ['with no commits left', 'ann', 'working', { branch: 'paging' }, having({ status: 'done', stage: undefined })],
  ['with commits', 'ann', 'working', UNLANDED, unlanded(/^git switch paging && comunicate handoff /)],
  ['while it waits in the queue', 'ann', 'handed-off', UNLANDED, unlanded(/^comunicate task show T1 /)],
  ['after its revert', 'ann', 'reverted', UNLANDED, unlanded(/^comunicate start T1 /)],
  ['after a revert with no handoff', 'ann', 'working', { ...UNLANDED, redo: 'redo' }, unlanded(/ && redo && /)],
  [
    'with commits, as a person',
    '(person)',
    'working',
    UNLANDED,
    having({ status: 'done', history: [{ at: at(0), by: '(person)', event: 'closed' }] }),
  ],
]);

const pushedUntil = (minutes) => ({ pushing: { id: 'p', until: at(minutes) } });
table(
  'cancelling a task that is handed off',
  (fields) => change('ann', { ...ANNS, ...HANDED_OFF, ...fields }, CANCEL, { work: UNLANDED }),
  [
    [
      'takes it out of the queue, and records its tip',
      {},
      having({
        stage: undefined,
        history: [{ at: at(0), by: 'ann', event: 'cancelled', branch: 'paging', commit: 'abc' }],
      }),
    ],
    ['is too late while it is being pushed', pushedUntil(0.5), usageError(/too late/)],
    ["works once a killed pusher's mark has expired", pushedUntil(0), becomes('cancelled', 'ann')],
  ],
);

table("a task's branch", (fields) => branchFor(task('T3', fields), 'backend'), [
  ['is named after it', { title: 'Page the user list' }, 'agent/backend-t3-page-the-user-list'],
  ['has no accents or marks', { title: 'Ação: já!' }, 'agent/backend-t3-acao-ja'],
  ['has five words at most', { title: 'a b c d e f' }, 'agent/backend-t3-a-b-c-d-e'],
  ['may have none', { title: '分页' }, 'agent/backend-t3'],
  ['is fresh the second time', { title: 'A', branch: 'agent/backend-t3-a' }, 'agent/backend-t3-a-2'],
]);

const ON_BRANCH = { ...ANNS, branch: 'paging', stage: 'working' };
table(
  "ann's handoff of `paging` belongs to",
  (...tasks) =>
    taskOfBranch({ tasks: tasks.map((fields, index) => task(`T${index + 1}`, fields)) }, 'paging', 'ann')?.id,
  [
    ["the branch's task", ANNS, ON_BRANCH, 'T2'],
    ['her own, on a shared branch', ON_BRANCH, { ...ON_BRANCH, assignee: 'bob' }, 'T1'],
    ["never another's", { ...ON_BRANCH, assignee: 'bob' }, undefined],
    ['a free task on the branch', { ...ON_BRANCH, assignee: undefined }, 'T1'],
    ['none that has landed', { ...ON_BRANCH, status: 'done', stage: 'landed' }, undefined],
    ['her one task in progress without a branch', ANNS, { assignee: 'ann' }, 'T1'],
    ['neither of two such tasks', ANNS, ANNS, undefined],
  ],
);

const ENTRY = { key: 'users', value: 'old', author: 'bob', version: 2, updatedAt: at(-5) };
const REMOVED = { ...ENTRY, value: '' };
/** Gives the violation, or else each stored entry in short. */
function write(entries, fields) {
  const asked = { section: 'progress', key: 'users', value: 'new', ...fields };
  const { state, result } = writeEntry({ entries }, asked, { author: 'ann', now: NOW, shell: SHELL });
  if (!result.ok) return { ...result.violations[0], current: result.current, isWritten: state !== undefined };
  return state.entries.map(({ key, value, version, author }) => `${key}=${value} v${version} ${author}`);
}

table('writing shared context', write, [
  ['a first entry', [], {}, ['users=new v1 ann']],
  ['another key', [ENTRY], { key: 'carts' }, ['users=old v2 bob', 'carts=new v1 ann']],
  ['on the version that was read', [ENTRY], { key: ' users ', baseVersion: 2 }, ['users=new v3 ann']],
  ['on an old version', [ENTRY], { baseVersion: 1 }, refused('stale-version', { current: ENTRY })],
  ['on no version', [ENTRY], {}, refused('stale-version', { remedy: /^comunicate context get progress users / })],
  ['on a version of nothing', [], { baseVersion: 1 }, refused('stale-version', { current: undefined })],
  ['an empty value removes it', [ENTRY], { value: '', baseVersion: 2 }, ['users= v3 ann']],
  ['after that its version goes on', [REMOVED], {}, ['users=new v3 ann']],
  ['on a version from before the removal', [REMOVED], { baseVersion: 1 }, refused('stale-version')],
  ['removing nothing', [], { value: '' }, usageError(/^`value` is empty/)],
  ['an empty key', [], { key: ' ' }, usageError(/^`key` is empty/)],
]);

test.run();
