import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { reachedFrom } from '../../src/base/collections.js';
import { mergeMessage, squashMessage } from '../../src/delivery/message-rules.js';
import { isFor, orderQueue } from '../../src/delivery/queue-rules.js';
import { parseTrailer } from '../../src/git/trailer-rules.js';
import { landingNeeds } from '../../src/person/needs-rules.js';

const at = (minute) => new Date(Date.UTC(2030, 0, 1, 0, minute)).toISOString();
const returned = (minute) => ({
  stage: 'returned',
  returned: { at: at(minute), reason: 'checks-failed', summary: 'fails' },
});

/** `commits` is a string of one-letter commits, the tip last. The name is its id, its author and by default its branch. */
function entry(name, minute, commits, { on = [], ...more } = {}) {
  const handoff = {
    id: name,
    branch: name,
    agentId: name,
    commit: commits.at(-1),
    createdAt: at(minute),
    stage: 'handed-off',
    returns: 0,
    ...more,
  };
  const parents = on.map((one) => (typeof one === 'string' ? { branch: one, handoff: { id: one } } : one));
  return { handoff, commits: new Set(commits), parents };
}

function order(entries, { named, justReturned } = {}) {
  const { ready, waiting } = orderQueue(entries, {
    named: named && new Set(named),
    justReturned: new Set(justReturned),
  });
  return [
    ...ready.map(({ handoff, after }) => [handoff.id, ...after.map(({ id }) => id)].join('<')),
    ...waiting.map(({ entry, behind }) => `${entry.handoff.id} waits for ${behind.branch}`),
  ];
}

test('oldest first, but after what it builds on', () => {
  const entries = [
    entry('low', 4, 'a'),
    entry('other', 2, 'x'),
    entry('top', 1, 'abc', { on: ['mid', 'low'] }),
    entry('mid', 3, 'ab', { on: ['low'] }),
  ];
  assert.equal(order(entries), ['low', 'mid<low', 'top<low<mid', 'other']);
  assert.equal(order(entries, { named: ['mid'] }), ['low', 'mid<low']);
  assert.equal(order([entry('one', 1, 'a'), entry('same', 2, 'a')]), ['one', 'same']);
});

test('what builds on a returned or shipped handoff waits, and the others go on', () => {
  const rest = [
    entry('mid', 2, 'ab', { on: ['low'] }),
    entry('top', 3, 'abc', { on: ['low', 'mid'] }),
    entry('other', 4, 'x'),
  ];
  for (const state of [returned(5), { stage: 'shipped' }]) {
    assert.equal(order([entry('low', 1, 'a', state), ...rest]), ['other', 'mid waits for low', 'top waits for low']);
  }
});

test("naming a branch lands it though it was returned, but never brings another task's work along", () => {
  const [low, top] = [entry('low', 1, 'a', returned(2)), entry('top', 3, 'ab', { on: ['low'] })];
  assert.equal(order([low], { named: ['low'] }), ['low']);
  assert.equal(order([low, top], { named: ['top'] }), ['top waits for low']);
  assert.equal(order([low, top], { named: ['top', 'low'] }), ['low', 'top<low']);
  assert.equal(order([low, top], { named: ['top', 'low'], justReturned: ['low'] }), ['top waits for low']);
  assert.equal(order([{ ...low, isApproved: true }, top]), ['low', 'top<low']);
});

test('it waits for work that is not handed off, and for a rebased one to land', () => {
  assert.equal(order([entry('top', 2, 'ab', { on: [{ branch: 'low' }] })]), ['top waits for low']);
  const top = entry('top', 2, 'ab', { on: [{ branch: 'low', handoff: { id: 'low' }, asCopy: true }] });
  assert.equal(order([top, entry('low', 5, 'r')]), ['low', 'top waits for low']);
});

test('on a shared branch the earlier handoff goes first, and a later one may be its fix', () => {
  const second = entry('second', 1, 'ab', { branch: 'main' });
  assert.equal(order([second, entry('first', 2, 'a', { branch: 'main' })]), ['first', 'second<first']);
  assert.equal(order([second, entry('first', 0, 'a', { branch: 'main', ...returned(1) })]), ['second']);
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

test("a message of land's never tells a forge to skip CI", () => {
  const handoff = { commit: 'c'.repeat(40), branch: 'docs', title: 'Fix a typo [skip ci]' };
  const tags = [
    '[skip ci]',
    '[CI SKIP]',
    '[no ci]',
    '[skip actions]',
    '[actions skip]',
    '***NO_CI***',
    '\n\nskip-checks: true',
  ];
  for (const tag of tags)
    assert.match(
      squashMessage(handoff, [{ author: 'A <a@x>', message: `Typo ${tag}\n` }]),
      /^Typo\n\nHandoff: \w+ docs\n$/,
    );
  assert.match(
    squashMessage(handoff, [{ author: 'A <a@x>', message: '[skip ci]' }]),
    /^Squash branch 'docs'\n\nHandoff/,
  );
  assert.match(mergeMessage(handoff), /\n\nFix a typo\n\nHandoff/);
});

test('a person is needed for a third return, and for a stop', () => {
  const stop = { kind: 'red-base', base: 'main', commit: 'c', summary: 'red', at: at(1) };
  const kinds = (more, stops = []) =>
    landingNeeds({ handoffs: [entry('a', 1, 'a', more).handoff], stops }, { program: 'comunicate' }).map((n) => n.kind);
  assert.equal(kinds({}, [stop]), ['red-base']);
  assert.equal(kinds({ ...returned(2), returns: 2 }), []);
  assert.equal(kinds({ ...returned(2), returns: 3 }), ['returned-often']);
  assert.equal(kinds({ ...returned(2), returns: 3, stage: 'landed' }), []);
});

test.run();
