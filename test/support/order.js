// test/run.js loads this before a test file, to run its tests in another order or alone. uvu has no such setting, so
// the file's `import 'uvu'` is led here.
import { createHash } from 'node:crypto';
import { register } from 'node:module';
import { isMainThread } from 'node:worker_threads';
import * as uvu from 'uvu';

const { reverse, shuffle, test: wanted = '' } = JSON.parse(process.env.TEST_ORDER);

function arranged(real) {
  const tests = [];
  const place = ([name]) => createHash('sha1').update(`${shuffle} ${name}`).digest('hex');
  const run = () => {
    if (shuffle !== undefined) tests.sort((a, b) => place(a).localeCompare(place(b)));
    if (reverse) tests.reverse();
    for (const [name, body] of tests.splice(0)) (name.includes(wanted) ? real : real.skip)(name, body);
    real.run();
  };
  return Object.assign((name, body) => void tests.push([name, body]), real, { run });
}

export const test = arranged(uvu.test);
export const suite = (...args) => arranged(uvu.suite(...args));

const hook = `export const resolve = (name, context, next) =>
  next(name === 'uvu' ? ${JSON.stringify(import.meta.url)} : name, context);`;
if (isMainThread) register(`data:text/javascript,${encodeURIComponent(hook)}`);
