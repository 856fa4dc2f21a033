import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { soundStarts } from '../../src/toolchain/regenerate-rules.js';

/** Each text is a file, with a space for each line break. */
function starts(...texts) {
  const [ancestor, base, author, fromBase, fromAuthor] = texts.map((text) => text.replaceAll(' ', '\n'));
  return soundStarts({ ancestor, base, author }, { base: fromBase, author: fromAuthor });
}

test('a file that has both additions is sound at once, whatever its commas and line ends', () => {
  assert.equal(starts('a', 'a, c', 'a, b', 'a,\r b,\r c\r'), ['base']);
});

test('a hash or a count may be new', () => {
  assert.equal(starts('a sum=1', 'a b sum=x', 'a c sum=y', 'a b c sum=z', 'a b c sum=z'), ['base', 'author']);
  assert.equal(starts('ab', 'cd', 'ef', 'gh', 'gh'), ['base', 'author']);
  assert.equal(starts('1.a 2.d', '1.a 2.d 3.e', '1.a 2.b 3.d', '1.a 2.b 3.d 4.e', '1.a 2.b 3.d 4.e'), [
    'base',
    'author',
  ]);
});

test("an update that only the author's file has is kept by starting there, unless the base has one too", () => {
  assert.equal(starts('a@1', 'a@1 b@1', 'a@2', 'a@1 b@1'), []);
  assert.equal(starts('a@1', 'a@1 b@1', 'a@2', 'a@1 b@1', 'a@2 b@1'), ['author']);
  assert.equal(starts('a@1 b@1', 'a@1 b@2', 'a@2 b@1', 'a@1 b@2', 'a@2 b@1'), []);
  assert.equal(starts('a@1 sum=1', 'a@3 sum=3', 'a@2 sum=2', 'a@3 sum=4', 'a@2 sum=4'), []);
});

test('an upgrade of what either side added is a loss', () => {
  assert.equal(starts('', 'a@1', 'b@1', 'a@1 b@2', 'a@2 b@1'), []);
});

test('an edit by hand, a removal that is undone, and a binary file that depends on its start are losses', () => {
  assert.equal(starts('a n=1', 'a b n=2', 'a c note n=2', 'a b c n=3', 'a b c n=3'), []);
  assert.equal(starts('a b', 'a b c', 'a', 'a b c'), []);
  assert.equal(starts('\0', '\0a', '\0b', '\0ab', '\0ba'), []);
});

test.run();
