// Tests that are written as tables.
import { test } from 'uvu';
import * as assert from 'uvu/assert';

/**
 * Makes a test of each row: `[name, ...inputs, expected]`. The result of `run(...inputs)` must equal `expected`, or match
 * it if it is a pattern. `having`, `throwing` and `usageError` expect other things.
 */
export function table(subject, run, rows) {
  for (const [name, ...inputs] of rows) {
    const expected = inputs.pop();
    test(`${subject}: ${name}`, () => {
      if (typeof expected === 'function') expected(() => run(...inputs));
      else check(run(...inputs), expected);
    });
  }
}

/** A table whose rows are `[input, expected]`, for an input that names its row well enough. */
export function pairs(subject, run, rows) {
  table(
    subject,
    run,
    rows.map(([input, expected]) => [JSON.stringify(input), input, expected]),
  );
}

function check(actual, expected) {
  if (expected instanceof RegExp) assert.match(String(actual), expected, `${actual}\ndoes not match ${expected}`);
  else assert.equal(actual, expected);
}

/** Expects an object with these fields, whatever else it has. */
export const having = (fields) => (run) => {
  const actual = run();
  assert.ok(actual, 'there is no result');
  for (const [name, expected] of Object.entries(fields)) check(actual[name], expected);
};

/** Expects an error with these fields. */
export const throwing = (fields) => (run) =>
  having(fields)(() => {
    try {
      run();
    } catch (error) {
      return error;
    }
    assert.unreachable('nothing was thrown');
  });

export const usageError = (message) => throwing({ kind: 'usage', message });
