import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { mergeMessage, parseTrailer, squashMessage } from '../../src/core/land/commit-message.js';
import { landingNeeds } from '../../src/core/land/needs.js';
import { isFor, orderQueue, reachedFrom } from '../../src/core/land/queue.js';

const at = (minute) => new Date(Date.UTC(2030, 0, 1, 0, minute)).toISOString();
const returned = (minute) => ({ returned: { at: at(minute), reason: 'checks-failed', summary: 'fails' } });

/** `commits` is a string of one-letter commits, the tip last. The branch's name is also its id and its author. */
function entry(branch, minute, commits, more = {}) {
  const handoff = { id: branch, branch, agentId: branch, commit: commits.at(-1), createdAt: at(minute), ...more };
  return { handoff, commits: new Set(commits) };
}

function order(entries, { dropped = [], named, justReturned } = {}) {
  const { ready, held, stranded } = orderQueue(entries, {
    dropped,
    named: named && new Set(named),
    justReturned: new Set(justReturned),
  });
  return [
    ...ready.map(({ handoff, after }) => [handoff.id, ...after.map(({ id }) => id)].join('<')),
    ...held.map(({ entry, behind }) => `${entry.handoff.id} held by ${behind.id}`),
    ...stranded.map(({ entry }) => `${entry.handoff.id} stranded`),
  ];
}

test('oldest first, but after what it builds on', () => {
  const entries = [entry('low', 4, 'a'), entry('other', 2, 'x'), entry('top', 1, 'abc'), entry('mid', 3, 'ab')];
  assert.equal(order(entries), ['low', 'mid<low', 'top<low<mid', 'other']);
  assert.equal(order(entries, { named: ['mid'] }), ['low', 'mid<low']);
  assert.equal(order([entry('one', 1, 'a'), entry('same', 2, 'a')]), ['one', 'same']);
});

test('what builds on a returned or shipped handoff waits, and the others go on', () => {
  const rest = [entry('mid', 2, 'ab'), entry('top', 3, 'abc'), entry('other', 4, 'x')];
  for (const state of [returned(5), { shippedAt: at(5) }]) {
    assert.equal(order([entry('low', 1, 'a', state), ...rest]), ['other', 'mid held by low', 'top held by low']);
  }
});

test('a returned handoff is carried by a branch that is named, or that its author hands off later', () => {
  const low = entry('low', 1, 'a', returned(2));
  assert.equal(order([low, entry('fix', 3, 'ab', { agentId: 'low' })]), ['fix']);
  assert.equal(order([low, entry('top', 3, 'ab')], { named: ['top'] }), ['top']);
  assert.equal(order([low, entry('top', 3, 'ab')], { named: ['top'], justReturned: ['low'] }), ['top held by low']);
  assert.equal(order([low], { named: ['low'] }), ['low']);
  assert.equal(order([entry('pr', 1, 'a', { shippedAt: at(2) }), entry('top', 3, 'ab')], { named: ['top'] }), [
    'top held by pr',
  ]);
});

test('commits that their author took back do not land through another branch by accident', () => {
  const dropped = [{ commit: 'a', branch: 'low', agentId: 'low', at: at(5) }];
  const top = entry('top', 2, 'ab');
  assert.equal(order([top], { dropped }), ['top stranded']);
  assert.equal(order([entry('top', 6, 'ab')], { dropped }), ['top']);
  assert.equal(order([top, entry('low', 5, 'af')], { dropped }), ['low', 'top<low']);
  assert.equal(order([top, entry('low', 5, 'r')], { dropped }), ['low', 'top held by low']);
  assert.equal(order([top, entry('low', 5, 'abf')], { dropped }), ['top', 'low<top']);
});

test('a handoff is for the base that it names, or for that of the branch that it is stacked on', () => {
  const all = [
    { branch: 'a', baseBranch: 'main' },
    { branch: 'b', baseBranch: 'a' },
    { branch: 'c', baseBranch: 'release' },
    { branch: 'd', baseBranch: 'd' },
    { branch: 'e' },
  ];
  assert.equal(
    all.map((one) => isFor('main', one, all)),
    [true, true, false, false, true],
  );
});

test('reach follows both parents, and stays within the graph', () => {
  const graph = new Map(Object.entries({ m: ['a', 'b'], a: ['base'], b: ['base'], x: ['a'] }));
  assert.equal([[...reachedFrom(graph, 'm')], [...reachedFrom(graph, 'base')]], [['m', 'a', 'b'], []]);
});

test('a squash credits every author once, and each message names its handoff', () => {
  const handoff = { commit: 'c'.repeat(40), branch: 'a/b', agentId: 'ann', title: 'Paging' };
  const commits = [
    { author: 'Ann <a@x>', message: 'One\n\nCo-authored-by: Cy <c@x>\n' },
    { author: 'Bo <b@x>', message: `Two\n\nHandoff: ${'d'.repeat(40)} old\n` },
    { author: 'Ann <a@x>', message: 'Three\n' },
  ];
  const trailer = `Handoff: ${handoff.commit} a/b ann\n`;
  const credits = 'Co-authored-by: Cy <c@x>\nCo-authored-by: Bo <b@x>\n';
  assert.is(squashMessage(handoff, commits), `Paging\n\n* One\n\n* Two\n\n* Three\n\n${credits}${trailer}`);
  assert.is(squashMessage(handoff, commits.slice(2)), `Three\n\n${trailer}`);
  const { title, ...work } = handoff;
  assert.equal(parseTrailer(mergeMessage(handoff).split('Handoff:')[1]), work);
});

test('a person is needed for a third return, and for a stop while something waits', () => {
  const stops = [{ kind: 'red-base', base: 'main', commit: 'c', summary: 'red', at: at(1) }];
  const kinds = (more) =>
    landingNeeds({ handoffs: [entry('a', 1, 'a', more).handoff], stops }, { program: 'comunicate' }).map((n) => n.kind);
  assert.equal(kinds({}), ['red-base']);
  assert.equal(kinds({ ...returned(2), returns: 2 }), []);
  assert.equal(kinds({ ...returned(2), returns: 3 }), ['returned-often']);
  assert.equal(kinds({ ...returned(2), returns: 3, landedAt: at(3) }), []);
});

test.run();
