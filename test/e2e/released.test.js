// released/surface.txt is what test/support/surface.js printed for the release, 0.1.0. Never edit it to make this pass.
import { readFileSync } from 'node:fs';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { PROJECT } from '../support/sandbox.js';
import { surfaceOf } from '../support/surface.js';

const released = new Set(
  readFileSync(new URL('released/surface.txt', import.meta.url), 'utf8')
    .trim()
    .split(/\r?\n/),
);
const today = new Set(await surfaceOf(PROJECT));
const isNeed = (line) => line.includes(' needs ');

test('every command, flag, tool, export, config key, route and JSON key of the release is still there', () => {
  assert.equal(
    [...released].filter((line) => !isNeed(line) && !today.has(line)),
    [],
  );
});

test('nothing that the release had needs a new argument', () => {
  const isNewNeed = (line) => isNeed(line) && !released.has(line) && released.has(line.split(' needs ')[0]);
  assert.equal([...today].filter(isNewNeed), []);
});

test.run();
