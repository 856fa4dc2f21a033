import fc from 'fast-check';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { grantClaims, releaseClaims, renewClaims } from '../../src/claims/claim-rules.js';
import { DEFAULT_POLICY } from '../../src/policy/policy-rules.js';
import { holds, liesIn, path } from '../support/generated.js';
import { at, claim as claimOf, editFacts } from './facts.js';
import { table, usageError } from './table.js';

const MINUTE = 60_000;
const ACTIONS = { grant: grantClaims, renew: renewClaims, release: releaseClaims };
const step = fc.record({
  action: fc.constantFrom('grant', 'grant', 'renew', 'release'),
  agentId: fc.constantFrom('one', 'two', 'three'),
  paths: fc.array(path, { maxLength: 2 }),
  minutes: fc.constantFrom(1, 5, 6, 30, 480),
  wait: fc.constantFrom(0, 0, 0, 1, 5, 25),
});
const end = (claim) => Date.parse(claim.expiresAt);

/** Plays generated histories, and shows `check` each step with the live claims before and after it. */
function atEveryStep(check) {
  holds(fc.array(step, { maxLength: 15, size: 'max' }), fc.boolean(), (steps, ignoreCase) => {
    let [state, now] = [{ sequence: 0, claims: [] }, Date.UTC(2030, 0)];
    const live = () => state.claims.filter((claim) => end(claim) > now).map((claim) => ({ ...claim }));
    const within = (inner, outer) => liesIn(inner, outer, ignoreCase);
    const overlap = (a, b) => within(a, b) || within(b, a);
    for (const { action, wait, ...request } of steps) {
      now += wait * MINUTE;
      const facts = {
        policy: DEFAULT_POLICY,
        now,
        ignoreCase,
        lastSeen: () => undefined,
        shell: { program: 'comunicate', folder: '' },
      };
      const [before, { sequence }] = [live(), state];
      let decision;
      try {
        decision = ACTIONS[action](state, { ...request, reason: '' }, facts);
      } catch (error) {
        assert.match(`${action} ${error.message}`, /^release .* is held through the claim on/);
        continue;
      }
      state = decision.state ?? state;
      check({ action, ...request, now, sequence, before, after: live(), result: decision.result, within, overlap });
    }
  });
}

test('two agents never hold overlapping paths', () => {
  atEveryStep(({ after, overlap }) => {
    for (const a of after) assert.not.ok(after.some((b) => a.agentId !== b.agentId && overlap(a.path, b.path)));
  });
});

test("a refusal changes nothing, and nobody changes another's claims", () => {
  atEveryStep(({ agentId, before, after, result }) => {
    const untouched = (claims) => claims.filter((claim) => !result.ok || claim.agentId !== agentId);
    assert.equal(untouched(after), untouched(before));
  });
});

test("a grant is refused just when it overlaps another's live claim, and otherwise covers every path", () => {
  atEveryStep(({ action, agentId, paths, before, after, result, overlap, within }) => {
    if (action !== 'grant') return;
    const collides = before.some((claim) => claim.agentId !== agentId && paths.some((p) => overlap(p, claim.path)));
    assert.is(result.ok, !collides);
    if (collides) assert.ok(result.violations.every(({ rule }) => rule === 'claimed-by-other'));
    else assert.ok(paths.every((p) => after.some((claim) => claim.agentId === agentId && within(p, claim.path))));
  });
});

test('a claim grows only by a renewal in its last five minutes, and never past the longest time', () => {
  atEveryStep(({ action, now, before, after }) => {
    for (const claim of after) {
      const old = before.find(({ sequence }) => sequence === claim.sequence) ?? claim;
      assert.ok(end(claim) <= now + 480 * MINUTE);
      if (end(claim) !== end(old))
        assert.ok(action === 'renew' && end(old) <= now + 5 * MINUTE && end(claim) > end(old));
    }
  });
});

test('a sequence number is never given twice', () => {
  atEveryStep(({ sequence, before, after }) => {
    const [old, all] = [before, after].map((claims) => claims.map((claim) => claim.sequence));
    assert.is(new Set(all).size, all.length);
    assert.ok(all.every((number) => old.includes(number) || number > sequence));
  });
});

test("a release gives up just the agent's claims at or inside the paths", () => {
  atEveryStep(({ action, agentId, paths, before, after, result, within }) => {
    if (action !== 'release' || !result.ok) return;
    const isNamed = (claim) => paths.length === 0 || paths.some((p) => within(claim.path, p));
    assert.equal(
      after,
      before.filter((claim) => claim.agentId !== agentId || !isNamed(claim)),
    );
  });
});

/** `one` claims `src/a.ts`. Gives the rule that refuses it, or else the claim's end. */
function claiming({ minutes, turns, claims = [] }) {
  const request = { agentId: 'one', paths: ['src/a.ts'], reason: '', minutes };
  const { result } = grantClaims({ sequence: 0, claims }, request, editFacts({ turns }));
  return result.ok ? result.claims[0].expiresAt : result.violations[0].rule;
}
const turn = (agentId, paths, minutesLeft = 0.1) => ({ agentId, paths, until: at(minutesLeft) });

table('a claim lasts', claiming, [
  ['30 minutes by default', {}, at(30)],
  ['up to 480', { minutes: 480 }, at(480)],
  ['no longer', { minutes: 481 }, usageError(/at most 480 minutes/)],
  ['more than none', { minutes: 0 }, usageError(/more than 0/)],
]);

table('a free path goes to waiters in order', claiming, [
  ['another waits for it', { turns: [turn('two', ['src/a.ts'])] }, 'claimed-by-other'],
  ['another waits for its folder', { turns: [turn('two', ['src'])] }, 'claimed-by-other'],
  ['the caller came first', { turns: [turn('one', ['src/a.ts']), turn('two', ['src'])] }, at(30)],
  ['the waiter was killed', { turns: [turn('two', ['src'], 0)] }, at(30)],
  ['the waiter also needs a held path', { turns: [turn('two', ['src', 'b'])], claims: [claimOf('one', 'b')] }, at(30)],
]);

test.run();
