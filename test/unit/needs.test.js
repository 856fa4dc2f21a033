// docs/person.md: "Needs you".
import { test } from 'uvu';
import { asItsTaskIs, behindText, stackedOn, stackedText } from '../../src/delivery/waiting-rules.js';
import { afterAllowing, afterReply, requestOf, withRequest } from '../../src/mail/mail-rules.js';
import {
  approvalNeed,
  blockedNeed,
  cancelledDependencyNeeds,
  deadAgentNeed,
  haltNeed,
  inOrder,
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
  ['that is too long to show', { paths: ['ci'], preview: 'I need…' }, ['request: inbox --thread m1']],
  ['that has a reply, and no allowance', { paths: ['ci'], preview: 'I…', isAnswered: true }, ['request: allow ann ci']],
  ['that asks for an approval', { preview: 'Please approve 0123456789ab: mine' }, ['request: approve 0123456789ab']],
  ['that asks to approve no commit', { preview: 'Please approve $(of my plan)' }, [REPLY]],
  ['that asks nothing', { untilRead: true }, ['request: inbox']],
  ['from an agent with no identity', { senderId: '(unidentified)' }, ['request: inbox --dismiss m1']],
]);

table(
  'the commit that it asks for is named',
  (forPerson) => requestNeed({ ...REQUEST, preview: 'Please approve 0123456789ab' }, SHELL, forPerson).range,
  [
    ['to the person', true, '0123456789ab'],
    ['to no agent', false, undefined],
  ],
);

table('its words are shown', (forPerson) => requestNeed({ ...REQUEST, paths: ['ci'] }, SHELL, forPerson), [
  ['to the person', true, having({ text: '`ann` asks: May I?', paths: ['ci'], agentId: 'ann' })],
  [
    'to no agent',
    false,
    having({ text: '`ann` has written to the person', paths: undefined, command: /--reply-to m1$/ }),
  ],
]);

const asked = (content, more) =>
  requestOf({ id: content, senderId: 'ann', content, type: 'text', sentAt: at(0), ...more }, (path) =>
    path.endsWith('.yml'),
  );
const LONG = 'It needs Node 22. '.repeat(12);
const STEPS = {
  reply: afterReply,
  a: (request) => afterAllowing(request, (path) => path === 'a.yml', true),
  b: (request) => afterAllowing(request, (path) => path === 'b.yml', true),
  'a, unseen': (request) => afterAllowing(request, (path) => path === 'a.yml', false),
};
table(
  'what is left of a request',
  (content, steps) => {
    const left = steps.reduce((request, step) => STEPS[step](request), asked(content));
    return left && (left.untilRead ? 'to read' : left.paths.join() || 'to answer');
  },
  [
    ['after its answer', 'Which one?', ['reply'], undefined],
    ['after a mere yes', 'May I change a.yml?', ['reply'], 'a.yml'],
    ['after one of two paths', 'May I change a.yml and b.yml?', ['a'], 'b.yml'],
    ['after both', 'May I change a.yml and b.yml?', ['a', 'b'], undefined],
    ['whose one question is about the path', 'I need a.yml. May I?', ['a, unseen'], undefined],
    ['with a second question', 'May I change a.yml? And which database?', ['a'], 'to answer'],
    ['with a question at its far end', `I need a.yml. ${LONG}Which database?`, ['a'], 'to answer'],
    ['which was answered too', `I need a.yml. ${LONG}Which database?`, ['reply', 'a'], undefined],
    ['whose end was not seen', `May I change a.yml? ${LONG}`, ['a, unseen'], 'to read'],
    ['whose end was seen', `May I change a.yml? ${LONG}`, ['a'], undefined],
  ],
);

const NOTES = numbered(20, (number) => asked(`Step ${number} is done.`));
table(
  'the list of requests',
  (open, added) => {
    const list = inOrder(added.reduce(withRequest, open).map((one) => requestNeed(one, SHELL, true)));
    return [list.length, list[0].id, list[0].isAnswered];
  },
  [
    ['keeps a question before notes', [asked('Which?')], NOTES, [20, 'Which?', undefined]],
    ['puts a late question first', NOTES, [asked('Which?')], [20, 'Which?', undefined]],
    [
      'puts what is urgent before that',
      [asked('Which?')],
      [asked('Down.', { priority: 'urgent' })],
      [2, 'Down.', undefined],
    ],
    ['takes a question anew after a reply', [afterReply(asked('a.yml?'))], [asked('a.yml?')], [1, 'a.yml?', undefined]],
  ],
);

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
  ['stopped, before a merge', { stage: 'shipped', request: { wait: { kind: 'ready' } } }, [RED], ['red-base: land']],
  ['stopped, with nothing to land', { stage: 'landed' }, [RED], ['red-base: land --dry-run']],
]);

table(
  'a handoff of a task that was renamed and reassigned',
  (stage) => asItsTaskIs({ ...HANDOFF, title: 'Old', stage }, [task('T1', { title: 'New', assignee: 'bob' })]),
  [
    ['while it waits', 'returned', having({ title: 'New', agentId: 'bob' })],
    ['once it has landed', 'landed', having({ title: 'Old', agentId: 'ann' })],
  ],
);

const above = (id, borrowed, stage = 'handed-off') => ({ id, taskId: id, branch: id, stage, borrowed: [borrowed] });
table('what is built on a handoff', (...others) => stackedText(stackedOn(HANDOFF, [HANDOFF, ...others])), [
  ['by its task', above('T2', { taskId: 'T1' }), above('T3', { taskId: 'T9' }), /^`T2` \(T2\) builds on/],
  ['by its branch', above('T2', { branch: 'paging' }), above('T3', { taskId: 'T1' }), /\(T3\) build on .*they/],
  ['unless it has landed', above('T2', { taskId: 'T1' }, 'landed'), above('T3', { taskId: 'T1' }), /^`T3`/],
]);

table('the work beneath', (stage) => behindText({ branch: 'low', taskId: 'T1', handoff: stage && { stage } }), [
  ['is held', 'held', 'it builds on `low` (T1), which waits for approval'],
  ['was returned', 'returned', 'it builds on `low` (T1), which was returned'],
  ['was not handed off', undefined, 'it builds on `low`, which has to be handed off and land first'],
]);

test.run();
