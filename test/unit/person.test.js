import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { duration, MINUTE, timestamp } from '../../src/base/text.js';
import { withLockfiles } from '../../src/claims/edit-rules.js';
import { freedPaths, turnAhead } from '../../src/claims/wait-rules.js';
import { requestOf, withRequest } from '../../src/mail/mail-rules.js';
import { compilePolicy } from '../../src/policy/policy-rules.js';
import { allowablePaths, allowedPaths } from '../../src/policy/protected-rules.js';
import { ClaimIndex } from '../../src/records/claims.js';
import { deadAgents } from '../../src/team/liveness-rules.js';

const now = Date.UTC(2030, 0, 1);
const inMinutes = (minutes) => timestamp(now + minutes * MINUTE);
const claim = (agentId, path) => ({ agentId, path, sequence: 1, claimedAt: inMinutes(-60), expiresAt: inMinutes(5) });
const policy = compilePolicy({ protected: ['.github', 'deploy'], store: { dir: 'deploy/state' } }, { remotes: [] });
const factsOf = (claims, turns) => ({ claims: new ClaimIndex(claims, false), ignoreCase: false, now, turns });
const turn = (agentId, paths, minutes = 1) => ({ id: agentId, agentId, paths, until: inMinutes(minutes) });

test('a long time is said in hours and minutes', () => {
  assert.equal(
    [90, 120, 149, 150, 181, 3000].map((minutes) => duration(minutes * MINUTE)),
    ['90 minutes', '2 hours', '2 hours 29 minutes', '2 hours 30 minutes', '3 hours 1 minute', '2 days'],
  );
});

test('an allowance is for one agent and a while, and opens nothing that the guard rests on', () => {
  const allowances = ['.github', 'deploy', '.comunicaterc'].map((path) => claim('ann', path));
  const opens = (id, at) => allowedPaths(id, { policy, ignoreCase: true, now: at, allowances });
  const open = ['.GitHub/ci.yml', 'deploy/a', '.comunicaterc'];
  const shut = ['.github/hooks/comunicate.json', 'deploy/state/a', 'deploy/x/.git/config', '.githubx', '.husky/a'];
  assert.equal([...open, ...shut].filter(opens('ann', now)), open);
  assert.equal([open.filter(opens('bob', now)), open.filter(opens('ann', now + 5 * MINUTE))], [[], []]);
});

test('a request knows the protected paths that it names', () => {
  const pathsIn = (content) => requestOf({ content, type: 'text' }, allowablePaths(policy, false)).paths;
  assert.equal(pathsIn('May I edit ./.github/ci.yml, src/a.ts and `deploy/a b.sh`?'), [
    'deploy/a b.sh',
    '.github/ci.yml',
  ]);
  assert.equal(pathsIn('I need .comunicaterc.'), ['.comunicaterc']);
  assert.equal(pathsIn('May I deploy? And .husky/pre-commit, deploy/../x or deploy/*.sh?'), []);
});

test("an agent's twenty-first request pushes out only its own oldest", () => {
  let requests = [{ senderId: 'bob', preview: 'b' }];
  for (let n = 1; n <= 21; n++) requests = withRequest(requests, { senderId: 'ann', preview: `${n}` });
  assert.equal([requests.length, requests[0].preview, requests[1].preview], [21, 'b', '2']);
});

test('the first waiter that could be served goes first', () => {
  const ahead = (id, turns, claims = []) => turnAhead(id, 'lib/a', factsOf(claims, turns))?.agentId;
  const turns = [turn('ann', ['lib', 'x']), turn('bob', ['lib/a'])];
  assert.equal([ahead('ann', turns), ahead('bob', turns), ahead('cy', turns)], [undefined, 'ann', 'ann']);
  assert.is(ahead('bob', turns, [claim('cy', 'x')]), undefined);
  assert.is(ahead('cy', [turn('ann', ['lib'], 0), turn('bob', ['lib/b'])]), undefined);
});

test('a path is not called free while a waiter is about to take it', () => {
  const refused = [{ agentId: 'ann', path: 'lib/a', at: inMinutes(-1) }];
  assert.is(freedPaths(refused, factsOf([], [turn('bob', ['lib'])])).refusedPaths, refused);
  const { refusedPaths, news } = freedPaths(refused, factsOf([]));
  assert.equal([...news], [['ann', ['lib/a']]]);
  assert.is(freedPaths(refusedPaths, factsOf([])).news.size, 0);
});

test('an agent is dead when its run was killed or left work, or after a long silence without a run', () => {
  const causeOf = (seen, tokenEnds, keptClaims = []) => {
    const records = [{ id: 'ann', runTokens: tokenEnds.map((minutes) => ({ expiresAt: inMinutes(minutes) })) }];
    return deadAgents([claim('ann', 'a')], { records, lastSeen: () => inMinutes(seen), keptClaims, now })[0]?.cause;
  };
  const kept = [{ agentId: 'ann', sequences: [1], worktree: '/w', at: inMinutes(-2) }];
  assert.match(causeOf(-3, [-1]), 'killed');
  assert.match(causeOf(-3, [], kept), 'uncommitted changes in /w');
  assert.match(causeOf(-20, []), 'silent for 20 minutes');
  for (const alive of [causeOf(-14, []), causeOf(-60, [-1, 1]), causeOf(-1, [-2]), causeOf(-1, [], kept)])
    assert.is(alive, undefined);
});

test('a manifest goes with the nearest lockfile, and that with its other manifests', () => {
  const changed = ['a/package.json', 'b/package.json', 'yarn.lock', 'c/package.json', 'c/bun.lock', 'go.sum', 'x'];
  const group = withLockfiles(changed);
  assert.equal(group(['a/package.json']), ['a/package.json', 'yarn.lock', 'b/package.json']);
  assert.equal(group(['c/bun.lock', 'go.sum', 'x']), ['c/bun.lock', 'go.sum', 'x', 'c/package.json']);
});

test.run();
