// docs/work.md: "Seeing, returning and reverting".
import { test } from 'uvu';
import { taskOfApproval } from '../../src/records/tasks.js';
import { builtOnText, revertAgain, revertedEvents } from '../../src/tasks/revert-rules.js';
import { afterEvent } from '../../src/tasks/stage-rules.js';
import { at, commitId, SHELL, shortId, task } from './facts.js';
import { having, table } from './table.js';

const offered = (digit) => ({ event: 'handed-off', handoffId: digit, branch: `b${digit}`, commit: commitId(digit) });
const landed = (digit, ...more) =>
  task(`T${digit}`, {
    title: 'x',
    stage: 'landed',
    history: [offered(digit), { event: 'landed', handoffId: digit }, ...more],
  });
const commitOf = (digit) => ({ id: commitId('f'), author: 'Ann', landed: { commit: commitId(digit) } });
const TASKS = [
  landed('1'),
  landed('2'),
  landed('3'),
  landed('4', { event: 'reverted', handoffId: '4' }),
  task('T5', { title: 'y', dependencies: ['T2'], stage: 'working' }),
  task('T6', { dependencies: ['T2'] }),
];

table('built on a task', (id, touching, later) => builtOnText(id, TASKS, { touching, later }), [
  ['nothing', 'T1', [], [], ''],
  ['not itself, nor reverted work', 'T1', [commitOf('1'), commitOf('4')], [], ''],
  ['started work that depends on it', 'T2', [], [], 'built on T2: T5 (y)'],
  ["a person's commit", 'T1', [{ id: commitId('e'), author: 'Ann' }], [], `built on T1: ${shortId('e')} of Ann`],
  [
    'work on its files, and then all that came later',
    'T1',
    [commitOf('2')],
    [commitOf('2'), commitOf('3')],
    'built on T1: T2 (x); landed after T1, and may need it: T3 (x)',
  ],
]);

const reverts = { taskId: 'T1', handoffIds: ['1', '2'], builtOn: 'built on T1: T2' };
const QUEUED = task('T7', { reverts, status: 'in_progress', stage: 'handed-off', history: [offered('7')] });
const FAILED = { ...QUEUED, status: 'blocked', stage: 'returned', note: 'why' };
const after = (before, event) => afterEvent(before, { at: at(0), handoffId: '7', ...event });

table('a revert', after, [
  [
    'is blocked by a return',
    QUEUED,
    { event: 'returned', reason: 'checks-failed', summary: 'fails' },
    having({ status: 'blocked', note: 'built on T1: T2; the revert fails' }),
  ],
  ['is blocked once withdrawn', QUEUED, { event: 'withdrawn' }, having({ status: 'blocked' })],
  ['goes on with a new handoff', FAILED, offered('8'), having({ status: 'in_progress', note: undefined })],
  [
    'is cancelled once it is reverted itself',
    after(QUEUED, { event: 'landed' }),
    { event: 'reverted' },
    having({ status: 'cancelled' }),
  ],
  ['is done once it lands', FAILED, { event: 'landed' }, having({ status: 'done', note: undefined })],
]);

table(
  'the landing of a revert',
  (one) => revertedEvents(one, { commit: 'c' }).map((e) => `${e.handoffId} ${e.commit} ${e.summary}`),
  [
    [
      'takes back each landing',
      { ...QUEUED, description: 'slow' },
      ['1 c its work was reverted by T7: slow', '2 c its work was reverted by T7: slow'],
    ],
  ],
);

table('a blocked revert', () => revertAgain('T7', 'T1', SHELL), [
  ['is tried again, or cancelled', /^comunicate task revert T1 {2}# .* task update T7 --status cancelled$/],
]);

const NO = { event: 'returned', by: '(person)', reason: 'changes-requested', summary: 'one' };
const SENT_BACK = task('T7', { stage: 'returned', history: [offered('7'), NO] });

table("a person's return", after, [
  ['is recorded once', SENT_BACK, NO, undefined],
  ['may follow another with a new note', SENT_BACK, { ...NO, summary: 'two' }, having({ stage: 'returned' })],
  [
    'leaves work that was not handed off at its stage',
    task('T7', { stage: 'working' }),
    { ...NO, handoffId: undefined },
    having({ stage: 'working' }),
  ],
]);

const WAITING = { ...SENT_BACK, branch: 'b7', assignee: 'ann' };
table(
  'an approval is for',
  (approval) => taskOfApproval({ tasks: [WAITING] }, { agentId: 'ops', commits: [], ...approval })?.id,
  [
    ['the task of its branch, whoever pushed', { branch: 'b7' }, 'T7'],
    ['the task whose handoff was pushed under another name', { branch: 'main', commits: [commitId('7')] }, 'T7'],
    ['no task', { branch: 'other' }, undefined],
  ],
);

test.run();
