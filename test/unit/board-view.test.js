// The board's pure parts: threads, what became of refusals, stages and search.
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { workCards } from '../../src/person/board/card-rules.js';
import { territory } from '../../src/person/board/map-rules.js';
import { followRefusal } from '../../src/person/board/refusal-rules.js';
import { abridged, pathMeant, search, threadsOf } from '../../src/person/board/search-rules.js';
import { subjectOf } from '../../src/person/board/subject-rules.js';
import { settledBy, settledText } from '../../src/person/settled-rules.js';
import { agentsByTrouble, troubleOf, worktreesByTrouble } from '../../src/person/trouble-rules.js';
import { DEFAULT_POLICY } from '../../src/policy/policy-rules.js';
import { ClaimIndex } from '../../src/records/claims.js';
import { pairs, table } from './table.js';

const at = (minute) => new Date(minute * 60_000).toISOString();
const team = [{ id: 'web', role: 'dev', domains: ['src/web'] }];
const held = { path: 'src/web/pages', agentId: 'qa', reason: 'test ids', expiresAt: at(500) };
const message = (id, threadId, recipientId, more) => ({
  id,
  threadId,
  recipientId,
  content: id,
  type: 'text',
  ...more,
});

test('threads come latest first, a letter to many is one post, and one answer makes a notice a conversation', () => {
  const threads = threadsOf([
    message('d', 'd', 'x', { type: 'task_update' }),
    message('c', 'a', 'x'),
    message('b', 'b', 'x', { readAt: 'then' }),
    message('b', 'b', 'y'),
    message('a', 'a', 'y', { senderId: '(comunicate)' }),
  ]);
  assert.equal(
    threads.map(({ kind, posts, count, unread }) => [kind, posts.map(({ id }) => id).join(), count, unread]),
    [
      ['notice', 'd', 1, 1],
      ['conversation', 'a,c', 2, 2],
      ['conversation', 'b', 1, 1],
    ],
  );
  assert.equal([threads[2].posts[0].recipients, threads[2].posts[0].unreadBy], [['x', 'y'], ['y']]);
});

test('an abridged thread keeps its count, and is not cut inside an emoji', () => {
  const content = `${'x'.repeat(299)}🎉!`;
  const [whole] = threadsOf(Array.from({ length: 30 }, (_, id) => message(`${id}`, 'a', 'x', { content })));
  const { posts, count } = abridged(whole);
  assert.equal([count, posts.length, posts[0].content], [30, 1, 'x'.repeat(299)]);
});

const refusal = (action, rule, path) => ({ at: at(10), actor: 'web', action, violations: [{ rule, path }] });
const allowed = (minute, action, subjects, actor = 'web') => ({
  at: at(minute),
  actor,
  action,
  subjects,
  outcome: 'allowed',
});

test('a refusal is settled only by what the same agent was allowed later', () => {
  const commit = refusal('commit', 'unclaimed-file', 'a');
  const others = [allowed(9, 'commit', ['a']), allowed(11, 'commit', ['a'], 'qa'), allowed(11, 'claim', ['a'])];
  assert.is(settledBy(commit, others).settled, undefined);
  const leftOut = settledBy(commit, [allowed(12, 'commit', ['b'])]);
  assert.equal(leftOut.settled, { at: at(12), how: 'left-out' });
  assert.equal(settledBy(leftOut, [allowed(13, 'commit', ['a'])]).settled, { at: at(13), how: 'went-through' });
  assert.is(settledBy(refusal('claim', 'claimed-by-other', 'a'), [allowed(12, 'claim', ['b'])]).settled, undefined);
});

const TWENTY = Array.from({ length: 20 }, (_, number) => `file-${number}`);
table(
  'a refused',
  (refused, ...later) => {
    const { settled } = settledBy(refused, [allowed(11, ...later)]);
    return settled && settledText(settled);
  },
  [
    ['handoff, then made', refusal('handoff', 'review-failed', 'a'), 'handoff', ['paging'], 'settled: went through'],
    ['push, then handed off', refusal('push', 'push-not-allowed'), 'handoff', ['paging'], 'settled: handed off'],
    ['tool call to push, then handed off', refusal('Bash', 'protected-branch'), 'handoff', [], 'settled: handed off'],
    ['review, then handed off', refusal('review', 'review-failed', 'a'), 'handoff', [], 'settled: handed off'],
    [
      'push, and another pushed',
      { ...refusal('push', 'review-failed', 'a'), subjects: ['x'] },
      'push',
      ['y'],
      undefined,
    ],
    ['claim, then a handoff', refusal('claim', 'claimed-by-other', 'a'), 'handoff', ['paging'], undefined],
    ['commit, then one too long for the log', refusal('commit', 'unclaimed-file', 'z'), 'commit', TWENTY, 'settled'],
  ],
);

test('an unsettled refusal says what stands in the way now, and is past after an hour', () => {
  const follow = (one, claims, minute = 20) => {
    const shell = { program: 'comunicate', folder: '' };
    const facts = {
      policy: DEFAULT_POLICY,
      claims: new ClaimIndex(claims, false),
      now: minute * 60_000,
      shell,
      lastSeen() {},
    };
    const { standing, obstacles } = followRefusal(one, team, facts);
    return [standing, ...obstacles.map(({ rule, claim }) => claim?.agentId ?? rule)];
  };
  const own = refusal('commit', 'claimed-by-other', 'src/web/pages/a.ts');
  assert.equal(follow(own, [held]), ['open', 'qa']);
  assert.equal(follow(own, [held], 71), ['past', 'qa']);
  assert.equal(follow(own, []), ['clear']);
  assert.equal(follow(refusal('commit', 'claimed-by-other', 'README.md'), []), ['open', 'unclaimed-file']);
  assert.equal(follow(refusal('claim', 'claimed-by-other', 'src'), [held]), ['open', 'qa']);
  assert.equal(follow(refusal('claim', 'claimed-by-other', 'src'), []), ['clear']);
  assert.equal(follow(refusal('push', 'push-not-allowed'), []), ['open']);
});

test('each piece of work has one card, and those that wait come after the queue', () => {
  const task = (id, status) => ({ id, title: id, status, dependencies: [] });
  const tasks = [
    task('T1', 'in_progress'),
    task('T2', 'in_progress'),
    task('T3', 'blocked'),
    task('T4', 'cancelled'),
    task('T5', 'done'),
  ];
  const handoffs = [
    { id: 'late', branch: 'same', agentId: 'web', stage: 'handed-off', since: at(5), taskId: 'T1' },
    { id: 'early', branch: 'same', agentId: 'qa', stage: 'handed-off', since: at(1), taskId: 'T2' },
    { id: 'closed', branch: 'old', stage: 'shipped', since: at(0), taskId: 'T5' },
  ];
  assert.equal(
    workCards({ tasks }, handoffs, 30 * 24 * 3_600_000, [{ taskId: 'T1' }, { taskId: 'T2', waits: 'why' }]).map(
      ({ key, stage, place, waits, handoff }) => [key, stage, place ?? waits, handoff?.name],
    ),
    [
      ['T1', 'handed-off', 1, 'web:same'],
      ['T2', 'handed-off', 'why', 'qa:same'],
      ['T3', 'working', undefined, undefined],
    ],
  );
});

test('search finds the holder of a file under a claimed folder, however the path is typed, and counts all matches', () => {
  const searched = {
    files: ['src/web/pages/a.ts', 'src/web/pages/b.ts', 'src/web/pages-old/a.ts'],
    roots: ['/code/shop'],
    claims: [held],
    tasks: [{ id: 'T1', title: 'Café menu', description: 'with prices' }],
    threads: threadsOf([message('m', 'm', 'x', { content: `${'🎉'.repeat(100)} needle` })]),
    land: territory(team, DEFAULT_POLICY, false),
    now: 0,
  };
  const holders = (text) =>
    search(text, searched, 5).files.items.map(({ isTracked, claim }) => [isTracked, claim?.agentId]);
  assert.equal(holders('.\\src\\web\\pages\\a.ts'), [[true, 'qa']]);
  assert.equal(holders('src/web/pages/new.ts'), [[false, 'qa']]);
  assert.equal(holders('/code/shop/src/web/pages/a.ts:12'), [[true, 'qa']]);
  assert.equal(holders('A.TS'), [
    [true, 'qa'],
    [true, undefined],
  ]);
  assert.equal(search('src/web/pages/a.ts', searched, 5).claims.items, [held]);
  const { items, total } = search('.ts', searched, 1).files;
  assert.equal([items.length, total], [1, 3]);
  assert.is(search('prices cafe\u0301', searched, 5).tasks.total, 1);
  assert.match(search('needle', searched, 5).messages.items[0].excerpt, /^…(🎉)+ needle$/u);
});

const PLACES = {
  files: ['src/a.ts', 'Makefile', 'odd:12', 'docs/a.md'],
  roots: ['/home/me/shop', '/home/me/shop/.trees/qa', '/home/me/paging', '/home/me/docs', 'C:\\code\\shop'],
};
pairs('the path that is meant', (typed) => pathMeant(typed, PLACES), [
  ...[
    '/home/me/paging/src/a.ts',
    '/home/me/shop/.trees/qa/src/a.ts',
    '.trees/qa/src/a.ts',
    '../paging/src/a.ts',
    '~/paging/src/a.ts',
    'file:///home/me/shop/src/a.ts',
    'C:\\code\\shop\\src\\a.ts(12,5)',
    ' "src/a.ts:12:5" ',
    'src/a.ts:12:',
    'src/a.ts#L3-L9',
  ].map((typed) => [typed, 'src/a.ts']),
  ['Makefile:3', 'Makefile'],
  ['odd:12', 'odd:12'],
  ['10:30', '10:30'],
  ['docs/new.md', 'docs/new.md'],
]);

test('trouble comes first, whichever of an agent’s worktrees has it', () => {
  const worktree = (path, more) => ({ path, conflicts: [], ...more });
  const worktrees = [
    worktree('idle', { idle: true }),
    worktree('busy'),
    worktree('conflicts', { conflicts: [{}] }),
    worktree('stuck', { agentId: 'cy', operation: 'rebase' }),
    worktree('unread', { agentId: 'cy', unknown: 'gone' }),
  ];
  const signs = { worktrees, halts: [{ agentId: 'bob' }] };
  assert.equal(
    worktreesByTrouble(worktrees).map(({ path }) => path),
    ['stuck', 'unread', 'conflicts', 'busy', 'idle'],
  );
  assert.equal(
    agentsByTrouble([{ id: 'ann' }, { id: 'bob' }, { id: 'cy' }], signs).map(({ id }) => troubleOf(id, signs)),
    ['halted', 'in a rebase', undefined],
  );
});

table(
  'a subject is another',
  (kind, before, change) => subjectOf[kind](before) === subjectOf[kind]({ ...before, ...change }),
  [
    ['for an item that came back', 'need', { id: 'blocked-T1', since: at(0) }, { since: at(1) }, false],
    ['but not for one whose words aged', 'need', { id: 'dead', since: at(0) }, { text: 'silent for longer' }, true],
    ['for an approval of more commits', 'need', { id: 'a', since: at(0), range: 'a' }, { range: 'a~1..b' }, false],
    ['for a claim that was taken anew', 'claim', { sequence: 1 }, { sequence: 2 }, false],
    ['for a new handoff', 'handoff', { id: 'a' }, { id: 'b' }, false],
    ['for a task that was updated', 'task', { id: 'T1', updatedAt: at(0) }, { updatedAt: at(1) }, false],
  ],
);

test.run();
