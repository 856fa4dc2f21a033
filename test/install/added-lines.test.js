import { readFileSync } from 'node:fs';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { addLines, removeLines } from '../../src/base/disk.js';
import { emptyFolder } from '../support/sandbox.js';

test('a line is added unless the file has it whole, however it ends', () => {
  for (const [before, after] of [
    ['', '/ours\n'],
    ['mine', 'mine\n/ours\n'],
    ['docs/ours\n', 'docs/ours\n/ours\n'],
    ['mine\r\n/ours\r\n', 'mine\r\n/ours\r\n'],
    ['/ours', '/ours'],
  ]) {
    const folder = emptyFolder().write({ exclude: before });
    addLines(folder.path('exclude'), '/ours\n');
    assert.is(folder.read('exclude'), after);
  }
});

test('only a whole line is removed, however it ends', () => {
  for (const [before, after] of [
    ['docs/.ours\nmine\n/.ours\n', 'docs/.ours\nmine\n'],
    ['/hours\n/.ours.bak\n', '/hours\n/.ours.bak\n'],
    ['mine\r\n/.ours\r\nmore\r\n', 'mine\r\nmore\r\n'],
    ['mine\n/.ours', 'mine\n'],
    ['\uFEFF/.ours\nmine\n', '\uFEFFmine\n'],
  ]) {
    const folder = emptyFolder().write({ exclude: before });
    removeLines(folder.path('exclude'), '/.ours\n');
    assert.is(folder.read('exclude'), after);
  }
});

test('adding and removing leaves bytes that are not UTF-8 as they were', () => {
  const bytes = Buffer.from('caf\xe9\n', 'latin1');
  const file = emptyFolder().write({ exclude: bytes }).path('exclude');
  addLines(file, '/ours\n');
  removeLines(file, '/ours\n');
  assert.equal(readFileSync(file), bytes);
});

test.run();
