import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { strandedNeeds } from '../../src/person/stranded-rules.js';
import { attemptsUsed } from '../../src/tasks/attempt-rules.js';
import { failedStart, verdictOn, withAttempt } from '../../src/work/ending-rules.js';
import { newsOf } from '../../src/work/news-rules.js';
import { pathsOverlap, plan, waitsForGitHub } from '../../src/work/plan-rules.js';
import { firstProgress, withSample } from '../../src/work/progress-rules.js';
import { bearsOn, conversationOf, promptFor } from '../../src/work/prompt-rules.js';
import { parseSince, reportOf } from '../../src/work/report-rules.js';
import { having, table } from './table.js';

const NOW = Date.parse('2030-01-02T12:00:00Z');
/** So many minutes from now. */
const at = (minutes) => new Date(NOW + minutes * 60_000).toISOString();
const shell = { program: 'comunicate', folder: '' };
const task = (id, more) => ({
  id,
  title: id,
  status: 'open',
  dependencies: [],
  history: [],
  updatedAt: at(-1),
  ...more,
});
const run = (more) => ({ id: 'r1', agentId: 'worker-1', taskId: 'T1', number: 1, startedAt: at(-5), ...more });
const begun = (more) =>
  task('T1', { status: 'in_progress', stage: 'working', assignee: 'worker-1', branch: 'b', ...more });
const tried = (ending, number = 1, more) => ({ attempts: [run({ ending, number, cause: 'failed', ...more })] });
const unstarted = (count, more) => ({
  attempts: Array.from({ length: count }, () => run({ ...failedStart('no npm', NOW - 60_000), ...more })),
});
const back = (reason = 'checks-failed') => ({
  stage: 'returned',
  history: [{ event: 'returned', at: at(-2), reason, summary: 'fails' }],
});

table('attempts used', attemptsUsed, [
  ['none', task('T1'), 0],
  ['a crash', begun(tried('crashed', 2)), 2],
  ['a handoff that came back', begun({ ...tried('handed-off', 2), ...back() }), 2],
  ['a limit is free', begun(tried('usage-limit', 2)), 1],
  ['so is a question', begun(tried('asked')), 0],
  ['and a start that failed', begun(unstarted(2)), 0],
  ['landed, and to be redone', begun({ ...tried('handed-off', 3), history: [{ event: 'landed', at: at(-1) }] }), 0],
  ['reopened', begun({ ...tried('stuck', 3), status: 'open' }), 0],
  ['sent back by a person', begun({ ...tried('handed-off', 3), ...back('changes-requested') }), 0],
]);

const planned = (tasks, more) =>
  plan({
    tasks,
    own: [],
    others: [],
    ended: [],
    limits: { agents: 2, attempts: 3, budget: 5, since: at(-10) },
    isOthers: () => false,
    canBeWorker: () => true,
    changedBy: () => [],
    isQueueAtRest: true,
    ignoreCase: false,
    now: NOW,
    ...more,
  });
const started = (...facts) =>
  planned(...facts)
    .start.map((one) => `${one.task.id} ${one.agentId} ${one.number}`)
    .join(', ');
const after = (id) => task('T2', { dependencies: [id] });
const [api, running] = [{ paths: ['src/api'] }, { own: [run()] }];

table('what starts', started, [
  ['in order, up to the limit', [task('T1'), task('T2'), task('T3')], {}, 'T1 worker-1 1, T2 worker-2 1'],
  [
    'returned work first',
    [task('T0'), begun({ ...back(), ...tried('handed-off') })],
    {},
    'T1 worker-1 2, T0 worker-2 1',
  ],
  ['as its assignee', [task('T1', { assignee: 'ann' }), task('T2', { assignee: 'ann' })], {}, 'T1 ann 1'],
  ['not twice', [begun(), task('T2'), task('T3')], running, 'T2 worker-2 1'],
  ["not as an agent of another's run", [task('T2')], { others: [run({ taskId: undefined })] }, 'T2 worker-2 1'],
  ['not as an agent that only has the name', [task('T1')], { canBeWorker: (id) => id !== 'worker-1' }, 'T1 worker-2 1'],
  ['not in an unclean worktree', [task('T2')], { ended: [run({ isUnsaved: true })] }, 'T2 worker-2 1'],
  [
    'nor in one from an earlier `work`',
    [begun({ attempts: [run({ isUnsaved: true }), ...unstarted(3).attempts] }), task('T2')],
    {},
    'T2 worker-2 1',
  ],
  [
    'not as a worker with many open questions',
    [...Array(8).fill(begun(tried('asked'))), task('T2')],
    { isOthers: ({ id }) => id === 'T1' },
    'T2 worker-2 1',
  ],
  ['not past the last worker', [task('T1')], { canBeWorker: (id) => id === 'worker-65' }, ''],
  ['again after a start that failed', [begun(unstarted(2))], {}, 'T1 worker-1 1'],
  ['the rest, after three', [begun({ ...unstarted(3), dependencies: ['T0'] }), task('T2')], {}, 'T2 worker-1 1'],
  ['again in the next `work`', [begun(unstarted(3, { startedAt: at(-60) }))], {}, 'T1 worker-1 1'],
  ['or once it is reopened', [begun({ ...unstarted(3), status: 'open' })], {}, 'T1 worker-1 1'],
  ['not with the attempts used', [begun(tried('crashed', 3))], {}, ''],
  ["not what is somebody else's", [task('T1')], { isOthers: () => true }, ''],
  ['not blocked or queued work', [task('T2', { status: 'blocked' }), begun({ stage: 'held' })], {}, ''],
  ['not approved work', [begun({ stage: 'returned', history: [{ event: 'approved' }] })], {}, ''],
  ['not on work that is about to land', [begun({ stage: 'handed-off' }), after('T1')], {}, ''],
  ['on work that is held', [begun({ stage: 'held' }), after('T1')], {}, 'T2 worker-1 1'],
  [
    'one of two with the same paths',
    [task('T1', api), task('T2', api), task('T3')],
    {},
    'T1 worker-1 1, T3 worker-2 1',
  ],
  ['not over changed files', [begun(), task('T2', api)], { ...running, changedBy: () => ['src/api/a.ts'] }, ''],
  [
    'not over work in the queue',
    [begun({ ...api, stage: 'handed-off' }), task('T2', api)],
    { isQueueAtRest: false },
    '',
  ],
  ['unless the queue has stopped', [begun({ ...api, stage: 'handed-off' }), task('T2', api)], {}, 'T2 worker-1 1'],
]);

const idle = { start: [], isOver: true };
table('the plan', planned, [
  ['is over with nothing to do', [], {}, having(idle)],
  [
    "waits for a worker that another clone's attempt is using",
    [task('T1', { assignee: 'worker-1' })],
    { others: [run({ agentId: 'worker-1', taskId: 'T2' })] },
    having({ start: [], isOver: false }),
  ],
  ['waits for the queue', [], { isQueueAtRest: false }, having({ isOver: false })],
  [
    'waits out a limit',
    [task('T1')],
    { ended: [run({ retryAt: at(1) })] },
    having({ start: [], isOver: false, pausedUntil: NOW + 60_000 }),
  ],
  ['but not for nothing', [], { ended: [run({ retryAt: at(1) })] }, having(idle)],
  [
    'halts at the budget',
    [task('T1')],
    { ended: [run({ dollars: 2 }), run({ dollars: 3 })] },
    having({ ...idle, halt: { budget: 5 } }),
  ],
  ['halts with no credit', [task('T1')], { ended: [run({ ending: 'no-credit' })] }, having(idle)],
  [
    'halts if a worker cannot start a new task',
    [begun(unstarted(3)), task('T2')],
    {},
    having({ ...idle, halt: { run: unstarted(1).attempts[0] } }),
  ],
  [
    'but not if another agent cannot',
    [begun(unstarted(3, { agentId: 'ann' }))],
    { canBeWorker: (id) => id !== 'ann' },
    having({ halt: undefined }),
  ],
  ['stops a cancelled task', [begun({ status: 'cancelled' })], running, having({ stop: running.own })],
  [
    'stops a reassigned task',
    [begun({ assignee: 'ann' })],
    { own: [run({ worktree: 'w' })] },
    having({ stop: [run({ worktree: 'w' })] }),
  ],
  ['leaves one that is not taken yet', [task('T1')], running, having({ stop: [] })],
]);

const pullRequest = 'https://github.com/team/shop/pull/1';
table('work waits for GitHub', waitsForGitHub, [
  ['with a request that it will merge', { stage: 'shipped', pullRequest, request: { byLand: true } }, true],
  ['through an outage, before there is a request', { stage: 'handed-off', request: { wait: { kind: 'busy' } } }, true],
  ['not with one that people merge', { stage: 'shipped', pullRequest, request: {} }, false],
  ['not with held work', { stage: 'held', pullRequest, request: { byLand: true } }, false],
]);

table('paths overlap', (a, b) => pathsOverlap([a], [b], true), [
  ['a folder and its file', 'src', 'SRC/a.ts', true],
  ['neighbours', 'src/api', 'src/api2', false],
  ['a pattern and its folder', 'src/**/*.ts', 'src/web', true],
  ['a pattern for anywhere', '**/*.md', 'docs', true],
  ['patterns in two folders', 'src/*.ts', 'test/*.ts', false],
]);

const handedOff = { stage: 'handed-off', history: [{ event: 'handed-off', at: at(-1) }] };
const verdict = (exit, more) =>
  verdictOn({ run: run(), task: begun(), exit, asked: [], wasResumed: false, now: NOW, ...more });
const failing = (kind, more) => ({ exitCode: 1, failure: { kind, text: 'API\nerror', ...more } });
const limited = { attempts: [run(), run({ retryAt: at(-9) }), run({ retryAt: at(-8) })] };
table('an attempt', verdict, [
  ['a handoff, whatever the exit', { exitCode: 9 }, { task: begun(handedOff) }, { ending: 'handed-off' }],
  [
    'a withdrawn handoff',
    { exitCode: 0 },
    { task: begun({ ...handedOff, stage: 'working' }) },
    having({ ending: 'no-handoff' }),
  ],
  ['exit 0', { exitCode: 0, lastWords: 'Done!' }, {}, { ending: 'no-handoff', cause: 'ended with no handoff: Done!' }],
  ['a signal', { signal: 'SIGKILL' }, {}, { ending: 'crashed', cause: 'was ended by SIGKILL, with no handoff' }],
  ['a question', { exitCode: 0 }, { asked: ['m1'] }, having({ ending: 'asked', asked: ['m1'] })],
  ['Ctrl-C', { stopped: { why: 'interrupted' } }, {}, having({ ending: 'interrupted' })],
  [
    'a task that was freed',
    { stopped: { why: 'interrupted' } },
    { task: task('T1') },
    having({ ending: 'no-handoff', cause: /freed/ }),
  ],
  [
    'an agent that was removed',
    { stopped: { why: 'interrupted' } },
    { task: task('T1'), isRemoved: true },
    having({ ending: 'interrupted' }),
  ],
  ['a task that was finished', { stopped: { why: 'lingering' } }, {}, having({ cause: /its task was finished/ })],
  ['silence', { stopped: { why: 'stuck', after: 600_000 } }, {}, having({ ending: 'stuck', cause: /for 10 minutes/ })],
  ['a loop', { stopped: { why: 'looping' } }, {}, having({ ending: 'stuck', cause: /refused call/ })],
  ['the time limit', { stopped: { why: 'timed-out' } }, {}, having({ ending: 'timed-out' })],
  [
    'a limit of 1.5 minutes',
    { stopped: { why: 'timed-out', after: 90_000 } },
    {},
    having({ cause: /after 90 seconds/ }),
  ],
  [
    'stopped while it retried',
    { ...failing('overloaded'), stopped: { why: 'stuck' } },
    {},
    having({ ending: 'overloaded' }),
  ],
  ['a reset time', failing('usage-limit', { resetsAt: NOW + 3_600_000 }), {}, having({ retryAt: at(60) })],
  [
    'a reset that has passed',
    failing('usage-limit', { resetsAt: 1 }),
    { task: begun(limited) },
    having({ retryAt: at(1 / 3) }),
  ],
  ['signed out', failing('signed-out'), {}, { ending: 'signed-out', cause: 'is signed out: API error' }],
  ['a lost conversation', failing('unknown-session'), { wasResumed: true }, having({ ending: 'unknown-session' })],
  ['which a fresh start cannot have', failing('unknown-session'), {}, having({ ending: 'crashed' })],
]);

table('an open task after a run', (ending) => withAttempt(task('T1'), run({ ending })).status, [
  ['that failed', 'crashed', 'in_progress'],
  ['that could not start', 'failed-to-start', 'in_progress'],
  ['that was interrupted', 'interrupted', 'open'],
]);

const STILL = { files: 'a', lines: 0, isInCall: false, calls: [], children: [] };
const refusal = { outcome: 'refused', action: 'commit', violations: [{ rule: 'protected-path' }] };
const child = (args, seconds = 0) => ({ children: [{ pid: 1, args, seconds }] });
/** The minute of the last progress, with a sample each minute. */
const lastProgress = (samples) =>
  samples.length -
  samples.reduce(
    (progress, sample, n) => withSample(progress, { ...STILL, at: (n + 1) * 60_000, ...sample }, ['npm test']),
    firstProgress({ ...STILL, at: 0 }),
  ).quiet;
const looping = [1, 2, 3, 4].map((lines) => ({ lines, calls: [refusal, { outcome: 'allowed' }] }));
table('progress', lastProgress, [
  ['nothing', [{}, {}], 0],
  ['an hour of sleep is one sample', [{ lines: 1 }, { lines: 1, at: 3_600_000 }], 1],
  ['output', [{ lines: 1 }, { lines: 1 }], 1],
  ['a file change', [{}, { files: 'b' }, { files: 'b' }], 2],
  ['a judged call', [{ calls: [{ outcome: 'allowed' }] }, {}], 1],
  ['an open tool call', [{}, { isInCall: true }], 2],
  ['a check', [child('npm test'), child('/usr/bin/npm test')], 2],
  ['a handoff under review', [child('node /x/comunicate.cjs handoff')], 1],
  ['a busy child, until it idles', [child('make', 30), child('make', 31)], 1],
  ['a child that sleeps', [child('sleep 100')], 0],
  ['a repeated refusal, with all its output', looping, 2],
  ['an edit between refusals', looping.map((one) => ({ ...one, files: `${one.lines}` })), 4],
  ['output after the loop has ended', [...looping, { lines: 5 }, { lines: 6 }], 6],
]);

const talked = (more) => run({ program: 'claude', session: 's', ending: 'crashed', ...more });
table(
  'the conversation to resume',
  (attempts, history = []) => conversationOf(begun({ attempts, history }), talked())?.session,
  [
    ['the last', [talked({ session: 'old' }), talked()], 's'],
    ['from before a start that failed', [talked(), run({ ending: 'failed-to-start' })], 's'],
    ['not a full one', [talked({ ending: 'context-full' })], undefined],
    ['not a lost one', [talked(), run({ ending: 'unknown-session' })], undefined],
    ["not another agent's", [talked({ agentId: 'ann' })], undefined],
    ["not another client's", [talked({ program: 'codex' })], undefined],
    ['not one whose work has landed', [talked()], [{ event: 'landed', at: at(-1) }], undefined],
  ],
);

const letter = (content, threadId = 'other') => ({ senderId: '(person)', content, threadId, sentAt: at(-1) });
table('mail that bears on a task', bearsOn, [
  ['its return', begun(back()), letter('Branch b was returned'), true],
  ["another's return", begun(back()), letter('Branch b2 was returned'), false],
  ['the answer', begun(tried('asked', 1, { asked: ['m1'] })), letter('Blue', 'm1'), true],
]);

test('a prompt has the task, each reason to go on, and the way to finish', () => {
  const attempts = [run({ ending: 'asked', cause: 'asked the person', asked: ['m1'], savedOn: ['b', 'aside'] })];
  const facts = { agentId: 'ann', checks: [['npm', 'test']], mail: [letter('a\nb')], notices: ['installed'], shell };
  const prompt = promptFor({
    ...facts,
    task: begun({ ...back(), ...api, attempts, description: 'Do it.', note: 'Hint' }),
  });
  const parts = [
    '`ann`',
    'Do it.',
    'src/api',
    '  Hint',
    '[checks-failed]',
    'without an answer',
    'is on aside.',
    '  a\n  b',
  ];
  assert.equal(
    [...parts, 'Note: installed', '`npm test`', '`comunicate handoff`'].filter((one) => !prompt.includes(one)),
    [],
  );
});

const supervisor = (more) => ({ command: 'work -- claude', attempts: 3, startedAt: at(-10), until: at(1), ...more });
const [live, over] = [{ supervisors: [supervisor()] }, { supervisors: [supervisor({ endedAt: at(0) })] }];
const stop = { kind: 'work-stopped', problem: 'signed out', help: 'sign in', at: at(-1) };
const gone = { records: [{ id: 'worker-1', runEndedAt: at(-1) }], lastSeen: () => at(-2) };
const leased = {
  records: [{ id: 'worker-1', runTokens: [{ runId: 'r1', expiresAt: at(1) }] }],
  lastSeen: () => at(-17),
};
function stranded(one, more, others = []) {
  const facts = { tasks: [one], agentRuns: [], supervisors: [], records: [], lastSeen: () => at(-1), now: NOW, shell };
  return strandedNeeds({ ...facts, ...more }, others)
    .map(({ text, command }) => `${text} > ${command}`)
    .join();
}
const queued = begun({ stage: 'handed-off', updatedAt: at(-20) });
const dependency = begun({ ...back(), id: 'T0' });
table('stranded', stranded, [
  ['not a plan', task('T1', { assignee: 'worker-1' }), gone, ''],
  ['not with a responsive agent', begun(), {}, ''],
  [
    'a run that has ended',
    begun(back()),
    gone,
    /has ended; it was returned \[checks-failed\].* > comunicate run worker-1/,
  ],
  [
    'a run that hangs',
    begun(),
    { ...leased, agentRuns: [run({ taskId: undefined, startedAt: at(-60) })] },
    /silent for 17 minutes/,
  ],
  ['not a quiet attempt', begun(), { ...leased, agentRuns: [run()] }, ''],
  ['not while `work` will take it', begun(tried('crashed')), { ...gone, ...live }, ''],
  [
    'once `work` has ended',
    begun(tried('crashed')),
    { ...gone, ...over },
    /its agent failed > comunicate work -- claude$/,
  ],
  [
    'with its attempts used',
    begun(tried('crashed', 3)),
    live,
    /used 3 attempts.* > comunicate task update T1 --status open/,
  ],
  [
    'one item for a stop',
    begun(),
    { ...gone, supervisors: [supervisor({ endedAt: at(0), stop })] },
    /^`work` has stopped: signed out > .*first: sign in$/,
  ],
  ['not if it waits for an answer', begun(), gone, [{ kind: 'request', agentId: 'worker-1' }], ''],
  ['not if its review has halted', begun(), gone, [{ kind: 'halt', branch: 'b' }], ''],
  ['with nobody', begun({ assignee: undefined, updatedAt: at(-20) }), {}, /no agent has it > comunicate task show T1/],
  ['a handoff that nobody lands', queued, {}, /waited to land for 20 minutes > comunicate land$/],
  ['not behind work that came back', queued, { tasks: [dependency, { ...queued, dependencies: ['T0'] }] }, ''],
  [
    'nor if `work` could not take it',
    begun(),
    { ...gone, ...over, tasks: [{ ...dependency, status: 'blocked' }, begun({ dependencies: ['T0'] })] },
    '',
  ],
  ['a start that keeps failing', begun(unstarted(3)), { ...gone, ...over }, /no npm > comunicate work -- claude$/],
  ['while `work` watches', begun(unstarted(3)), live, /no npm > comunicate task update T1 --status open/],
  [
    'not once a person has started its agent',
    begun(tried('crashed', 3)),
    { ...over, records: leased.records, agentRuns: [run({ taskId: undefined })] },
    '',
  ],
  ['not behind a red base', queued, {}, [{ kind: 'red-base' }], ''],
]);

const reported = (tasks, more) =>
  reportOf({
    tasks,
    runs: [],
    needs: [],
    handoffs: [],
    waits: new Map(),
    since: at(-10),
    now: NOW,
    shell,
    ...over,
    ...more,
  });
const landed = (when) => ({
  status: 'done',
  stage: 'landed',
  landedCommit: 'abc',
  history: [{ event: 'landed', at: when }],
});
const item = (kind, more) => ({ needs: [{ kind, text: kind, command: 'mend', ...more }] });
table('a line of the report', (...facts) => reported(...facts).tasks.at(-1), [
  ['landed', [task('T1', landed(at(-1)))], {}, having({ commit: 'abc', cause: undefined })],
  ['not what landed earlier', [task('T1', landed(at(-11)))], {}, undefined],
  [
    'done is not landed',
    [task('T1', { status: 'done', note: 'no need' })],
    {},
    having({ cause: /nothing landed: no need/ }),
  ],
  ['running', [begun()], { runs: [run({ log: '/l' })] }, having({ cause: /at work/, attempts: 1, log: '/l' })],
  ["the person's item", [queued], item('held', { taskId: 'T1' }), having({ cause: 'held', command: 'mend' })],
  ["the queue's stop", [queued], item('red-base'), having({ cause: 'red-base' })],
  [
    'queued behind its dependency',
    [dependency, { ...queued, dependencies: ['T0'] }],
    { waits: new Map([['T1', 'it builds on T0']]) },
    having({ cause: 'it builds on T0', command: 'comunicate task show T0' }),
  ],
  ['queued', [queued], {}, having({ cause: 'it waits to land', command: 'comunicate land' })],
  [
    'pushed',
    [begun({ stage: 'shipped' })],
    { handoffs: [{ taskId: 'T1', pushedTo: 'origin' }] },
    having({ cause: /pushed to origin/ }),
  ],
  [
    'in a pull request',
    [begun({ stage: 'shipped' })],
    { handoffs: [{ taskId: 'T1', pullRequest: 'url', request: { wait: { text: 'CI runs' } } }] },
    having({ cause: 'it waits in url: CI runs' }),
  ],
  ['a dependency', [begun(), after('T1')], {}, having({ cause: 'it waits on T1' })],
  [
    "work's stop",
    [task('T1')],
    { ...item('work-stopped'), supervisors: [supervisor({ stop })] },
    having({ cause: 'work-stopped' }),
  ],
  [
    'a limit that another task met',
    [begun(tried('usage-limit', 1, { retryAt: at(60) })), task('T2')],
    live,
    having({ cause: `no agent has started it; no agent starts until ${at(60)}` }),
  ],
  [
    'a busy agent',
    [begun({ ...back(), ...tried('handed-off') })],
    { ...live, runs: [run({ taskId: 'T2' })] },
    having({ cause: /fails; `worker-1` is on T2 first$/ }),
  ],
  ['taken by hand', [begun()], {}, having({ cause: '`worker-1` has it' })],
  ['not started', [task('T1')], {}, having({ cause: 'no agent has started it', command: 'comunicate work -- claude' })],
]);

test('the totals count only the runs since the start', () => {
  const attempts = [-20, -5, -4].map((when, n) =>
    run({ startedAt: at(when), ending: n < 2 ? 'crashed' : 'asked', tokens: 10 }),
  );
  const { seconds, attempts: count, tokens, dollars, tasks } = reported([begun({ attempts })]);
  assert.equal([seconds, count, tokens, dollars, tasks[0].attempts], [600, 1, 20, undefined, 2]);
});

table('--since', (typed) => parseSince(typed, NOW), [
  ['hours', '12h', NOW - 12 * 3_600_000],
  ['in words', '2 days ago', NOW - 48 * 3_600_000],
  ['with a zone', '2030-01-02T11:00:00Z', NOW - 3_600_000],
  ['a local date', '2030-01-02', new Date(2030, 0, 2).getTime()],
  ['a number alone', '12', undefined],
]);

test('news are the events and endings since the last reading, in order', () => {
  const history = [
    { event: 'started', at: at(-9) },
    ...handedOff.history,
    { event: 'landed', at: at(0), commit: 'abc' },
  ];
  const now = begun({ history, ...tried('crashed', 1, { endedAt: at(-3) }) });
  assert.equal(newsOf([begun()], [now]), ['T1: worker-1 failed', 'T1: handed off', 'T1: landed in abc']);
  assert.equal(newsOf([now], [now]), []);
});

test.run();
