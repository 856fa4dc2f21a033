import { closeSync, ftruncateSync, openSync, statSync, utimesSync } from 'node:fs';
import path from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { tryLock } from 'fs-native-extensions';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { withLock } from '../../src/store/files/format.js';
import { scratchFolder } from '../support/sandbox.js';

const realNow = Date.now;
test.after.each(() => {
  Date.now = realNow;
});

/** Holds a lock while a waiter's clock goes on in steps of 5 seconds. Gives the waiter's answer. */
async function wait({ seconds, takingTurns }) {
  const file = path.join(scratchFolder(), 'lock');
  const holder = openSync(file, 'w');
  assert.ok(tryLock(holder));
  let passed = 0;
  let answer;
  Date.now = () => passed * 1000;
  const waiter = withLock(file, () => 'got it')
    .catch(({ message }) => message)
    .then((text) => (answer = text));
  for (; passed < seconds && !answer; passed += 5) {
    await setTimeout(60);
    if (takingTurns) ftruncateSync(holder);
  }
  closeSync(holder);
  return waiter;
}

test('a waiter gives up on a holder that is stuck', async () => {
  assert.match(await wait({ seconds: 1000, takingTurns: false }), 'for 20 seconds');
});

test('it outwaits many that take turns, but not for ever', async () => {
  assert.is(await wait({ seconds: 60, takingTurns: true }), 'got it');
  assert.match(await wait({ seconds: 1000, takingTurns: true }), 'busy for 120 seconds');
});

test('taking the lock stamps it', async () => {
  const file = path.join(scratchFolder(), 'lock');
  await withLock(file, () => {});
  utimesSync(file, 1, 1);
  await withLock(file, () => {});
  assert.ok(statSync(file).mtimeMs > 1000);
});

test.run();
