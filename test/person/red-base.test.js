// docs/person.md: a stop about the base stays on the list until the base has moved or has passed.
import { rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { handOff, landingTeam } from '../support/land.js';
import { follow, needs } from '../support/person.js';
import { ok } from '../support/sandbox.js';

const kinds = (repo) => needs(repo).map(({ kind }) => kind);

test('a base that was red for an outside cause stays listed over an empty queue, until it has passed', async () => {
  const { repo, notes, work, land } = landingTeam({ check: '[ ! -e "$NOTES/down" ] && ! grep -r BAD src' });
  const down = path.join(notes, 'down');
  writeFileSync(down, '');
  const ann = await work('ann', 'bad', { 'src/a': 'BAD\n' });
  assert.is(land().stopped.kind, 'red-base');
  ok(ann.cli('handoff', '--withdraw'));
  assert.equal([land().code, kinds(repo)], [0, ['red-base']]);
  rmSync(down);
  ok(follow(repo, needs(repo)[0].command));
  assert.equal(kinds(repo), []);

  // The base also passes on the way to blaming a handoff.
  writeFileSync(down, '');
  await handOff(ann);
  assert.is(land().stopped.kind, 'red-base');
  rmSync(down);
  assert.equal([land().returned.length, kinds(repo)], [1, []]);
});

test('a stop that is not about the base leaves with the last handoff', async () => {
  const { repo, work, land } = landingTeam();
  const ann = await work('ann', 'good', { 'src/a': 'a\n' });
  rmSync(repo.path('../origin.git'), { recursive: true });
  assert.equal([land().stopped.kind, kinds(repo)], ['cannot-push', ['cannot-push']]);
  ok(ann.cli('handoff', '--withdraw'));
  assert.equal(kinds(repo), []);
});

test.run();
