import fc from 'fast-check';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { grantClaims } from '../../src/claims/claim-rules.js';
import { editRule } from '../../src/claims/edit-rules.js';
import { compilePolicy } from '../../src/policy/policy-rules.js';
import { ClaimIndex } from '../../src/records/claims.js';
import { holds, liesIn, path } from '../support/generated.js';

const NOW = Date.UTC(2030, 0);
const folder = path.map((text) => text.split('/').slice(0, 2).join('/'));
const folders = fc.array(folder, { maxLength: 2 });
const claim = fc.record({
  path: folder,
  agentId: fc.constantFrom('me', 'other'),
  reason: fc.constant(''),
  expiresAt: fc.constantFrom(-1, 0, 1, 60_000).map((left) => new Date(NOW + left).toISOString()),
});
const world = fc.record({
  domains: folders,
  open: folders,
  guarded: folders,
  claims: fc.array(claim, { maxLength: 6 }),
  ignoreCase: fc.boolean(),
});

const me = ({ domains }) => ({ kind: 'agent', agent: { id: 'me', role: 'dev', domains } });
const factsOf = ({ open, guarded, claims, ignoreCase }) => ({
  policy: compilePolicy({ open, protected: guarded }, { remotes: [] }),
  claims: new ClaimIndex(claims, ignoreCase),
  lastSeen: () => undefined,
  ignoreCase,
  now: NOW,
  shell: { program: 'comunicate', folder: '' },
});
const ruleFor = (actor, given, file) => editRule(actor, factsOf(given))(file)?.rule;

function standing({ domains, open, guarded, claims, ignoreCase }, file) {
  const inAny = (list) => list.some((outer) => liesIn(file, outer, ignoreCase));
  const holders = claims.filter((c) => Date.parse(c.expiresAt) > NOW && inAny([c.path])).map((c) => c.agentId);
  return { isProtected: inAny(guarded), isFree: inAny([...domains, ...open]), holders };
}

test("an agent meets protection, then another's claim, and then needs a claim, a domain or an open path", () => {
  const seen = new Set();
  holds(world, path, (given, file) => {
    const { isProtected, isFree, holders } = standing(given, file);
    const [expected] =
      [
        ['protected-path', isProtected],
        ['claimed-by-other', holders.includes('other')],
        ['unclaimed-file', !isFree && !holders.includes('me')],
      ].find(([, applies]) => applies) ?? [];
    assert.is(ruleFor(me(given), given, file), expected);
    seen.add(expected);
  });
  assert.is(seen.size, 4);
});

test('a person meets only claims, and an unidentified agent also protection', () => {
  holds(world, path, (given, file) => {
    const { isProtected, holders } = standing(given, file);
    const claimed = holders.length > 0 ? 'claimed-by-other' : undefined;
    assert.is(ruleFor({ kind: 'person' }, given, file), claimed);
    assert.is(ruleFor({ kind: 'unidentified' }, given, file), isProtected ? 'protected-path' : claimed);
  });
});

test("no domain, open path or claim unlocks the config, the hooks or git's folder", () => {
  const file = fc.oneof(
    fc.constantFrom('.comunicaterc', '.husky/pre-commit', '.claude/settings.json'),
    path.map((inner) => `${inner}/.git/config`),
  );
  holds(world, file, (given, locked) => {
    const claims = [{ path: locked, agentId: 'me', expiresAt: new Date(NOW + 1).toISOString() }];
    assert.is(ruleFor(me({ domains: ['.'] }), { ...given, open: ['**'], claims }, locked), 'protected-path');
  });
});

test('a claim that is granted lets its holder edit the path, and stops everyone else', () => {
  holds(world, path, (given, file) => {
    const request = { agentId: 'me', paths: [file], reason: '' };
    const { state, result } = grantClaims({ sequence: 0, claims: given.claims }, request, factsOf(given));
    if (!result.ok) return;
    const after = { ...given, claims: state?.claims ?? given.claims };
    assert.is(ruleFor(me(given), after, file), undefined);
    assert.is(ruleFor({ kind: 'agent', agent: { id: 'other', domains: ['.'] } }, after, file), 'claimed-by-other');
  });
});

test.run();
