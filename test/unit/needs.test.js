// docs/person.md: "Needs you".
import { test } from 'uvu';
import {
  approvalNeed,
  blockedNeed,
  cancelledDependencyNeeds,
  deadAgentNeed,
  haltNeed,
  landingNeeds,
  requestNeed,
} from '../../src/person/needs-rules.js';
import { at, commandOf, commitId, numbered, SHELL, shortId, task } from './facts.js';
import { having, table } from './table.js';

/** Each item's kind, and the command that settles it. */
const settling = (needs) =>
  [needs].flat().map(({ kind, command }) => `${kind}: ${commandOf(command).replace('comunicate ', '')}`);

const REQUEST = { id: 'm1', threadId: 'm1', senderId: 'ann', preview: 'May I?', paths: [], at: at(0) };
const REPLY = 'request: send ann "<answer>" --reply-to m1';
table('a message to the person', (fields) => settling(requestNeed({ ...REQUEST, ...fields }, SHELL, true)), [
  ['that asks', {}, [REPLY]],
  ['that asks for a protected path', { paths: ['ci/a b.yml'] }, ["request: allow ann 'ci/a b.yml'"]],
  ['that asks nothing', { untilRead: true }, ['request: inbox']],
  ['from an agent with no identity', { senderId: '(unidentified)' }, ['request: inbox --dismiss m1']],
]);

table('its words are shown', (forPerson) => requestNeed({ ...REQUEST, paths: ['ci'] }, SHELL, forPerson), [
  ['to the person', true, having({ text: '`ann` asks: May I?', paths: ['ci'], agentId: 'ann' })],
  [
    'to no agent',
    false,
    having({ text: '`ann` has written to the person', paths: undefined, command: /--reply-to m1$/ }),
  ],
]);

const FINDING = { id: 'f1', severity: 'CRITICAL', reviewer: 'eslint', message: 'undefined name' };
const HALT = { agentId: 'ann', branch: 'paging', findings: [FINDING], haltedAt: at(0) };
table('how to end a halt is shown', (forPerson) => haltNeed(HALT, SHELL, forPerson), [
  [
    'to the person',
    true,
    having({
      kind: 'halt',
      text: /1 finding left.*undefined name/,
      command: /^comunicate review --reset ann .*review --accept f1 /,
    }),
  ],
  ['to no agent', false, having({ kind: 'halt', command: /^comunicate status {2}# run by a person, it says how$/ })],
]);

table(
  'commits that went around the hooks',
  (newestFirst) =>
    settling(approvalNeed({ agentId: 'ann', branch: 'paging', commits: newestFirst.map(commitId) }, SHELL)),
  [
    ['one', ['a'], [`approval: approve ${shortId('a')}`]],
    ['three', ['c', 'b', 'a'], [`approval: approve '${shortId('a')}~1..${shortId('c')}'`]],
  ],
);

table('a blocked task', (fields) => blockedNeed(task('T1', fields), SHELL), [
  [
    'goes back to its assignee',
    { assignee: 'ann', note: 'no key' },
    having({
      kind: 'blocked-task',
      text: /`ann` is blocked: no key$/,
      command: /task update T1 --status in_progress /,
    }),
  ],
  ['is opened if it has none', {}, having({ kind: 'blocked-task', command: /task update T1 --status open / })],
]);

const OTHERS = [task('T1', { status: 'cancelled' }), task('T2'), task('T3', { status: 'cancelled', isShipTask: true })];
table(
  'where T1 was cancelled, a task',
  (dependencies, status) =>
    settling(cancelledDependencyNeeds({ tasks: [...OTHERS, task('T4', { dependencies, status })] }, SHELL)),
  [
    ['that depends on it', ['T1'], 'open', ["blocked-task: task update T4 --depends-on ''"]],
    ['keeps its other dependencies', ['T1', 'T2'], 'open', ['blocked-task: task update T4 --depends-on T2']],
    ['that depends on another', ['T2'], 'open', []],
    ['that depends on a cancelled "Ship…" task', ['T3'], 'open', []],
    ['that is finished', ['T1'], 'done', []],
    ['that is on the list as blocked already', ['T1'], 'blocked', []],
  ],
);

table(
  'a dead agent',
  (paths) => deadAgentNeed({ agentId: 'ann', paths, since: at(-20), cause: 'has stopped' }, SHELL),
  [
    [
      'with a claim',
      ['a'],
      having({
        kind: 'dead-agent',
        text: '`ann` still holds `a`, and has stopped',
        command: /^comunicate release --force --agent ann /,
      }),
    ],
    ['with many', numbered(12, String), having({ kind: 'dead-agent', text: /`10` and 2 more, and has stopped$/ })],
  ],
);

const HANDOFF = { id: 'h1', taskId: 'T1', branch: 'paging', agentId: 'ann', commit: commitId('a') };
const RED = { kind: 'red-base', base: 'main', summary: 'the tests fail', at: at(0) };
const returned = (returns) => ({ stage: 'returned', returns, returned: { summary: 'conflicts', at: at(0) } });
table('the queue', (fields, stops) => settling(landingNeeds({ handoffs: [{ ...HANDOFF, ...fields }], stops }, SHELL)), [
  ['with work that waits', { stage: 'handed-off' }, [], []],
  ['with held work', { stage: 'held' }, [], [`held: approve T1@${shortId('a')}`]],
  ['after two returns', returned(2), [], []],
  ['after three', returned(3), [], ['returned-often: handoff --withdraw paging']],
  ['stopped, while work waits', { stage: 'handed-off' }, [RED], ['red-base: land']],
  ['stopped, with nothing to land', { stage: 'landed' }, [RED], []],
]);

test.run();
