import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { nextPartnerStep, nextStep } from '../../src/delivery/search-rules.js';

/** Plays a search against `passes(count, run)`, and gives its last step with the counts that it tried. */
function search(size, passes, doubtsBase) {
  for (const trials = []; ; ) {
    const step = nextStep(size, trials, doubtsBase);
    if (step.kind !== 'check') return { ...step, tried: trials.map(({ count }) => count) };
    assert.ok(trials.length < 20, 'the search does not end');
    trials.push({ count: step.count, passed: passes(step.count, trials.length) });
  }
}

function partners(facts, passes) {
  for (const trials = []; ; ) {
    const step = nextPartnerStep(facts, trials);
    if (step.suspects) return { ...step, runs: trials.length };
    trials.push({ count: step.count, passed: passes(step.count, trials.length) });
  }
}

const upTo = (most) => Array.from({ length: most }, (_, at) => at + 1);

test('good handoffs take one run, however many', () => {
  for (const size of [1, 2, 16, 500])
    assert.equal(
      search(size, () => true),
      { kind: 'all-passed', tried: [size] },
    );
});

test('the first bad one is blamed, wherever it stands', () => {
  for (const size of upTo(33)) {
    for (const bad of upTo(size)) {
      const { kind, count } = search(size, (count) => count < bad);
      assert.equal([kind, count], ['blame', bad]);
    }
  }
});

test('one bad among 16 takes at most 9 runs with the rest of the batch, however far the base has moved', () => {
  for (const bad of upTo(16)) {
    for (const beforeBatch of [0, 1, 300]) {
      const spent = search(16, (count) => count < bad).tried.length;
      const facts = { gained: beforeBatch + bad - 1, beforeBatch, spent };
      const [alone, withOldCommit] = [partners(facts, () => false), partners(facts, (count) => count < 1)];
      assert.equal(alone.suspects, []);
      assert.ok(spent + alone.runs + 1 <= 9);
      if (beforeBatch > 0) assert.ok(withOldCommit.suspects.includes(1) && spent + withOldCommit.runs + 1 <= 11);
    }
  }
});

test('a red base blames nobody, and one that was red last time is found in two runs', () => {
  assert.equal(
    search(16, () => false),
    { kind: 'red-base', tried: [16, 8, 4, 2, 1, 1, 0, 0] },
  );
  assert.equal(
    search(16, () => false, true),
    { kind: 'red-base', tried: [16, 0] },
  );
  assert.is(search(16, (count) => count < 5, true).count, 5);
});

test('a service that goes down during the search blames nobody but the bad one', () => {
  for (const bad of upTo(16)) {
    for (const downFrom of upTo(8)) {
      const { kind, count } = search(16, (count, run) => count < bad && run < downFrom);
      assert.ok(kind === 'red-base' || count === bad, `${count} was blamed for ${bad}`);
    }
  }
});

test('one run that fails by chance blames nobody, and hides no culprit', () => {
  for (const size of upTo(16)) {
    for (const flaky of upTo(9)) {
      assert.is(search(size, (_, run) => run !== flaky - 1).kind, 'all-passed');
      for (const bad of upTo(size)) {
        const { kind, count } = search(size, (count, run) => count < bad && run !== flaky - 1);
        assert.equal([kind, count], ['blame', bad]);
      }
    }
  }
  assert.equal(search(1, (_, run) => run > 0).tried, [1, 1]);
});

test('one run that fails by chance names no wrong partner', () => {
  for (const partner of upTo(15)) {
    for (const flaky of upTo(8)) {
      const facts = { gained: 20, beforeBatch: 5, spent: 7 };
      const { suspects } = partners(facts, (count, run) => count < 5 + partner && run !== flaky - 1);
      assert.equal(suspects, flaky === 1 ? [] : [5 + partner]);
    }
  }
});

test('a partner in the batch is found exactly, and an earlier one when runs are left', () => {
  for (const partner of upTo(15)) {
    assert.equal(partners({ gained: 55, beforeBatch: 40, spent: 6 }, (n) => n < 40 + partner).suspects, [40 + partner]);
    assert.equal(partners({ gained: 15, beforeBatch: 15, spent: 2 }, (n) => n < partner).suspects, [partner]);
  }
});

test.run();
